"""A fine-tuned encoder with its head."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.calibration import softmax
from discoframe_plugins.classifiers.transformer.options import Options
from discoframe_plugins.huggingface.backbone import Backbone
from discoframe_plugins.huggingface.hardware import best_device


@frozen(eq=False)
class FineTuned:
    options: Options
    backbone: Backbone
    labels: tuple[str, ...]
    head: NDArray[np.float32]
    """A row for each label: its weights, then its bias."""
    scale: float
    losses: Sequence[float]
    """The calibrated log loss on the held-out pairs after each epoch."""

    @classmethod
    def restore(cls, options: Options, state: df.State) -> Self:
        backbone = Backbone.restore(state, best_device(options.gpu))
        return cls(options, backbone, tuple(state["labels"]), state["head"], state["scale"], state["losses"])

    def predict(self, views: Sequence[df.View]) -> NDArray[np.float64]:
        return softmax(self.scale * scores_of(self.vectors(marked(views)), self.head))

    def vectors(self, sides: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """What the head sees of each pair, given the left and the right texts."""
        sequences = self.backbone.tokenise(sides, self.options.length)
        return self.backbone.vectors(sequences, self.options.precision == "bfloat16")

    def export(self) -> df.State:
        own = {"labels": list(self.labels), "head": self.head, "scale": self.scale, "losses": list(self.losses)}
        return own | self.backbone.export()

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels as plain values, so that it can arrive on a machine with other hardware."""
        return self.restore, (self.options, self.export())


def scores_of(vectors: NDArray[np.float32], head: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(vectors.astype(np.float64) @ head[:, :-1].T + head[:, -1])


def marked(views: Sequence[df.View]) -> tuple[list[str], list[str]]:
    """The left and the right texts, each after its symbols."""
    texts = [view for view in views if isinstance(view, df.Texts)]
    symbols = [view for view in views if isinstance(view, df.Symbols)]
    sides: tuple[list[str], list[str]] = [], []
    for row in range(len(texts[0])):
        spans = zip(*[(view.left[row], view.right[row]) for view in texts], strict=True)
        for side, span in enumerate(spans):
            markers = " ".join([symbol for view in symbols for symbol in view[row][side] if symbol != df.UNKNOWN])
            sides[side].append(" ".join([f"{markers}:", *span] if markers else span))
    return sides
