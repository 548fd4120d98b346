"""Documents, spans, pairs and views. This package imports nothing else of DiscoFrame."""

from discoframe.data import limits

__all__ = ["limits"]
