"""Documents, spans, pairs and views. This package imports nothing else of DiscoFrame."""
