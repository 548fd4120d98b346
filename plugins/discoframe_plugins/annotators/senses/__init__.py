"""WordNet senses, written as in `broker#n#1`."""
