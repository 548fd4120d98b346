"""Reading a file of predictions, from any system, and checking it against the gold row by row."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from discoframe.data.collector import collector_paused
from discoframe.data.document import Document
from discoframe.data.labels import normal
from discoframe.data.pair import Drop
from discoframe.data.pairset import PairSet
from discoframe.data.record import Record
from discoframe.errors import DiscoFrameError, suggest
from discoframe.files.source import Source
from discoframe.plugin.component import Choice
from discoframe.plugin.kinds import Reader
from discoframe.stages.gold import GoldFiles
from discoframe.stages.inputs import Inputs, find_inputs
from discoframe.stages.read import Counts, Files, Method

COLUMNS = ("predicted", "prediction", "pred", "predicted_label", "pred_label")
"""Where a file has none of these, its `label` is the prediction."""


class MismatchError(DiscoFrameError):
    """The predictions are of other pairs or documents than the gold."""


class _Row(NamedTuple):
    record: Record
    place: str


@collector_paused()
def predicted_labels(path: Path, gold: GoldFiles, pairs: PairSet, column: str | None = None) -> list[str | None]:
    """The label of each of the gold's `pairs`, or None where the system gave none.

    The file has a row for each of those, or for each row of the gold files, in the same order.
    """
    rows = [_Row(item, source.place) for item, source in _items(path, gold, None, "read")]
    if any(isinstance(row.record, Document) for row in rows):
        raise DiscoFrameError(
            f"{path} has no two columns of spans. Each prediction needs its pair's `left` and `right`, "
            "by which it is checked against the gold."
        )
    theirs = chosen = [(record, True) for record in pairs.records()]
    if len(rows) != len(chosen):
        theirs = min(list(gold.rows()), chosen, key=lambda each: abs(len(rows) - len(each)))
    _check_rows(path, rows, [record for record, _ in theirs])
    answers = _answers(path, [row.record for row in rows], column)
    known = {record.label for record, _ in chosen}
    return [
        answer if answer is None or answer in known else gold.selection.mapped(answer, record.direction) or answer
        for answer, (record, kept) in zip(answers, theirs, strict=True)
        if kept
    ]


@collector_paused()
def predicted_documents(path: Path, gold: GoldFiles, documents: Sequence[Document]) -> list[Document]:
    """What the system found in each of the documents, in terms of that document's text."""
    found = [gold.selection.select_relations(item) for item, _ in _items(path, gold, Document, "marked")]
    if not any(each.is_marked for each in found):
        raise DiscoFrameError(f"{path} marks no relations, units or connectives, so it holds no predictions.")
    if len(found) != len(documents):
        raise MismatchError(f"{path} has {len(found):,} documents, and the gold has {len(documents):,}. {_IN_ORDER}")
    return [
        own if own.text == other.text else _moved(path, own, other) for own, other in zip(found, documents, strict=True)
    ]


_IN_ORDER = "Predictions must follow the gold, in its order."


def _items(path: Path, gold: GoldFiles, wanted: type | None, method: Method) -> Iterator[tuple[Any, Source]]:
    inputs: Inputs = find_inputs(gold.engine, path, "pairs", _reader(path, gold))
    return (
        each
        for each in Files(inputs.files, set(), False).items(wanted, Counts(), method=method)
        if not isinstance(each[0], Drop)
    )


def _reader(path: Path, gold: GoldFiles) -> Choice | None:
    """The gold's reader, for a file of its kind. Its option `label` names a column of gold labels, and is left out."""
    if gold.reader is None:
        return None
    reader = gold.engine.build(Reader, gold.reader)
    suffixes = {source.suffix for inputs in gold.inputs.values() for source, _ in inputs.files}
    if Source(path).suffix not in suffixes:
        return None
    return (
        {key: value for key, value in reader.config.items() if key != "label"}
        if "label" in reader.options
        else gold.reader
    )


def _check_rows(path: Path, rows: Sequence[_Row], gold: Sequence[Record]) -> None:
    """Spans are compared by their letters and digits, since a system may have tokenised them anew."""
    sizes = f"It has {len(rows):,} rows with text, and the gold has {len(gold):,}. " * (len(rows) != len(gold))
    for (record, place), other in zip(rows, gold, strict=False):
        for side in ("left", "right"):
            own, theirs = getattr(record, side), getattr(other, side)
            if own != theirs and _letters(own) != _letters(theirs):
                raise MismatchError(
                    f'{place}: the {side} span is "{own[:60]}", where the gold has "{theirs[:60]}". {sizes}{_IN_ORDER}'
                )
    if sizes:
        raise MismatchError(f"{path}: {sizes[0].lower()}{sizes[1:]}{_IN_ORDER}")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKC", text).casefold()))


def _answers(path: Path, records: Sequence[Record], column: str | None) -> list[str | None]:
    columns = {_plain(name): name for name in dict.fromkeys(chain.from_iterable(each.meta or () for each in records))}
    name = _column(path, columns, column)
    values = [record.label if name is None else (record.meta or {}).get(columns[name]) for record in records]
    if name is None and not any(str(value or "").strip() for value in values):
        raise DiscoFrameError(f'{path} has no column "predicted" or "label". Name its predictions with --column.')
    texts = (str(value).removesuffix(".0") if isinstance(value, float) else value for value in values)
    return [None if text in (None, "_") else normal(str(text)) or None for text in texts]


def _column(path: Path, columns: Collection[str], named: str | None) -> str | None:
    """None stands for the label."""
    if named is None:
        return next((name for name in COLUMNS if name in columns), None)
    if _plain(named) not in (*columns, "label"):
        raise DiscoFrameError(f'{path} has no column "{named}". {suggest(named, [*columns, "label"])}')
    return _plain(named) if _plain(named) in columns else None


def _plain(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def _moved(path: Path, found: Document, gold: Document) -> Document:
    """The same tokens make another text where a file has lost its comments or its marks of spacing."""
    if "token" not in found.layers or "token" not in gold.layers:
        raise MismatchError(f'{path}: the text of "{found.id}" is not that of the gold\'s "{gold.id}". {_IN_ORDER}')
    ours, theirs = found.token_ranges, gold.token_ranges
    words = ([each.text[start:end] for start, end in own] for each, own in ((found, ours), (gold, theirs)))
    for number, (own, other) in enumerate(zip_longest(*words, fillvalue=""), 1):
        if own != other:
            raise MismatchError(
                f'{path}: token {number} of "{found.id}" is "{own}", where the gold has "{other}". {_IN_ORDER}'
            )
    starts, ends = ({a[side]: b[side] for a, b in zip(ours, theirs, strict=True)} for side in (0, 1))
    marks = {name: getattr(found, name) for name in ("units", "connectives")}
    if found.relations or not all(a in starts and b in ends for a, b in chain(*filter(None, marks.values()))):
        raise MismatchError(f'{path}: the tokens of "{found.id}" are spaced otherwise than in the gold. Copy its text.')
    moved = {name: own and tuple([(starts[a], ends[b]) for a, b in own]) for name, own in marks.items()}
    return gold.replace(relations=None, **moved)
