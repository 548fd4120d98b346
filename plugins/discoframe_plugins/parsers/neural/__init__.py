"""A parser that learns to find relations, their spans and their senses in one reading of a text."""
