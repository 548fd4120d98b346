"""Scores over the seeds that a model was fitted with."""

from collections.abc import Mapping, Sequence
from statistics import mean, stdev
from typing import Any

from discoframe.evaluation.metrics import METRICS, Predictions


def over_seeds(scores: Sequence[Mapping[str, float]]) -> dict[str, Any]:
    """Each score's mean, its sample standard deviation as `NAME_sd`, and every seed's scores; nothing for one seed."""
    if len(scores) < 2:
        return {}
    values = {name: [each[name] for each in scores] for name in scores[0]}
    means = {name: mean(own) for name, own in values.items()}
    return means | {f"{name}_sd": stdev(own) for name, own in values.items()} | {"seeds": list(scores)}


def seed_scores(predictions: Predictions, seeds: int) -> list[dict[str, float]]:
    return [{metric: each.score(metric) for metric in METRICS} for each in predictions.by_seed(seeds)]
