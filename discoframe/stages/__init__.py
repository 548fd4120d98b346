"""Reading, annotating, mining, filtering, encoding, training and parsing, and the models that result."""
