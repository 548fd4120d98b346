"""WordNet 3.0 as arrays, for the sense annotators and the encoders that climb its hierarchy."""
