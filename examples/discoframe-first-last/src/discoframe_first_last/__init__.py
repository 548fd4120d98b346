"""The encoder first-last for DiscoFrame."""
