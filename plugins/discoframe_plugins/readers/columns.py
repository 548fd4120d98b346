"""The names under which people keep a pair's fields, and the cleaning that every row of pairs needs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from attrs import frozen

import discoframe as df

GAP = "<*>"
FILLER = "_ \t\r\n"
"""All that a masked span holds."""
MASKED = df.Drop("text is masked (restore it with the corpus's own script, or set keep_masked=true)")

Item = df.Document | df.Record | df.RecordTable | df.Drop
Layouts = dict[tuple[str, ...], dict[str, str] | None]
"""The result of `Columns.find` for each set of keys so far."""

_ALIASES = {
    "left": ("left", "arg1", "argument1", "sentence1", "sent1", "s1", "span1", "text1", "unit1", "unit1txt"),
    "right": ("right", "arg2", "argument2", "sentence2", "sent2", "s2", "span2", "text2", "unit2", "unit2txt"),
    "label": ("label", "relation", "sense", "relationclass", "class"),
    "doc": ("doc", "docid", "document", "documentid"),
    "type": ("type", "relationtype", "reltype"),
    "direction": ("direction", "dir"),
    "cue": ("cue",),
    "connective": ("connective", "conn"),
}
NESTED = ("context", "ranges", "roles", "other_labels")
_DOCUMENT_KEYS = ("sentences", "relations", "units", "connectives", "annotated")
_DISPLACED = {"text": "input_text", "id": "input_id"}
"""What these keys are carried as, when the user has chosen others for the text or the id."""


@frozen(kw_only=True)
class Masking(df.Reader):
    keep_masked: bool = df.option(False, "Keep rows whose licensed text is masked as underscores.")

    def checked(self, record: df.Record) -> df.Record | df.Drop:
        """The record without DISRPT's gap marks, unless it has no text to learn from."""
        left, right = record.left, record.right
        if GAP in left or GAP in right:
            left, right = record.left, record.right = without_gaps(left), without_gaps(right)
        if left.strip(FILLER) and right.strip(FILLER):
            return record
        if not left.strip() or not right.strip():
            return df.Drop("a span is empty", record)
        return record if self.keep_masked or (left + right).strip(FILLER) else df.Drop(MASKED.reason, record)


@frozen(kw_only=True)
class Columns(Masking):
    left: str | None = df.option(None, "The column of the left span, if it is not `left`, `arg1`, `sentence1` or `s1`.")
    right: str | None = df.option(None, "The column of the right span.")
    label: str | None = df.option(None, "The column of the label, if it is not `label`, `relation` or `sense`.")
    doc: str | None = df.option(None, "The column of the document's id, if it has no usual name.")

    def find(self, names: Iterable[str]) -> dict[str, str] | None:
        """The field that each recognised column holds, or None if the two spans are not among them."""
        names = list(names)
        chosen = {field: name for field in ("left", "right", "label", "doc") if (name := getattr(self, field))}
        candidates = {}
        for field, aliases in _ALIASES.items():
            wanted = (
                [df.column_key(chosen[field])]
                if field in chosen
                else set(aliases) - set(map(df.column_key, chosen.values()))
            )
            fitting = [name for name in names if df.column_key(name) in wanted]
            candidates[field] = [name for name in fitting if df.column_key(name) == field] or fitting
        if not candidates["left"] or not candidates["right"]:
            return None
        for field, fitting in candidates.items():
            if field in chosen and not fitting:
                raise df.DiscoFrameError(f'there is no column "{chosen[field]}". {df.suggest(chosen[field], names)}')
            if len(fitting) > 1 and hasattr(self, field):
                raise df.DiscoFrameError(
                    f'the columns "{fitting[0]}" and "{fitting[1]}" could both be the {field}. '
                    f"Rename one, or name it in the reader's options, as in {field}={fitting[-1]}."
                )
        return {fitting[0]: field for field, fitting in candidates.items() if fitting}

    def record(self, row: Mapping[str, Any], fields: Mapping[str, str]) -> df.Record | df.Drop:
        """A row's record, given `find`'s result for its columns."""
        values: dict[str, Any] = {"left": "", "right": ""}
        texts_only = True
        for name, value in row.items():
            if name in fields:
                if value is not None and value != "":
                    values[fields[name]] = value
                    texts_only = texts_only and type(value) is str
            elif name not in _ALIASES:
                values[name], texts_only = value, False
        if texts_only and "connective" not in values:
            return self.checked(df.Record(**values))
        if isinstance(senses := values.get("label"), list):
            values["label"], values["other_labels"] = next(iter(senses), None), senses[1:]
        if "connective" in values and str(values.get("type")).lower() == "explicit":
            values.setdefault("cue", str(values.pop("connective")).lower())
        # A column of the user's own may share its name with one of a record's nested fields.
        namesakes = {name: values.pop(name) for name in NESTED if isinstance(values.get(name), str)}
        record = df.Record.from_dict(values)
        if namesakes:
            record.meta = (record.meta or {}) | namesakes
        return self.checked(record)

    def carried(self, names: Iterable[str], fields: Mapping[str, str]) -> list[str] | None:
        """The columns that `record` puts in `meta`; or None if it may make more of some than copy their texts."""
        others = [name for name in names if name not in fields and name not in _ALIASES]
        return others if set(others).isdisjoint(df.Record.__struct_fields__) else None

    def wanted(self) -> str:
        return f'"{self.left or "left"}" and "{self.right or "right"}"'


@frozen(kw_only=True)
class Rows(Columns):
    """A row with two spans is a pair, and one with `text` or `sentences` is a document."""

    text: str | None = df.option(None, "The column or key of a document's text, where it cannot be told.")

    def item(self, row: dict[str, Any], layouts: Layouts, default_id: str) -> df.Document | df.Record | df.Drop:
        if (keys := tuple(row)) not in layouts:
            layouts[keys] = None if self.text in keys else self.find(keys)
        fields = layouts[keys]
        return self.record(row, fields) if fields else self._document(row, default_id)

    def documents(
        self, names: Sequence[str], rows: Iterator[dict[str, Any] | df.Drop], source: df.Source, reader: str
    ) -> Iterator[df.Document | df.Drop]:
        """A document for each row of a table. One with no rows is an empty document, which still has the columns."""
        first = list(islice(rows, df.TextColumns.SAMPLE))
        sample = [row for row in first if isinstance(row, dict)]
        try:
            option = f"--reader {reader}:text="
            columns = df.TextColumns.find(names, sample, text=self.text, doc=self.doc, option=option)
        except df.DiscoFrameError as error:
            source.line = 0
            if self.text or self.doc or len(names) < 2:
                raise
            raise df.DiscoFrameError(
                f"{error} If it holds pairs: no row names the columns {self.wanted()}, so name yours, "
                f"as in {reader}:left=first,right=second."
            ) from None
        if not self.text and columns.is_prose(columns.text) and not columns.text.endswith(("?", ":")):
            source.line = 0
            raise df.DiscoFrameError(
                f'the header seems to be missing, since it reads "{columns.text[:80]}". Add a row that names the '
                f"columns. If that is a column's name, give it, as in {option}NAME."
            )
        number = 0
        for row in chain(first or [dict.fromkeys(names)], rows):
            yield row if isinstance(row, df.Drop) else columns.document(row, f"{source.id}:{(number := number + 1)}")

    def _document(self, row: dict[str, Any], default_id: str) -> df.Document | df.Drop:
        text, id = (self.text or "text").lower(), (self.doc or "id").lower()
        known = {text: "text", id: "id", **{key: key for key in _DOCUMENT_KEYS}}
        values = {known.get(key.strip().lower(), _DISPLACED.get(key, key)): value for key, value in row.items()}
        if "text" not in values and "sentences" not in values:
            raise df.DiscoFrameError(
                f'a pair needs the keys {self.wanted()}, and a document "{text}" or "sentences". This one has: '
                f"{', '.join(list(row)[:12]) or 'none'}. Name yours in the reader's options, as in jsonl:text=body."
            )
        if values.get("text") is None and values.get("sentences") is None:
            return df.Drop("the text is null")
        return df.Document.from_dict(values, default_id)


def without_gaps(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.split(GAP))))
