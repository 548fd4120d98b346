"""The spaCy component. spaCy finds it through an entry point, so `nlp.add_pipe("discoframe")` needs no import."""

import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

if TYPE_CHECKING:
    from discoframe.library.analysis import Analyzer

_KEY = "discoframe"
_OPTIONS: dict[str, Any] = {"model": None, "labels": [], "without": [], "types": [], "threshold": None}


class SpanRelation(NamedTuple):
    """A relation in terms of a `Doc`. A span that comes in pieces runs from the first to the last."""

    label: str
    type: str
    score: float
    left: Span
    right: Span
    cue: Span | None
    """Of a cue in two parts, such as *if … then*, the first."""
    roles: dict[str, Span]
    """The two spans by their roles, such as `cause` and `effect`. A symmetric relation has none."""
    ranges: dict[str, list[list[int]]]
    """The exact characters of each piece of `left`, `right` and `cue`."""


class RelationFinder:
    """Sets `doc._.relations`, and puts every piece of a span or a cue in `doc.spans["discoframe"]`."""

    def __init__(self, analyzer: "Analyzer") -> None:
        self.analyzer = analyzer

    def __call__(self, doc: Doc) -> Doc:
        stored, pieces = [], []
        for relation in self.analyzer.analyze(doc.text, jobs=1):
            ranges = {part: list(map(list, getattr(relation.ranges, part))) for part in ("left", "right", "cue")}
            stored.append([relation.label, relation.type, relation.score, list(relation.roles or ()), ranges])
            for name, own in zip((*(relation.roles or ("left", "right")), "cue"), ranges.values(), strict=True):
                pieces += [_span(doc, [piece], name) for piece in own]
        # Plain values, so that the doc can be stored and sent between processes.
        doc.user_data[_KEY], doc.spans[_KEY] = stored, pieces
        return doc


@Language.factory("discoframe", default_config=_OPTIONS, assigns=["doc._.relations", "doc.spans"])  # type: ignore[untyped-decorator]
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    labels: str | list[str],
    without: str | list[str],
    types: str | list[str],
    threshold: float | None,
) -> RelationFinder:
    """The options are those of `Analyzer`."""
    # spaCy imports this module for every pipeline, also for those that do not use it.
    from discoframe.library.analysis import Analyzer

    if not Doc.has_extension("relations"):
        Doc.set_extension("relations", getter=relations)
    elif Doc.get_extension("relations")[2] is not relations:
        warnings.warn("doc._.relations is taken. Call discoframe.library.spacy.relations(doc).", stacklevel=2)
    return RelationFinder(Analyzer(model=model, labels=labels, without=without, types=types, threshold=threshold))


def relations(doc: Doc) -> list[SpanRelation]:
    """What the component found in the doc."""
    found = []
    for label, type, score, roles, ranges in doc.user_data.get(_KEY, ()):
        left, right = _span(doc, ranges["left"]), _span(doc, ranges["right"])
        cue = _span(doc, ranges["cue"][:1]) if ranges["cue"] else None
        by_role = dict(zip(roles, (left, right), strict=False))
        found.append(SpanRelation(label, type, score, left, right, cue, by_role, ranges))
    return found


def _span(doc: Doc, ranges: Any, label: str = "") -> Span:
    return doc.char_span(ranges[0][0], ranges[-1][1], label=label, alignment_mode="expand")
