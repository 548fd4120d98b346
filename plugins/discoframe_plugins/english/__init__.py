"""What is particular to English: the packaged models, the connectives, and the outline of a sentence."""
