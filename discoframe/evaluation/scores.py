"""Everything that is reported of one set of predictions."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from discoframe.data.hashing import Hashes, group_keys
from discoframe.data.labels import NO_ANSWER
from discoframe.data.pairset import PairSet
from discoframe.evaluation.columns import column_codes
from discoframe.evaluation.metrics import Margins, Predictions, ratio
from discoframe.evaluation.significance import Interval, bootstrap_intervals

_MOST_CUES, _MOST_VALUES = 30, 100
_FEW = 0.05
_MOST_IN_FULL = 200


@frozen
class LabelScores:
    precision: float
    recall: float
    f1: float
    support: int


@frozen
class SubsetScores:
    """The plain accuracy on the pairs of one type, cue or value of a column."""

    pairs: int
    accuracy: float
    accuracy_interval: Interval | None
    majority: float


@frozen(kw_only=True)
class Scores:
    """Shares from 0 to 1. Labels are those that are gold or predicted at least once.

    Intervals are 95% bootstrap intervals over documents, and None where there is only one document.
    """

    pairs: int
    accuracy: float
    accuracy_interval: Interval | None
    macro_f1: float
    macro_f1_interval: Interval | None
    kappa: float
    """Cohen's kappa between the predictions and the gold labels."""
    majority: float
    """The accuracy of always answering with the commonest gold label."""
    majority_macro_f1: float
    per_label: dict[str, LabelScores]
    confusion: dict[str, dict[str, int]]
    """Counts by gold label, then by predicted label, summed over any repeats.

    With more than 200 labels, counts of 0 are left out.
    """
    by_type: dict[str, SubsetScores] = field(factory=dict)
    by_cue: dict[str, SubsetScores] = field(factory=dict)
    """For the thirty commonest cues."""
    by_column: dict[str, dict[str, SubsetScores]] = field(factory=dict)
    """For each column that was asked for, its hundred commonest values."""
    unknown_labels: dict[str, int] = field(factory=dict)
    """For each gold label that the model lacks, how many pairs it could therefore not get right."""
    abstained: int = 0
    """The pairs that got no label. They count as wrong, and have a column of their own in `confusion`."""


def unknown_labels(pairs: PairSet, known: Collection[str]) -> dict[str, int]:
    senses, codes = pairs.codes("other_labels")
    has_another = np.array([not set(others).isdisjoint(known) for others in senses], bool)[codes]
    return dict(pairs.take(~pairs.with_label(known) & ~has_another).label_counts().most_common())


def unknown_labels_note(unknown: Mapping[str, int], pairs: int) -> str | None:
    """A hint, once the pairs that the model could not get right are more than a few."""
    if (count := sum(unknown.values())) <= _FEW * pairs:
        return None
    return (
        f"{count:,} of {pairs:,} pairs have a label that the model lacks ({', '.join(list(unknown)[:5])}), "
        "and count as wrong. If the corpora name their labels differently, read the pairs through a label map."
    )


def abstention_note(scores: Mapping[str, Any]) -> str | None:
    if not (abstained := scores.get("abstained")):
        return None
    note = f"the model gave no answer for {abstained:,} of {scores['pairs']:,} pairs, which count as wrong."
    if answered := scores["pairs"] - abstained:
        note += f" Of the others, {scores['accuracy'] * scores['pairs'] / answered:.1%} are right."
    return note


def single_examples_note(counts: Mapping[str, int]) -> str | None:
    """A warning of the labels that only one training pair has."""
    if not (single := sorted(label for label, count in counts.items() if label and count == 1)):
        return None
    return (
        f"These labels have only one training pair, which is too few to learn from: {', '.join(single[:10])}"
        f"{' and others' * (len(single) > 10)}. Check their spelling, or merge them with a label map."
    )


def score(
    predictions: Predictions, pairs: PairSet, seed: int = 0, *, subsets: bool = True, by: Sequence[str] = ()
) -> Scores:
    [scores] = score_all([predictions], pairs, seed)
    return with_subsets(scores, predictions, pairs, seed, by) if subsets else scores


def score_all(systems: Sequence[Predictions], pairs: PairSet, seed: int) -> list[Scores]:
    """Several systems' answers on the same pairs, without subsets."""
    return list(map(_scores, systems, bootstrap_intervals(systems, group_keys(pairs), seed)))


def with_subsets(scores: Scores, predictions: Predictions, pairs: PairSet, seed: int, by: Sequence[str] = ()) -> Scores:
    groups = group_keys(pairs)
    by_type, by_cue = (_subsets(predictions, *pairs.codes(name), groups, seed, _MOST_CUES) for name in ("type", "cue"))
    by_column = {name: _subsets(predictions, *column_codes(pairs, name), groups, seed, _MOST_VALUES) for name in by}
    return evolve(scores, by_type=by_type, by_cue=by_cue, by_column=by_column)


def _scores(predictions: Predictions, intervals: dict[str, Interval]) -> Scores:
    (cells, counts), labels, repeats = predictions.confusion(), predictions.labels, len(predictions.gold)
    right, gold, predicted = margins = predictions.margins(cells, counts)
    chance, commonest = float(gold @ predicted), np.arange(len(gold)) == gold.argmax()
    figures = np.stack([ratio(right, predicted), ratio(right, gold), ratio(2 * right, gold + predicted)], axis=1)
    used, support = np.flatnonzero(gold + predicted).tolist(), np.bincount(predictions.gold.ravel(), None, len(labels))
    real = [i for i in used if labels[i] != NO_ANSWER]
    names = [labels[i] for i in used]
    confusion = {name: dict.fromkeys(names if len(real) <= _MOST_IN_FULL else (), 0) for name in names}
    for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
        confusion[labels[cell // len(labels)]][labels[cell % len(labels)]] = count
    return Scores(
        pairs=predictions.gold.shape[1],
        accuracy=float(margins.measure("accuracy", labels)),
        accuracy_interval=intervals.get("accuracy"),
        macro_f1=float(margins.measure("macro_f1", labels)),
        macro_f1_interval=intervals.get("macro_f1"),
        kappa=float((right.sum() - chance) / (1 - chance)) if chance < 1 else 0.0,
        majority=float(gold.max()),
        majority_macro_f1=float(Margins(gold * commonest, gold, 1.0 * commonest).measure("macro_f1", labels)),
        per_label={labels[i]: LabelScores(*figures[i].tolist(), support=int(support[i]) // repeats) for i in real},  # type: ignore[misc]
        confusion=confusion,
        abstained=sum(row.get(NO_ANSWER, 0) for row in confusion.values()) // repeats,
    )


def _subsets(
    predictions: Predictions,
    values: Sequence[str | None],
    codes: NDArray[np.int32],
    groups: Hashes,
    seed: int,
    most: int,
) -> dict[str, SubsetScores]:
    sizes = Counter({value: size for value, size in zip(values, np.bincount(codes).tolist(), strict=True) if value})
    subsets = {}
    for value, size in sizes.most_common(most):
        rows = codes == values.index(value)
        part = evolve(predictions.take(rows), balanced=False)
        interval = bootstrap_intervals([part], groups[rows], seed)[0].get("accuracy")
        subsets[value] = SubsetScores(
            size, part.score(), interval, np.bincount(part.gold.ravel()).max().item() / part.gold.size
        )
    return subsets
