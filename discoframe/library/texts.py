"""The forms in which the library takes text: files, documents, data frames and lists of strings."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, cast

import msgspec

from discoframe.data.columns import TextColumns
from discoframe.data.document import Document, as_id
from discoframe.data.frames import frame_rows
from discoframe.errors import DiscoFrameError
from discoframe.plugin.component import Choice
from discoframe.stages.engine import Engine
from discoframe.stages.inputs import Inputs, PathLike, find_inputs
from discoframe.stages.read import ReadingJob

TextInput: TypeAlias = PathLike | Document | Iterable[PathLike | Document | Mapping[str, Any] | None]
"""Files, folders or globs; `Document`s, or dicts with `id` and `text`; a data frame; or a list or Series of texts."""

_MISSING = ("None", "nan", "<NA>", "NaT")
"""How Python, NumPy and pandas print a missing value."""
_LIKE_A_PATH = re.compile(r"[/\\*]|\.\w{1,8}$")


class TextFrame(NamedTuple):
    """A pandas data frame with a document in each row, and with strings for names."""

    frame: Any
    columns: TextColumns

    @classmethod
    def of(cls, table: Any, text: str | None = None, doc: str | None = None) -> "TextFrame":
        """From pandas, or from any table that Arrow takes, such as Polars's."""
        if not hasattr(table, "iloc"):
            import pyarrow

            table = pyarrow.table(table).to_pandas()
        table = table.reset_index() if any(table.index.names) and not set(table.index.names) & set(table) else table
        names = list(map(str, table.columns.to_flat_index()))
        if len(set(names)) < len(names):
            raise DiscoFrameError(f'two columns are called "{max(names, key=names.count)}". Rename or drop one.')
        table = table.set_axis(names, axis="columns")
        sample = frame_rows(table.head(TextColumns.SAMPLE))
        text, doc = (None if name is None else str(name) for name in (text, doc))
        return cls(table, TextColumns.find(names, sample, text=text, doc=doc))

    def documents(self) -> Iterator[Document]:
        """Without a column of ids, the index gives them."""
        for label, row in zip(self.frame.index, frame_rows(self.frame), strict=True):
            values = msgspec.to_builtins(row, builtin_types=[bytes], enc_hook=str)
            yield self.columns.document(values, as_id(label))

    def beside(self, found: Any, positions: Sequence[int]) -> Any:
        """Each row of `found` after `doc` and the other columns of the row at its position, which keep their types."""
        rows, doc = self.frame.iloc[list(positions)], self.columns.doc
        # A document whose cells hold their own columns' names shows what each column is carried as.
        names = self.columns.document({name: name for name in rows}, "").carried(frozenset({"doc", *found}))
        table = rows[list(names.values())].set_axis(list(names), axis="columns").reset_index(drop=True)
        table.insert(0, "doc", (rows[doc] if doc else rows.index.to_flat_index()).array)
        return table.join(found)


def is_frame(value: object) -> bool:
    return hasattr(value, "columns")


def refuse_columns(text: str | None, doc: str | None) -> None:
    if text or doc:
        raise DiscoFrameError(
            'text= and doc= name the columns of a data frame. For a file, give reader="table:text=NAME,doc=NAME".'
        )


def documents_of_strings(texts: Iterable[Any]) -> list[Document]:
    """Every item is a text, and a missing one is empty. The ids are a Series's index, or else the positions."""
    series: Any = texts
    documents = []
    for id, text in zip(series.index, texts, strict=True) if hasattr(series, "iloc") else enumerate(texts):
        is_missing = not isinstance(text, str | Document) and str(text) in _MISSING
        if not (is_missing or isinstance(text, str | int | float | Document)):
            raise DiscoFrameError(f"a text must be a string, not {type(text).__name__}. For files, use analyze_all.")
        plain = "" if is_missing or isinstance(text, Document) else str(text)
        documents.append(text if isinstance(text, Document) else Document(as_id(id), plain))
    return documents


def as_texts(texts: TextInput) -> TextInput:
    """The input, with the strings of a list or a Series taken as texts whatever they look like."""
    if isinstance(texts, str) and _is_sentence(texts):
        return documents_of_strings([texts])
    if isinstance(texts, str | os.PathLike | Document | Mapping):
        return texts
    items = texts if hasattr(texts, "iloc") else list(texts)
    return items if any(map(_is_other_input, items)) else documents_of_strings(items)


def open_documents(
    engine: Engine,
    texts: TextInput,
    reader: Choice | None,
    skip_bad_files: bool = False,
    *,
    everything: bool = False,
    marked: bool = False,
) -> tuple[ReadingJob, Inputs]:
    """`everything` is as in `find_inputs`. With `marked`, files are expected to hold relations."""
    paths, given = paths_and_documents(texts)
    inputs = find_inputs(engine, paths, "pairs" if marked else "documents", reader, everything) if paths else Inputs(())
    return ReadingJob(engine, inputs, given, skip_bad_files=skip_bad_files), inputs


def paths_and_documents(texts: TextInput) -> tuple[list[PathLike], list[Document]]:
    """The strings of a list are paths, unless one of them is plainly a sentence."""
    if is_frame(texts):
        return [], list(TextFrame.of(texts).documents())
    if isinstance(texts, str | os.PathLike):
        return [texts], []
    items: list[Any] = [texts] if isinstance(texts, Document | Mapping) else list(texts)
    if not any(map(_is_other_input, items)) and (any(map(_is_sentence, items)) or _is_series_of_texts(texts)):
        return [], documents_of_strings(cast(Any, texts) if hasattr(texts, "iloc") else items)
    given = [
        item if isinstance(item, Document) else Document.from_dict(item, str(number))
        for number, item in enumerate(items)
        if not isinstance(item, str | os.PathLike)
    ]
    return [item for item in items if isinstance(item, str | os.PathLike)], given


def _is_series_of_texts(texts: Any) -> bool:
    """A Series may also list files, if every one of them is there."""
    return hasattr(texts, "iloc") and not all(isinstance(each, str) and os.path.isfile(each) for each in texts)  # noqa: PTH113


def _is_other_input(item: object) -> bool:
    return isinstance(item, os.PathLike | Document | Mapping)


def _is_sentence(item: object) -> bool:
    if not isinstance(item, str) or os.path.exists(item):  # noqa: PTH110 (Path.exists raises on a long text)
        return False
    return (" " in item and item.rstrip().endswith((".", "!"))) or (
        TextColumns.is_prose(item) and not _LIKE_A_PATH.search(item)
    )
