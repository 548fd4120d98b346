"""Text in, relations out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from attrs import evolve, frozen
from msgspec import structs

from discoframe.data.document import Document
from discoframe.data.frames import frame
from discoframe.data.funnel import Stage
from discoframe.data.labels import normal
from discoframe.data.record import RESERVED_KEYS
from discoframe.data.relation import Relation
from discoframe.data.sentence import Range
from discoframe.errors import DiscoFrameError, suggest
from discoframe.library.texts import (
    TextFrame,
    TextInput,
    as_texts,
    documents_of_strings,
    is_frame,
    open_documents,
    refuse_columns,
)
from discoframe.plugin.component import Choice
from discoframe.plugin.kinds import Miner, Parser
from discoframe.plugin.registry import Registry
from discoframe.report import marked, relations
from discoframe.report.relation_table import OWN_COLUMNS, RelationTable
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.inputs import PathLike
from discoframe.stages.loading import load_model, model_of_pairs
from discoframe.stages.model import Model
from discoframe.stages.parse import TASK_CHARACTERS, Parse, ParserModel

if TYPE_CHECKING:
    from pandas import DataFrame

_FRAME_COLUMNS = ("left", "right", "doc", "label", "type", "cue", "roles", "direction", "ranges", "context", "score")


@frozen(repr=False)
class Analysis(Sequence[Relation]):
    """A document's relations, in the order of its text. It prints as a table, and a notebook shows the text marked."""

    document: Document
    relations: tuple[Relation, ...]
    units: tuple[Range, ...] = ()
    """Its discourse units, if the parser finds those."""
    note: str | None = None
    """Why the text, or a part of it, was not analysed."""

    def __len__(self) -> int:
        return len(self.relations)

    @overload
    def __getitem__(self, index: int) -> Relation: ...
    @overload
    def __getitem__(self, index: slice) -> "Analysis": ...
    def __getitem__(self, index: int | slice) -> "Relation | Analysis":
        return evolve(self, relations=self.relations[index]) if isinstance(index, slice) else self.relations[index]

    def __iter__(self) -> Iterator[Relation]:
        return iter(self.relations)

    def __repr__(self) -> str:
        return "\n".join(relations.table(self.document, self.relations, width=100))

    def _repr_html_(self) -> str:
        return marked.fragment(self.document, self.relations)

    def to_document(self) -> Document:
        """The text with these relations: the form in which to correct them, and to train a parser on the result."""
        relations = tuple([structs.replace(each, meta=self._own_meta(each)) for each in self.relations])
        return self.document.replace(layers={}, relations=relations, units=None, connectives=None, annotated=())

    def to_html(self) -> str:
        """A page that marks the relations in the text, and needs no other file."""
        return "".join(marked.page([(self.document, self.relations)]))

    def to_frame(self) -> "DataFrame":
        """A pandas data frame with each relation's record as a row. `analyze_table` gives a plainer table."""
        rows = [relation.to_dict() for relation in self.relations]
        carried = self.document.carried(RESERVED_KEYS, 0)
        return frame(rows, list(dict.fromkeys([*_FRAME_COLUMNS, *carried, *(key for row in rows for key in row)])))

    def _own_meta(self, relation: Relation) -> dict[str, Any] | None:
        """Without what it carries for its document."""
        carried = self.document.carried(RESERVED_KEYS, 0)
        return {key: value for key, value in (relation.meta or {}).items() if key not in carried} or None


class Analyzer:
    """Finds the relations in running text. It loads its models once and never changes, so threads may share it.

    `model` is a parser: "default", "accurate" or your own. Or it is a model of pairs, which then labels the spans that
    have no cue, as `cued_model` does those with one. `miner` and `cued_miner` add pairs to those that are found.
    `labels` keeps only these labels or classes, and `without` leaves them out. `types` keeps only these types.
    `threshold` is the least score, in place of each type's default.
    """

    def __init__(
        self,
        *,
        model: Model | ParserModel | PathLike | None = None,
        labels: str | Iterable[str] = (),
        without: str | Iterable[str] = (),
        types: str | Iterable[str] = (),
        threshold: float | None = None,
        miner: Choice | None = None,
        cued_model: Model | PathLike | None = None,
        cued_miner: Choice | None = None,
        annotators: Choices = (),
        registry: Registry | None = None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise DiscoFrameError(f"threshold must be from 0 to 1, not {threshold}.")
        parts = {"model": model, "miner": miner, "cued_model": cued_model, "cued_miner": cued_miner}
        parts = {name: part for name, part in parts.items() if part is not None}
        self._model = _parser(parts, annotators, registry) if parts or annotators or registry else _default_parser()
        self._registry, self._threshold = registry, threshold
        self._types, known = set(_names(types) or self._model.types), set(self._model.labels)
        for name in self._types.difference(self._model.types):
            raise DiscoFrameError(f'there is no type "{name}". {suggest(name, self._model.types)}')
        self._wanted, self._unwanted = _names(labels), _names(without)
        # Only a miner can give a label that is not known beforehand.
        for name in () if miner or cued_miner else self._wanted + self._unwanted:
            if not any(_is_named(label, [name]) for label in known):
                choices = {part for label in known for part in (label, *label.split("."))}
                raise DiscoFrameError(f'no model in use gives the label "{name}". {suggest(name, choices)}')
        self.labels = tuple(sorted(filter(self._shows, known)))
        """Those that it can give."""

    @overload
    def analyze(self, text: str | Document, *, jobs: int | None = None) -> Analysis: ...  # type: ignore[overload-overlap]
    @overload
    def analyze(self, text: Iterable[str | Document | None], *, jobs: int | None = None) -> list[Analysis]: ...
    def analyze(self, text: Any, *, jobs: int | None = None) -> Analysis | list[Analysis]:
        """The relations in a text, or in each of a list or a Series. A string is always text, and never a path.

        Over 300,000 characters are shared among `jobs` processes, by default one for each core.
        """
        if is_frame(text) or isinstance(text, bytes | Mapping) or not isinstance(text, Iterable | Document):
            raise DiscoFrameError(
                f"analyze takes text, not {type(text).__name__}. "
                "For files, use Analyzer().analyze_all, and for a data frame, analyze_table."
            )
        if not isinstance(text, str | Document):
            return list(self.analyze_all(documents_of_strings(text), jobs=jobs))
        document = Document("text", text) if isinstance(text, str) else text
        if len(document.text) > TASK_CHARACTERS:
            [analysis] = self.analyze_all(document, jobs=jobs)
            return analysis
        return self._chosen(document, self._model.parse([document], self._threshold)[0])

    def analyze_all(
        self, texts: TextInput, *, reader: Choice | None = None, skip_bad_files: bool = False, jobs: int | None = None
    ) -> Iterator[Analysis]:
        """An analysis of each document, in order. It takes what `mine` takes, so a string is a file, folder or glob."""
        engine = Engine(self._registry, jobs=1 if self._model.parser.api.alone else jobs)
        reading, _ = open_documents(engine, texts, reader, skip_bad_files, everything=True)

        def analyses() -> Iterator[Analysis]:
            stage = Stage("analyze", unit="documents")
            with engine:
                for documents, parses in self._model.parse_on(engine.workers, reading.documents(), self._threshold):
                    stage.taken += len(parses)
                    stage.dropped.update(parse.skipped[0] for parse in parses if parse.skipped)
                    engine.workers.progress("analyze", stage.taken, None, "documents")
                    yield from map(self._chosen, documents, parses)
                engine.workers.progress("analyze", stage.taken, stage.taken, "documents")
                stage.kept = stage.taken - stage.dropped.total()
                reading.funnel()
                engine.finish(stage)

        return analyses()

    def analyze_table(
        self,
        texts: TextInput,
        text: str | None = None,
        *,
        doc: str | None = None,
        reader: Choice | None = None,
        jobs: int | None = None,
    ) -> "DataFrame":
        """A pandas data frame with a row for each relation, and the columns that `analyze -o FILE.csv` writes.

        `text` and `doc` name a data frame's columns of texts and ids. The strings of a list or a Series are always
        texts, and a file is given as one string or as `Path`s.
        """
        strings = frame([[""]]).dtypes[0]  # It differs by the version of pandas.
        source = TextFrame.of(texts, text, doc) if is_frame(texts) else None
        if source:
            texts = source.documents()
        else:
            refuse_columns(text, doc)
            texts = as_texts(texts)
        positions: list[int] = []
        with RelationTable() as table:
            for position, analysis in enumerate(self.analyze_all(texts, reader=reader, jobs=jobs)):
                table.add(analysis.document, analysis.relations)
                positions += [position] * len(analysis)
            found = frame([row for rows in table.batches() for row in rows], list(table.columns))
        found = found.astype({name: strings if kind is str else kind for name, kind in OWN_COLUMNS.items()})
        return source.beside(found[list(OWN_COLUMNS)], positions) if source else found

    def _shows(self, label: str) -> bool:
        return (not self._wanted or _is_named(label, self._wanted)) and not _is_named(label, self._unwanted)

    def _chosen(self, document: Document, parse: Parse) -> Analysis:
        labels = {each.label or "" for each in parse.relations}
        labels = set(filter(self._shows, labels)) if self._wanted or self._unwanted else labels
        chosen = tuple([each for each in parse.relations if each.label in labels and each.type in self._types])
        for relation in chosen if document.meta or document.pages else ():
            relation.meta = document.carried(RESERVED_KEYS, relation.anchor) | (relation.meta or {})
        return Analysis(document, chosen, tuple(parse.units), next(iter(parse.skipped), None))


class _Options(TypedDict, total=False):
    model: Model | ParserModel | PathLike | None
    labels: str | Iterable[str]
    without: str | Iterable[str]
    types: str | Iterable[str]
    threshold: float | None
    registry: Registry | None


@overload
def analyze(text: str | Document, *, jobs: int | None = None, **options: Unpack[_Options]) -> Analysis: ...  # type: ignore[overload-overlap]
@overload
def analyze(
    text: Iterable[str | Document | None], *, jobs: int | None = None, **options: Unpack[_Options]
) -> list[Analysis]: ...
def analyze(text: Any, *, jobs: int | None = None, **options: Unpack[_Options]) -> Analysis | list[Analysis]:
    """The relations in a text, or in each of a list or a Series. The packaged model is loaded once.

    A long text is shared among `jobs` processes. The options are those of `Analyzer`, such as `model` and `labels`.
    """
    found: Analysis | list[Analysis] = Analyzer(**options).analyze(text, jobs=jobs)
    return found


def analyze_table(
    texts: TextInput,
    text: str | None = None,
    *,
    doc: str | None = None,
    reader: Choice | None = None,
    jobs: int | None = None,
    **options: Unpack[_Options],
) -> "DataFrame":
    """A data frame with a row for each relation: see `Analyzer.analyze_table`. The options are those of `Analyzer`."""
    return Analyzer(**options).analyze_table(texts, text, doc=doc, reader=reader, jobs=jobs)


@cache
def _default_parser() -> ParserModel:
    return _parser({}, (), None)


def _parser(parts: dict[str, Any], annotators: Choices, registry: Registry | None) -> ParserModel:
    """The user's parser or the packaged one, combined with any models of pairs and miners."""
    engine = Engine(registry, annotators=annotators, jobs=1)
    for name, part in parts.items():
        if name.endswith("miner"):
            if "mine" not in (built := engine.build(Miner, part).checked()).defined:
                raise DiscoFrameError(f"{built} pairs spans of different documents. Choose one for each alone.")
            parts[name] = built.api
        elif name == "cued_model":
            parts[name] = model_of_pairs(part, engine.annotators, engine.registry)
        elif not isinstance(part, Model | ParserModel):
            parts[name] = load_model(part, engine.annotators, engine.registry)
    own = isinstance(parts.get("model"), ParserModel)
    packaged = engine.registry.defaults.models["default"]  # The bare name could also be a folder of the user's.
    model = parts.pop("model") if own else load_model(packaged, engine.annotators, engine.registry)
    assert isinstance(model, ParserModel)
    if parts:
        combined = engine.build(Parser, {"use": engine.registry.defaults.combiner, "parser": model, **parts})
        model = ParserModel.untrained(engine, combined)
    model.plan.check()
    return model


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    return tuple([normal(name) for each in ([given] if isinstance(given, str) else given) for name in each.split(",")])


def _is_named(label: str, names: Iterable[str]) -> bool:
    """In full, by one of its levels, or by a level's last word, as `negative-condition` is by `condition`."""
    levels = label.split(".")
    return not {label, *levels, *(level.rpartition("-")[2] for level in levels)}.isdisjoint(names)
