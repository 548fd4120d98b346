"""Experiments: a config and its sweep → data sets → a split → folds → fits → results."""
