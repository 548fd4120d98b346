"""English Gigaword: runs of `<DOC>` elements with no root, in SGML that no XML parser accepts."""

import html
import re
from collections.abc import Iterator
from typing import ClassVar

from attrs import frozen

import discoframe as df

_START = re.compile(r"\s*<DOC(\s[^<>]*)?>", re.IGNORECASE)
_END = re.compile("</DOC>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(id|type)\s*=\s*["']?([^\s"']*)""", re.IGNORECASE)
_TEXT = re.compile("</?TEXT>", re.IGNORECASE)
_PARAGRAPH = re.compile("</?P>", re.IGNORECASE)
# An ampersand is often bare, and `html.unescape` alone would read `&notes` as `¬es`.
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,6}|#x[0-9a-f]{1,5});", re.IGNORECASE)


@frozen(kw_only=True)
class GigawordReader(df.Reader):
    """A document is the paragraphs of its `<TEXT>`, unwrapped, with a blank line between them.

    Doubled backticks and apostrophes become quotation marks. Only one document is in memory at a time.
    """

    self_contained: ClassVar = True

    types: tuple[str, ...] = df.option(("story",), "The types to keep: story, multi, advis or other.")

    def read(self, source: df.Source) -> Iterator[df.Document | df.Drop]:
        for number, (attributes, body) in enumerate(_elements(source), 1):
            values = {name.lower(): value for name, value in _ATTRIBUTE.findall(attributes)}
            if (kind := values.get("type", "story").lower()) not in self.types:
                yield df.Drop(f"type is {kind}")
                continue
            parts = _TEXT.split(body)
            if len(parts) % 2 == 0:
                raise df.DiscoFrameError("the <DOC> that ends here has a <TEXT> or a </TEXT> without the other.")
            paragraphs = [" ".join(each.split()) for part in parts[1::2] for each in _PARAGRAPH.split(part)]
            text = "\n\n".join(filter(None, paragraphs)).replace("``", '"').replace("''", '"')
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0].lower()), text)
            yield df.Document(values.get("id") or f"{source.id}:{number}", text)


def _elements(source: df.Source) -> Iterator[tuple[str, str]]:
    """The attributes and the content of each `<DOC>`."""
    attributes, opened, size = "", 0, 0
    lines: list[str] = []
    for line in source.lines():
        parts = _END.split(line) if "</" in line else (line,)
        for number, part in enumerate(parts, 1):
            if "<" in part and (start := _START.match(part)):
                if opened:
                    raise df.DiscoFrameError(f"a <DOC> starts here, but that of line {opened} has no </DOC>.")
                attributes, opened, size, lines, part = start[1] or "", source.line, 0, [], part[start.end() :]
            if opened:
                lines.append(part)
                size += len(part) + 1
            elif part.strip() or number < len(parts):
                raise df.DiscoFrameError(f'"{line.strip()[:40]}" stands outside any <DOC>.')
            if number < len(parts):
                yield attributes, "\n".join(lines)
                opened = 0
        if opened and size > df.limits.LINE_BYTES:
            break
    if opened:
        source.line = opened
        limit = df.limits.LINE_BYTES // 10**6
        raise df.DiscoFrameError(f"this <DOC> has no </DOC> within {limit} MB. The file may have been cut short.")
