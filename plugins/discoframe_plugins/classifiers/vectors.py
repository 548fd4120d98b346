"""Telling learnt vectors from counts and measures, since they need other scaling."""

import discoframe as df

_NARROWEST = 256


def holds_vectors(view: df.Dense) -> bool:
    return view.values.shape[1] >= _NARROWEST and bool((view.values < 0).any())
