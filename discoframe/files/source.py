"""An input file as readers see it: plain or compressed, and decoded."""

import re
import shutil
import sys
import tempfile
import tomllib
import weakref
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BytesIO
from itertools import starmap
from pathlib import Path
from typing import Any, AnyStr, BinaryIO

from attrs import define, field

from discoframe.errors import DiscoFrameError
from discoframe.limits import LINE_BYTES, TEXT_BYTES

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_BLOCK = 1_000_000
_OPENING = 4096
_WIDE = (BOM_UTF16_LE, BOM_UTF16_BE)
_TOO_LARGE = f"holds more than {TEXT_BYTES // 10**6} MB, the limit for a file that is read whole. Split it."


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
    shown: str | None = None
    """What messages call it, if not its path."""
    _copy: Path | None = field(default=None, init=False, repr=False)

    @property
    def name(self) -> str:
        return self.shown or (str(self.path) if self.path else "standard input")

    @property
    def suffix(self) -> str:
        """The suffix in lower case, looking past that of any compression."""
        return plain_name(self.path).suffix.lower() if self.path else ""

    @property
    def piped(self) -> bool:
        return self.path is None or self.path.is_fifo()

    @property
    def place(self) -> str:
        return f"{self.name}, line {self.line}" if self.line else self.name

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The decompressed bytes. Even a pipe may be opened more than once."""
        from xopen import xopen

        try:
            with xopen(self._stored(), "rb", threads=0) as file:
                yield file
        except Exception as error:
            # Each decompressor has an error class of its own, and which are installed varies.
            if isinstance(error, OSError | EOFError) or re.search("zlib|igzip|lzma|zstd", type(error).__module__):
                raise DiscoFrameError(f"cannot be read: {getattr(error, 'strerror', None) or error}.") from None
            raise

    def opening(self) -> str:
        """The start of the file, good enough to tell its format by."""
        with self.open() as file:
            start = file.read(_OPENING)
        return start.decode("utf-16" if start.startswith(_WIDE) else "utf-8-sig", "replace").lstrip()

    def data(self) -> bytes:
        """All the decompressed bytes."""
        with self.open() as file:
            return _whole(file)

    def text(self, longest: int = LINE_BYTES) -> str:
        """The whole text, with its line ends as they are. `longest` is as in `lines`."""
        blocks, size = [], 0
        for block in self.blocks(longest):
            blocks.append(block)
            if (size := size + len(block)) > TEXT_BYTES:
                raise DiscoFrameError(_TOO_LARGE)
        return "".join(blocks)

    def lines(self, longest: int = LINE_BYTES) -> Iterator[str]:
        """Each line without its line end. One of more than `longest` bytes, a million at least, is refused."""
        return self._numbered(self.blocks(longest), "\r", "\n")

    def byte_lines(self, longest: int = LINE_BYTES) -> Iterator[bytes]:
        """The same lines, not decoded, for a parser that checks UTF-8 itself. They may be in another encoding."""
        return self._numbered(self.byte_blocks(longest), b"\r", b"\n")

    def byte_blocks(self, longest: int = LINE_BYTES) -> Iterator[bytes]:
        """Those lines in runs of about a megabyte, with their line ends as they are."""
        return (data for data, _ in self._bounded_blocks(longest))

    def blocks(self, longest: int = LINE_BYTES) -> Iterator[str]:
        """The text in runs of whole lines, of about a megabyte, with their line ends as they are."""
        return starmap(self._decoded, self._bounded_blocks(longest))

    def toml(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text().replace("\r\n", "\n").replace("\r", "\n"))
        except tomllib.TOMLDecodeError as error:
            raise DiscoFrameError(f"not valid TOML: {error}.") from None
        except RecursionError:
            raise DiscoFrameError("not valid TOML: its brackets are nested too deeply.") from None

    def _stored(self) -> Path:
        """The file itself, or a copy of what can be read only once."""
        if self.path and not self.piped:
            return self.path
        if self._copy is None:
            with (
                self.path.open("rb") if self.path else nullcontext(sys.stdin.buffer) as pipe,
                tempfile.NamedTemporaryFile(prefix="discoframe-", delete=False) as copy,
            ):
                self._copy = Path(copy.name)
                weakref.finalize(self, self._copy.unlink, missing_ok=True)
                shutil.copyfileobj(pipe, copy)
        return self._copy

    def _numbered(self, blocks: Iterator[AnyStr], cr: AnyStr, lf: AnyStr) -> Iterator[AnyStr]:
        self.line = 0
        for block in blocks:
            if cr in block:
                # Python's csv module ends rows with \r\r\n on Windows, unless it is told not to.
                block = block.replace(cr + cr + lf, lf).replace(cr + lf, lf).replace(cr, lf)
            lines = block.split(lf)
            if not lines[-1]:
                lines.pop()
            for self.line, line in enumerate(lines, self.line + 1):  # noqa: B020
                yield line

    def _bounded_blocks(self, longest: int) -> Iterator[tuple[bytes, int]]:
        """Runs of whole lines, each with its place in the file."""
        start = 0
        for data, last in self._raw_blocks(longest):
            if len(data) - last - data.endswith(b"\n") > longest and b"\0" not in data:
                self.line = self._line_at(start + last)
                raise DiscoFrameError(
                    f"the line is longer than {longest / 1e6:g} MB, which is the limit. Break it into shorter ones."
                )
            yield data, start
            start += len(data)

    def _raw_blocks(self, longest: int) -> Iterator[tuple[bytes, int]]:
        """Runs of whole lines, each with the place at which its last line starts. An over-long line is cut short."""
        with self.open() as file:
            data = file.read(_BLOCK)
            if data.startswith(_WIDE):
                # The bytes of UTF-16 cannot be cut at a line feed.
                file = BytesIO((data + _whole(file)).decode("utf-16", "replace").encode())
                data = file.read(_BLOCK)
            while data:
                yield data + file.readline(longest + 1), data.rfind(b"\n") + 1
                data = file.read(_BLOCK)

    def _decoded(self, data: bytes, start: int) -> str:
        try:
            text, narrow = data.decode().removeprefix("\ufeff"), False
        except UnicodeDecodeError as error:
            from bs4.dammit import UnicodeDammit  # It takes longer to import than a small file takes to mine.

            first_invalid = error.start
            decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
            text, narrow = decoded.unicode_markup or "", not str(decoded.original_encoding).startswith("utf")
        if "\0" in text or (narrow and any(byte in data for byte in range(1, 8))):
            self.line = self._line_at(start + max(data.find(b"\0"), 0))
            raise DiscoFrameError("holds NUL or control bytes, so it is not a text file. Save it as UTF-8 text.")
        if narrow:
            # Read as Windows-1252, UTF-8 with one stray byte would have every other accent garbled.
            valid = data.decode("utf-8", "ignore")
            if len(valid) - len(valid.encode("ascii", "ignore")) >= len(data) - len(valid.encode()):
                self.line = self._line_at(start + first_invalid)
                raise DiscoFrameError("the file is UTF-8, but this line is not. Mend it, or save the file as UTF-8.")
        return text

    def _line_at(self, offset: int) -> int:
        """Lines are counted only for a message, since counting them all the time would slow reading."""
        line = 1
        for data, _ in self._raw_blocks(LINE_BYTES):
            line += data.count(b"\n", 0, offset)
            if (offset := offset - len(data)) <= 0:
                break
        return line


def _whole(file: BinaryIO) -> bytes:
    data = BytesIO()
    while block := file.read(_BLOCK):
        data.write(block)
        if data.tell() > TEXT_BYTES:
            raise DiscoFrameError(_TOO_LARGE)
    return data.getvalue()


def plain_name(path: Path) -> Path:
    """The path without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path
