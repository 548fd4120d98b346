"""Real AdaBoost.MH over stumps, as in BoosTexter (Schapire and Singer 2000; Sporleder 2008, section 2.2)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.boosting.rules import Rules, Stumps
from discoframe_plugins.classifiers.calibration import fit_scale, inner_split, softmax

Batches = Sequence[df.Examples[Sequence[df.View]]]
Masks = Sequence[NDArray[np.bool_]]

_FEWEST_ROUNDS = 10
_CANDIDATES = 12
_FEWEST_HELD_OUT = 10


@frozen(kw_only=True)
class Boosting(df.Classifier):
    """Each round adds the rule that best tells the labels apart, and gives more weight to the pairs it gets wrong.

    A rule asks whether one span holds an n-gram, or whether a number lies above a threshold.
    """

    accepts: ClassVar = (df.Symbols, df.Dense)

    rounds: int | Literal["auto"] = df.option(
        "auto",
        "How many rules to pick. `auto` chooses, and calibrates the probabilities, on a part of the training pairs.",
        minimum=1,
    )
    max_rounds: int = df.option(1000, "The most rounds that `auto` may choose.", minimum=1)
    calibrate: bool = df.option(
        False, "With a fixed number of rounds too, calibrate the probabilities. It takes twice as long."
    )
    ngram: int = df.option(3, "The length of the longest n-gram, with its wildcards.", minimum=1, maximum=8)
    sparse: bool = df.option(False, "Let the inner symbols of an n-gram be wildcards, as in `dow jones * sank`.")
    smoothing: float = df.option(
        0.5, "The weight, counted in pairs, that is added to both sides of a vote.", minimum=1e-3, maximum=1e6
    )

    def fit(self, data: df.Training[Sequence[df.View]]) -> Rules:
        rounds, scale = self._tuned(data)
        stumps = self._boost(data, [batch.weights > 0 for batch in data.batches], rounds)
        return Rules.of(stumps, rounds, scale)

    def restore(self, state: df.State) -> Rules:
        return Rules.restore(state)

    def _boost(self, data: df.Training[Sequence[df.View]], masks: Masks, rounds: int) -> Stumps:
        """The stump of every round, on the masked pairs of each batch."""
        # Only training needs the compiler, which is slow to import.
        from discoframe_plugins.classifiers.boosting.stumps import learn

        views, labels, weights = _joined(data.batches, masks)
        if not len(labels):
            raise df.DiscoFrameError("every training pair has the weight 0. Give some a positive weight.")
        return learn(
            views,
            labels,
            weights,
            size=len(data.labels),
            rounds=rounds,
            ngram=self.ngram,
            sparse=self.sparse,
            smoothing=self.smoothing,
        )

    def _tuned(self, data: df.Training[Sequence[df.View]]) -> tuple[int, float]:
        """The rounds and the scale under which held-out labels are likeliest, which is steadier than accuracy."""
        if self.rounds == "auto":
            steps = np.geomspace(min(_FEWEST_ROUNDS, self.max_rounds), self.max_rounds, _CANDIDATES)
            candidates = sorted({round(step) for step in steps.tolist()})
            # With too few pairs to choose on, each may have a rule.
            untuned = min(sum(len(batch.labels) for batch in data.batches), self.max_rounds), 1.0
        else:
            candidates, untuned = [self.rounds], (self.rounds, 1.0)
            if not self.calibrate:
                return untuned
        parts = list(zip(data.batches, inner_split(data.batches, data.seed), strict=True))
        rest = [~held & (batch.weights > 0) for batch, held in parts]
        views, labels, weights = _joined(data.batches, [held & (batch.weights > 0) for batch, held in parts])
        if len(labels) < _FEWEST_HELD_OUT or not any(mask.any() for mask in rest):
            return untuned
        stumps = self._boost(data, rest, candidates[-1])
        trials = []
        for rounds in candidates:
            scores = Rules.of(stumps, rounds).scores(views)
            scale = fit_scale(scores, labels)
            likelihoods = softmax(scale * scores)[np.arange(len(labels)), labels]
            trials.append((-weights @ np.log(likelihoods.clip(1e-300)), rounds, scale))
        _, rounds, scale = min(trials)
        return rounds, scale


def _joined(batches: Batches, masks: Masks) -> tuple[list[df.View], NDArray[np.int64], NDArray[np.float64]]:
    """The views, labels and weights of the masked pairs of all batches."""
    mask = np.concatenate(masks)
    views: list[df.View] = []
    for parts in zip(*(batch.inputs for batch in batches), strict=True):
        if isinstance(parts[0], df.Dense):
            views.append(df.Dense(np.concatenate([part.values for part in parts])[mask], parts[0].names))
        else:
            whole = df.Symbols.concatenate(parts)
            views.append(whole if mask.all() else whole.take(np.flatnonzero(mask)))
    labels = np.concatenate([batch.labels for batch in batches])
    return views, labels[mask], np.concatenate([batch.weights for batch in batches])[mask]
