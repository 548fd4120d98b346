"""A table of documents: which column holds the text and which the id, and how the others are carried along."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from attrs import frozen

from discoframe.data.document import Document, as_id
from discoframe.errors import DiscoFrameError, suggest

_TEXT_NAME = re.compile(
    r"(\w*text|\w*body|content|(review|comment|message|note|remark|response|answer|description|detail|sentence)s?"
    r"|feedback|narrative|summary|abstract|post|tweet|verbatim|transcript|complaint|article)"
)
_ID_NAMES = ("id", "doc", "docid", "documentid")
_ENDS_IN_ID = re.compile(r"(?i:[\W_]id)$|[a-z]I[dD]$|^(?i:uuid|key)$")
_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?:['’-][^\W\d_]+)*(?=[,.;:!?]*(?!\S))")
_GLANCE = 300
"""So many characters of a cell show whether it is prose."""


@frozen
class TextColumns:
    """The columns of a table that has a document in each row."""

    text: str
    doc: str | None = None
    """The column of the ids, if there is one."""

    SAMPLE: ClassVar = 200
    """How many of the first rows `find` should be given."""

    @classmethod
    def find(
        cls,
        names: Sequence[str],
        sample: Sequence[Mapping[str, Any]],
        *,
        text: str | None = None,
        doc: str | None = None,
        option: str = "text=",
    ) -> Self:
        """`text` and `doc` are the user's choices. A message that asks for the first puts `option` before a name."""
        found = _named(text, names) if text else _text_column(names, sample, option)
        return cls(found, _named(doc, names) if doc else _id_column([name for name in names if name != found], sample))

    @staticmethod
    def is_usual(name: str) -> bool:
        """Whether a column of texts or of ids is often called so."""
        return bool(_TEXT_NAME.fullmatch(column_key(name)) or _id_column([name], []))

    @staticmethod
    def is_prose(cell: object) -> bool:
        """Whether it reads like a sentence, and not like a name, a date or a category."""
        words = _WORD.findall(cell[:_GLANCE]) if isinstance(cell, str) else []
        if len(words) < 3:
            return False
        return str(cell).rstrip().endswith((".", "!", "?")) or (len(words) > 3 and sum(map(str.islower, words)) > 1)

    def document(self, row: Mapping[str, Any], default_id: str) -> Document:
        """An empty cell is an empty text."""
        text, id = row[self.text], row[self.doc] if self.doc else None
        if isinstance(text, list | dict | bytes):
            raise DiscoFrameError(f'the column "{self.text}" holds {type(text).__name__} values, and not text.')
        meta = dict(row)
        del meta[self.text]
        if self.doc and self.doc.lower() == "doc":
            del meta[self.doc]
        id = default_id if id in (None, "") else as_id(id)
        return Document(id, "" if text is None else str(text), meta=meta or None)


def _named(name: str, names: Sequence[str]) -> str:
    if not (fitting := [name] if name in names else [each for each in names if column_key(each) == column_key(name)]):
        raise DiscoFrameError(f'there is no column "{name}". {suggest(name, names)}')
    return fitting[0]


def _text_column(names: Sequence[str], sample: Sequence[Mapping[str, Any]], option: str) -> str:
    """The one called `text`, or the only one with prose. Beside titles, a usual name with far more text will do."""
    exact = [name for name in names if column_key(name).partition("(")[0] == "text"]
    usual = [name for name in names if _TEXT_NAME.fullmatch(column_key(name))]
    prose = [name for name in names if any(TextColumns.is_prose(row[name]) for row in sample)]
    size = {name: sum([len(row[name]) for row in sample if isinstance(row[name], str)]) for name in names}
    # A column of comments may be empty in all of the first rows.
    unseen = [name for name in usual if not size[name] and set(usual).isdisjoint(prose)]
    likely = exact or prose + unseen or usual
    if names and not sample:
        return (likely or names)[-1]  # With no rows, nothing can be misread.
    if len(likely or names) == 1:
        return (likely or names)[0]
    named = [name for name in likely if name in usual]
    if len(named) == 1 and all(size[named[0]] > 2 * size[name] for name in likely if name != named[0]):
        return named[0]
    if not likely:
        listed = ", ".join(names[:12])[:200] or "none"
        raise DiscoFrameError(f"no column seems to hold text. The columns are: {listed}. Name one, as in {option}NAME.")
    first, *others = sorted(likely, key=lambda name: -size[name])
    raise DiscoFrameError(
        f"""the columns {", ".join(f'"{name}"' for name in others[:8])} and "{first}" could each be the text. """
        f'Name one, as in {option}"{first}".'
    )


def _id_column(names: Sequence[str], sample: Sequence[Mapping[str, Any]]) -> str | None:
    """One called `id` or `doc`, or else the first whose name ends in `id` and whose values do not repeat."""

    def is_distinct(name: str) -> bool:
        values = [str(row[name]) for row in sample if row[name] not in (None, "")]
        return len(set(values)) == len(values)

    fitting = [name for usual in _ID_NAMES for name in names if column_key(name) == usual]
    # The first column is the id even if a row has been exported twice.
    others = (name for name in filter(_ENDS_IN_ID.search, names) if name == names[0] or is_distinct(name))
    return next(iter(fitting or others), None)


def column_key(name: str) -> str:
    """A column's name without what people type in different ways."""
    return re.sub(r"[\s_.\-\ufeff]", "", name.lower())
