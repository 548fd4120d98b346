"""The config schema, sweeps, the runner and its results."""
