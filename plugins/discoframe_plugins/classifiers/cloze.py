"""Asking a masked language model for the missing connective."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.huggingface import hub
from discoframe_plugins.huggingface.frozen import PRECISION_HELP, Precision, cached_rows, shared
from discoframe_plugins.huggingface.template import TEMPLATE, TEMPLATE_HELP, parts_of
from discoframe_plugins.miners.cues.pack import labels_by_cue

_VERSION = 1
_EXPLAINED = 10


@frozen(kw_only=True)
class Cloze(df.Classifier):
    """The model reads `left, <mask> right`. A label's probability is the share that its cues have among all the pack's
    cues at the mask.

    A cue of several tokens is tried in a gap of as many masks, and each width takes one more pass. Given the encoder
    `cue`, a pair whose own cue is in the pack gets that cue's label.
    """

    accepts: ClassVar = (df.Texts, df.Symbols)
    needs: ClassVar = (df.Texts,)
    alone: ClassVar = True

    model: str = df.option(hub.FINE_TUNED, hub.MODEL_HELP)
    patterns: tuple[str, ...] = df.option(
        ("cause-contrast",),
        "The pattern packs, or your own TOML files, that give labels and cues.",
        names="pattern_pack",
    )
    cue_tokens: int | None = df.option(
        None, "Try cues of up to so many tokens. By default, the fewest that leave each label a cue.", minimum=1
    )
    cue: bool = df.option(False, "Also take the pair's own cue, if no encoders are named.")
    template: str = df.option(TEMPLATE, TEMPLATE_HELP)
    length: int = df.option(96, "The most tokens in a pair. The longer span loses its middle first.", minimum=16)
    precision: Precision = df.option("fastest", PRECISION_HELP)
    gpu: bool = df.option(True, "Use a GPU where there is one.")

    @cached_property
    def _cues(self) -> dict[str, str]:
        """The label of each."""
        return labels_by_cue(self.patterns)

    @property
    def labels(self) -> Sequence[str]:
        return sorted(set(self._cues.values()))

    @property
    def encoders(self) -> Sequence[Any]:
        return ("text", "cue") if self.cue else ("text",)

    @property
    def version(self) -> str:
        return f"{hub.version(self.model)} {self._cues}"

    def check(self) -> None:
        parts_of(self.template)
        if len(self.labels) < 2:
            raise df.DiscoFrameError(f'cloze needs two labels or more, and the patterns have only "{self.labels[0]}".')
        hub.find(self.model)

    def predict(self, views: Sequence[df.View]) -> NDArray[np.float64]:
        return np.asarray(self._shares(views) @ self._signals())

    def explain(self, views: Sequence[df.View]) -> list[list[df.Evidence]]:
        """The likeliest connectives, each with its share."""
        cues, signals = list(self._cues), self._signals()
        return [
            [df.Evidence(cues[n], tuple((row[n] * signals[n]).tolist())) for n in np.argsort(-row)[:_EXPLAINED]]
            for row in self._shares(views)
        ]

    def _signals(self) -> NDArray[np.bool_]:
        """For each cue and label, whether the one signals the other."""
        return np.equal.outer(list(self._cues.values()), self.labels)

    def _shares(self, views: Sequence[df.View]) -> NDArray[np.float64]:
        """For each pair, how likely each cue is among them all."""
        texts = next(view for view in views if isinstance(view, df.Texts))
        shares, columns = np.zeros((len(texts), len(self._cues))), {cue: n for n, cue in enumerate(self._cues)}
        for view in (view for view in views if isinstance(view, df.Symbols)):
            for row in range(len(view)):
                left, right = view[row]
                if left == right and len(left) == 1 and left[0] in columns:
                    shares[row, columns[left[0]]] = 1
        items = list(zip(texts.left, texts.right, *filter(None, (texts.before, texts.after)), strict=True))
        if rows := np.flatnonzero(~shares.any(axis=1)).tolist():
            settings = ["cues", _VERSION, self.version, self.cue_tokens, self.template, self.length, self.precision]
            logs = cached_rows(settings, [items[row] for row in rows], np.float32, self._log_probabilities)
            shares[rows] = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def _log_probabilities(self, items: Sequence[tuple[str, ...]]) -> NDArray[np.float32]:
        from discoframe_plugins.huggingface.filling import log_probabilities

        backbone, bfloat16 = shared(self.model, self.precision, self.gpu, with_head=True)
        writer, texts = backbone.gap_writer(self.template, self.length), df.Texts(*zip(*items, strict=True))
        fillers = writer.cue_ids(list(self._cues))
        widths = np.array([np.inf if any(map(backbone.sequencer.is_unknown, ids)) else len(ids) for ids in fillers])
        narrowest = np.where(self._signals(), widths[:, None], np.inf).min(axis=0)
        widest = self.cue_tokens or narrowest[np.isfinite(narrowest)].max(initial=1)
        for label in np.array(self.labels)[narrowest > widest]:
            remedy = "Raise cue_tokens." if self.cue_tokens else "Choose a model for the patterns' language."
            raise df.DiscoFrameError(f'the model "{self.model}" can try no cue of the label "{label}". {remedy}')
        logs = np.full((len(items), len(fillers)), -np.inf, np.float32)
        for width in np.unique(widths[widths <= widest]).astype(int).tolist():
            own = np.flatnonzero(widths == width)
            logs[:, own] = log_probabilities(backbone, bfloat16, writer(texts, width), [fillers[n] for n in own])
        return logs
