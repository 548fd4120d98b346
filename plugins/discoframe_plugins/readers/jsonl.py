"""JSON Lines."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, ClassVar

import msgspec
from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Layouts, Rows

_RECORD = msgspec.json.Decoder(df.Record)
_OBJECT = msgspec.json.Decoder(dict[str, Any])


@frozen(kw_only=True)
class JsonlReader(Rows):
    """An object with two spans is a pair, and one with `text` or `sentences` is a document.

    Keys may have any letter case, and a pair's may have any of the names that `table` knows.
    The objects may also stand in one JSON array.
    """

    self_contained: ClassVar = True

    longest_line: int = df.option(
        df.limits.LINE_BYTES // 10**6, "The limit on a line, in MB. A book with its layers needs more.", minimum=1
    )

    def read(self, source: df.Source) -> Iterator[df.Document | df.Record | df.Drop]:
        # Our own records are decoded in one step, until a line shows that the file holds something else.
        own = not (self.left or self.right or self.label or self.doc)
        layouts: Layouts = {}
        if source.opening().startswith("["):
            for number, row in enumerate(_array(source.text(self.longest_line * 10**6)), 1):
                with df.located(f"item {number}"):
                    yield self.item(row, layouts, f"{source.id}:{number}")
            return
        longest = self.longest_line * 10**6
        # Most files are UTF-8 throughout, and need never be made text.
        try:
            for line in filter(None, source.byte_lines(longest)):
                if own:
                    try:
                        yield self._own(line)
                        continue
                    except msgspec.ValidationError:
                        own = False
                yield self.item(_OBJECT.decode(line), layouts, f"{source.id}:{source.line}")
            return
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
            done = source.line - 1
        for text in islice(source.lines(longest), done, None):
            if own:
                try:
                    yield self._own(text)
                    continue
                except (msgspec.DecodeError, RecursionError):
                    own = not text.strip()
            if text.strip():
                yield self.item(json_object(text), layouts, f"{source.id}:{source.line}")

    def read_parts(self, source: df.Source) -> Iterator[df.Document | df.Record | df.Drop]:
        """A corpus's titles and licences are not copied into each of its pairs."""
        return (each.replace(meta=None) if isinstance(each, df.Document) else each for each in self.read(source))

    def _own(self, line: str | bytes) -> df.Record | df.Drop:
        record = _RECORD.decode(line)
        if record.meta is not None:
            record.meta = {"meta": record.meta}  # We write no such key, so it is one of the user's.
        return self.checked(record)


def json_object(line: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(line.lstrip("\ufeff"), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        advice = " JSON has no NaN: write null." if "NaN" in line else ""
        raise df.DiscoFrameError(
            f"JSON Lines needs one whole object on each line, and this is not one: {error}.{advice}"
        ) from None


def _array(text: str) -> list[dict[str, Any]]:
    try:
        return msgspec.json.decode(text, type=list[dict[str, Any]])
    except (msgspec.DecodeError, RecursionError) as error:
        raise df.DiscoFrameError(f"a file that starts with [ must be one JSON array of objects: {error}.") from None
