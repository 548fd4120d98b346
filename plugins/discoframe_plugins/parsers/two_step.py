"""A parser in two steps: miners propose pairs in running text, and models of pairs say which are relations."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

from attrs import frozen
from xxhash import xxh3_64_intdigest

import discoframe as df
from discoframe_plugins import english
from discoframe_plugins.miners.adjacent import AdjacentMiner
from discoframe_plugins.miners.connectives import ConnectiveMiner
from discoframe_plugins.parsers.combined.labels import Hierarchy, Senses

_PACKAGED = Path(english.__file__).parent
_CALIBRATION = ((0, 0), (0.3, 0.3), (0.45, 0.5), (0.62, 0.69), (0.75, 0.75), (1, 0.95))
"""From cross-validation over the model's own documents. Annotators mark even the plainest connective only so often."""
_OWN_LAYERS = ("token", "tree", "pos", "lemma", "sense", "upos")


@frozen(eq=False)
class _Search:
    """Finds one type of relation."""

    type: str
    miner: df.Miner
    model: df.Model
    hierarchy: Hierarchy
    threshold: float
    max_no_relation_probability: float
    shares_layers: bool
    """Whether the model was trained with the annotators that the miner's text has been through."""

    def relations(self, documents: Sequence[df.Document], threshold: float) -> Iterator[tuple[int, df.Relation]]:
        """Each with its document's position."""
        found = [
            (number, pair)
            for number, document in enumerate(documents)
            for pair in self.miner.mine(document, xxh3_64_intdigest(document.id.encode(errors="replace")))
            if type(pair) is df.Pair and max(len(pair.left.text), len(pair.right.text)) <= df.limits.SPAN_CHARACTERS
        ]
        if not found:
            return
        probabilities = self.model.probabilities(df.PairSet.from_records(self._record(pair) for _, pair in found))
        for row, label, roles, score in self.hierarchy.choices(
            probabilities, threshold, self.max_no_relation_probability
        ):
            number, pair = found[row]
            relation = df.Relation(pair.left.text, pair.right.text, None, label, self.type, pair.cue, score=score)
            relation.roles = (roles[1], roles[0]) if roles and pair.direction == "1>2" else roles
            relation.ranges = df.Ranges(pair.left.ranges, pair.right.ranges, pair.cue_ranges)
            relation.direction, relation.context = pair.direction, pair.context
            yield number, relation

    def _record(self, pair: df.Pair) -> df.Record:
        left, right, context = pair.left, pair.right, pair.context
        if not self.shares_layers:
            kept = [{k: v for k, v in (each.layers or {}).items() if k not in _OWN_LAYERS} for each in context]
            context = tuple(
                [df.Sentence(s.start, s.end, s.text, own or None) for s, own in zip(context, kept, strict=True)]
            )
        ranges = df.Ranges(left.ranges, right.ranges, pair.cue_ranges)
        return df.Record(left.text, right.text, cue=pair.cue, direction=pair.direction, ranges=ranges, context=context)


@frozen(kw_only=True, eq=False)
class TwoStepParser(df.Parser):
    """Two sentences that a cue joins are not searched for an implicit relation."""

    annotators: ClassVar = ("prose", "small-tagger")
    types: ClassVar = ("explicit", "implicit")

    cued_miner: Any = df.option(None, "The miner of pairs that have a cue, in place of `possible-cues`.")
    cued_model: Any = df.option(None, "The `Model` that labels them, in place of the packaged one.")
    miner: Any = df.option(None, "The miner of pairs that have no cue, in place of `adjacent`.")
    model: Any = df.option(None, "The `Model` that labels those.")

    @property
    def requires(self) -> frozenset[str]:
        return frozenset({"pos"}).union(*(miner.requires for miner in (self.cued_miner, self.miner) if miner))

    @property
    def labels(self) -> list[str]:
        return sorted({label for search in self._searches for label in search.hierarchy.labels if label})

    def parse(self, documents: Sequence[df.Document], threshold: float | None) -> Iterator[df.Document]:
        (cued, uncued), joined = self._searches, set()
        found: list[list[df.Relation]] = [[] for _ in documents]
        least = cued.threshold if threshold is None else threshold
        for number, relation in cued.relations(documents, min(least, cued.threshold)):
            if len(relation.context) > 1 and relation.score >= cued.threshold:
                joined.add((number, relation.context[-1].start))
            if relation.score >= least:
                found[number].append(relation)
        for number, relation in uncued.relations(documents, uncued.threshold if threshold is None else threshold):
            if (number, relation.context[-1].start) not in joined:
                found[number].append(relation)
        return (each.replace(relations=tuple(own)) for each, own in zip(documents, found, strict=True))

    @cached_property
    def _searches(self) -> tuple[_Search, _Search]:
        senses = df.structure(Senses, df.Source(_PACKAGED / "senses.toml").toml(), "senses.toml", "key")
        cued, uncued = self.cued_model or _packaged("cued"), self.model or _packaged("uncued")
        calibrated = Hierarchy.of(cued.labels, senses, () if self.cued_model else _CALIBRATION)
        plain = Hierarchy.of(uncued.labels, senses)
        return (
            _Search("explicit", self.cued_miner or ConnectiveMiner(), cued, calibrated, 0.2, 0.6, not self.cued_model),
            _Search("implicit", self.miner or AdjacentMiner(), uncued, plain, 0.55, 1.0, not self.model),
        )


@cache
def _packaged(name: str) -> df.Model:
    return df.Model.load(_PACKAGED / name, df.Registry(installed=False))
