"""Metrics, intervals, significance tests and the leak audit."""
