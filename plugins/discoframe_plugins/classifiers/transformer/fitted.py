"""A fine-tuned encoder with its head."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.calibration import softmax
from discoframe_plugins.classifiers.transformer.options import Options
from discoframe_plugins.huggingface.backbone import Backbone, Pooling
from discoframe_plugins.huggingface.hardware import best_device, has_bfloat16
from discoframe_plugins.huggingface.sequences import Tokens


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
        return softmax(self.scale * scores_of(self.vectors(marked(views, self.options.cloze)), self.head))

    def vectors(self, texts: df.Texts) -> NDArray[np.float32]:
        """What the head sees of each pair."""
        precision = self.options.precision
        bfloat16 = has_bfloat16(self.backbone.device) if precision == "fastest" else precision == "bfloat16"
        return self.backbone.vectors(tokenised(texts, self.backbone, self.options), bfloat16, pooling(self.options))

    def export(self) -> df.State:
        own = {"labels": list(self.labels), "head": self.head, "scale": self.scale, "losses": list(self.losses)}
        return own | self.backbone.export()

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels as plain values, so that it can arrive on a machine with other hardware."""
        return self.restore, (self.options, self.export())


def scores_of(vectors: NDArray[np.float32], head: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(vectors.astype(np.float64) @ head[:, :-1].T + head[:, -1])


def pooling(options: Options) -> Pooling:
    return "mask" if options.cloze else "mean"


def tokenised(texts: df.Texts, backbone: Backbone, options: Options) -> list[Tokens]:
    if options.cloze:
        return [each.tokens for each in backbone.gap_writer(options.template, options.length)(texts)]
    if texts.before:
        raise df.DiscoFrameError("transformer reads the neighbouring sentences only with cloze=true. Set that too.")
    return backbone.tokenise([texts.left, texts.right], options.length)


def marked(views: Sequence[df.View], cloze: bool = False) -> df.Texts:
    """The texts, each span after its symbols. With `cloze`, the right span's follow it, to keep the gap clear."""
    texts = [view for view in views if isinstance(view, df.Texts)]
    symbols = [view for view in views if isinstance(view, df.Symbols)]
    sides: tuple[list[str], list[str]] = [], []
    for row in range(len(texts[0])):
        spans = zip(*[(view.left[row], view.right[row]) for view in texts], strict=True)
        for side, span in enumerate(spans):
            markers = " ".join([symbol for view in symbols for symbol in view[row][side] if symbol != df.UNKNOWN])
            parts = [*span, f"({markers})"] if cloze and side else [f"{markers}:", *span]
            sides[side].append(" ".join(parts if markers else span))
    return df.Texts(*sides, texts[0].before, texts[0].after)
