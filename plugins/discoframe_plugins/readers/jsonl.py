"""JSON Lines."""

from collections.abc import Iterator
from typing import Any

import msgspec
from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Columns

_RECORD = msgspec.json.Decoder(df.Record)


@frozen(kw_only=True)
class JsonlReader(Columns):
    """An object with two spans is a pair, and one with `text` or `sentences` is a document.

    Keys may have any letter case, and a pair's may have any of the names that `table` knows.
    """

    text: str = df.option("text", "The key of a document's text.")

    def read(self, source: df.Source) -> Iterator[df.Document | df.Record | df.Drop]:
        # Our own records are decoded in one step, until a line shows that the file holds something else.
        own = not (self.left or self.right or self.label or self.doc)
        layouts: dict[tuple[str, ...], dict[str, str] | None] = {}
        for line in source.lines():
            if own:
                try:
                    yield self.checked(_RECORD.decode(line))
                    continue
                except msgspec.DecodeError:
                    own = not line.strip()
            if not line.strip():
                continue
            row = _object(line)
            if (keys := tuple(row)) not in layouts:
                layouts[keys] = self.find(keys)
            fields = layouts[keys]
            yield self.record(row, fields) if fields else self._document(row, f"{source.id}:{source.line}")

    def _document(self, row: dict[str, Any], default_id: str) -> df.Document | df.Drop:
        values = {key.strip().lower(): value for key, value in row.items()}
        if self.text.lower() not in values and "sentences" not in values:
            raise df.DiscoFrameError(
                f'a pair needs the keys {self.wanted()}, and a document "{self.text}" or "sentences". This line has: '
                f"{', '.join(list(row)[:12]) or 'none'}. Name yours in the reader's options, as in jsonl:text=body."
            )
        values["text"] = values.get(self.text.lower())
        if values["text"] is None and values.get("sentences") is None:
            return df.Drop("the text is null")
        if self.doc:
            values["id"] = values.get(self.doc.lower())
        return df.Document.from_dict(values, default_id)


def _object(line: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(line.lstrip("\ufeff"), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        raise df.DiscoFrameError(
            f"JSON Lines needs one whole object on each line, and this is not one: {error}."
        ) from None
