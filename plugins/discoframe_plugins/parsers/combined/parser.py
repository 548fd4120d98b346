"""The component `combined`, behind the options `--model`, `--miner`, `--cued-model` and `--cued-miner` of `analyze`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

from attrs import frozen

import discoframe as df
from discoframe_plugins.miners.adjacent import AdjacentMiner
from discoframe_plugins.parsers.combined.labels import Hierarchy, Senses
from discoframe_plugins.parsers.combined.mined import labelled_by_parser, mined_relations, same_place

_OF_WORDS = ("token", "tree", "pos", "upos", "lemma", "sense")
_MINED_THRESHOLDS = {True: 0.2, False: 0.55}
"""The score from which a mined pair is shown by default, by whether it has a cue."""


@frozen(kw_only=True, eq=False)
class CombinedParser(df.Parser):
    """The models label the spans that the parser finds, and the miners add pairs where it finds none.

    With no model to label it, a mined pair keeps its own label and has the score 1. If it has no label, the parser
    reads its sentences alone, and labels it if it sees a relation between those spans.
    """

    parser: Any = df.option(None, "A `ParserModel`. By default, the packaged one.")
    model: Any = df.option(None, "A `Model` for the pairs that have no cue.")
    miner: Any = df.option(None, "A miner of such pairs. With a `model`, the default is `adjacent`.")
    cued_model: Any = df.option(None, "A `Model` for the pairs that a connective joins.")
    cued_miner: Any = df.option(None, "A miner of such pairs.")

    @property
    def requires(self) -> frozenset[str]:
        return frozenset().union(*(miner.requires for miner in self._miners))

    @property
    def annotators(self) -> list[Any]:
        return [each for miner in self._miners for each in miner.annotators]

    @property
    def alone(self) -> bool:
        return self._parser.parser.api.alone

    @property
    def labels(self) -> list[str]:
        """A miner may give others."""
        shown = [label for _, hierarchy in self._models.values() for label in hierarchy.labels if label]
        return sorted({*self._parser.labels, *shown})

    def parse(self, documents: Sequence[df.Document], threshold: float | None) -> Iterator[df.Document | df.Drop]:
        for document, parse in zip(documents, self._parser.parse(documents, threshold), strict=True):
            if parse.skipped and not parse.relations and not (self.miner or self.cued_miner):
                yield df.Drop(parse.skipped[0])
                continue
            found = self._labelled(parse.relations, 0.0 if threshold is None else threshold, by_parser=True)
            taken = same_place(parse.relations)
            mined = [each for each in mined_relations(self._miners, document) if not taken(each)]
            found += self._labelled(mined, threshold, by_parser=False)
            yield document.replace(relations=tuple(found), units=tuple(parse.units) or None)

    def _labelled(self, relations: list[df.Relation], threshold: float | None, by_parser: bool) -> list[df.Relation]:
        """Those that are to be shown, with the labels of the user's models where there are any."""
        shown = []
        for type in dict.fromkeys(each.type for each in relations):
            own = [each for each in relations if each.type == type]
            least = _MINED_THRESHOLDS[type == "explicit"] if threshold is None else threshold
            if type in self._models:
                model, hierarchy = self._models[type]
                probabilities = model.probabilities(df.PairSet.from_records(map(_record, own)))
                for row, label, roles, score in hierarchy.choices(probabilities, least, 0.5 if by_parser else 1):
                    each = own[row]
                    each.label, each.score = label, score
                    each.roles = (roles[1], roles[0]) if roles and each.direction == "1>2" else roles
                    shown.append(each)
            else:
                shown += [each for each in own if each.label]
                unlabelled = [each for each in own if not each.label]
                shown += [each for each in labelled_by_parser(self._parser, unlabelled) if each.score >= least]
        return shown

    @cached_property
    def _parser(self) -> df.ParserModel:
        return cast(df.ParserModel, self.parser or df.load("default"))

    @cached_property
    def _miners(self) -> list[df.Miner]:
        return list(filter(None, [self.cued_miner, self.miner or (self.model and AdjacentMiner())]))

    @cached_property
    def _models(self) -> dict[str | None, tuple[df.Model, Hierarchy]]:
        """By the type of relation that each labels."""
        path = Path(str(files("discoframe_plugins")), "english", "senses.toml")
        senses = df.structure(Senses, df.Source(path).toml(), path.name, "key")
        models = {"explicit": self.cued_model, "implicit": self.model}
        return {type: (model, Hierarchy.of(model.labels, senses)) for type, model in models.items() if model}


def _record(relation: df.Relation) -> df.Record:
    """A model finds the layers of the words with its own annotators."""
    record = df.Record(relation.left, relation.right, cue=relation.cue, direction=relation.direction)
    record.ranges = relation.ranges
    for each in relation.context:
        kept = {name: value for name, value in (each.layers or {}).items() if name not in _OF_WORDS}
        record.context += (df.Sentence(each.start, each.end, each.text, kept or None),)
    return record
