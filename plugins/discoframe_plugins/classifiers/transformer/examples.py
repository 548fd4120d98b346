"""The training and held-out pairs, as the network takes them."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.calibration import inner_split
from discoframe_plugins.classifiers.transformer.fitted import marked, tokenised
from discoframe_plugins.classifiers.transformer.options import Options
from discoframe_plugins.huggingface.backbone import Backbone
from discoframe_plugins.huggingface.sequences import Tokens, lengths_of

NO_CUE = -1
_MOST_HELD_OUT = 2000
_MOST_CUES = 200


@frozen(eq=False)
class Tokenised:
    sequences: Sequence[Tokens]
    labels: NDArray[np.int64]
    weights: NDArray[np.float64]
    cues: NDArray[np.int64]
    """Each pair's connective by its rank in frequency, or `NO_CUE`."""

    @classmethod
    def of(cls, batches: Sequence[df.Examples[Sequence[df.View]]], backbone: Backbone, options: Options) -> Self:
        cues = [cue for batch in batches for cue in batch.cues]
        commonest = Counter(sorted(filter(None, cues))).most_common(_MOST_CUES)
        ranks: dict[str | None, int] = {cue: rank for rank, (cue, _) in enumerate(commonest)}
        return cls(
            [
                sequence
                for batch in batches
                for sequence in tokenised(marked(batch.inputs, options.cloze), backbone, options)
            ],
            np.concatenate([batch.labels for batch in batches]),
            np.concatenate([batch.weights for batch in batches]),
            np.array([ranks.get(cue, NO_CUE) for cue in cues], np.int64),
        )

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray[np.int64]) -> Self:
        return type(self)([self.sequences[row] for row in rows], self.labels[rows], self.weights[rows], self.cues[rows])

    def arrays(self) -> list[NDArray[np.generic]]:
        """All that it holds."""
        tokens = [array for sequence in self.sequences for array in sequence]
        return [lengths_of(self.sequences), *tokens, self.labels, self.weights, self.cues]


def divided(data: df.Training[Sequence[df.View]], backbone: Backbone, options: Options) -> tuple[Tokenised, Tokenised]:
    """The pairs to train on, and those to stop and calibrate on. Pairs of no weight are in neither."""
    pairs = Tokenised.of(data.batches, backbone, options)
    counted = pairs.weights > 0
    if not counted.any():
        raise df.DiscoFrameError("every training pair has the weight 0. Give some of them more.")
    if any(len(batch.labels) for batch in data.dev):
        dev = Tokenised.of(data.dev, backbone, options)
        return pairs.take(np.flatnonzero(counted)), dev.take(np.flatnonzero(dev.weights > 0))
    held = np.concatenate(inner_split(data.batches, data.seed, min(len(pairs) // 10, _MOST_HELD_OUT)))
    # A label with no other pairs could never be learnt.
    held &= np.isin(pairs.labels, pairs.labels[counted & ~held])
    return pairs.take(np.flatnonzero(counted & ~held)), pairs.take(np.flatnonzero(counted & held))
