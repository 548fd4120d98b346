"""An input file as readers see it: plain or compressed, and decoded."""

import sys
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from lzma import LZMAError
from pathlib import Path
from typing import Any, BinaryIO

from attrs import define, field

from discoframe.data.errors import DiscoFrameError

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_BLOCK = 32 << 20


@define
class Source:
    """A file, or standard input when `path` is None.

    Text may be UTF-8, UTF-16 with a byte-order mark, or Windows-1252.
    """

    path: Path | None
    id: str = "stdin"
    """The path below the folder that the user named, without suffixes: a default document id."""
    line: int = 0
    """The line being read, for messages. `lines()` keeps it; a reader may also set it."""
    _piped: bytes | None = field(default=None, init=False, repr=False)

    @property
    def name(self) -> str:
        return str(self.path) if self.path else "standard input"

    @property
    def suffix(self) -> str:
        """The suffix in lower case, looking past that of any compression."""
        return plain_name(self.path).suffix.lower() if self.path else ""

    @property
    def place(self) -> str:
        return f"{self.name}, line {self.line}" if self.line else self.name

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The decompressed bytes."""
        from xopen import xopen

        if self.path is None and self._piped is None:
            self._piped = sys.stdin.buffer.read()
        try:
            with xopen(self.path or BytesIO(self._piped or b""), "rb", threads=0) as file:
                yield file
        except (OSError, EOFError, LZMAError, zlib.error) as error:
            raise DiscoFrameError(f"cannot be read: {getattr(error, 'strerror', None) or error}.") from None

    def text(self) -> str:
        """The whole text, with its line ends as they are."""
        return "".join(self._blocks())

    def lines(self) -> Iterator[str]:
        """Each line without its line end."""
        self.line = 0
        for block in self._blocks():
            if "\r" in block:
                block = block.replace("\r\n", "\n") if "\n" in block else block.replace("\r", "\n")
            lines = block.split("\n")
            if not lines[-1]:
                lines.pop()
            for self.line, line in enumerate(lines, self.line + 1):  # noqa: B020
                yield line

    def toml(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text())
        except tomllib.TOMLDecodeError as error:
            raise DiscoFrameError(f"not valid TOML: {error}.") from None

    def _blocks(self) -> Iterator[str]:
        from bs4.dammit import UnicodeDammit

        with self.open() as file:
            while data := file.read(_BLOCK) + file.readline(_BLOCK):
                text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
                if text is None or "\0" in text:
                    raise DiscoFrameError("holds NUL bytes, so it is not a text file. Save it as UTF-8 text.")
                yield text


def plain_name(path: Path) -> Path:
    """The path without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path
