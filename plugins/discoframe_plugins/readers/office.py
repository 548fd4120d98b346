"""What Excel's and Word's files have in common: a zip archive of XML."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from zipfile import ZipFile

import discoframe as df


def unpacked_size(file: BytesIO, suffixes: tuple[str, ...] = ("",)) -> int:
    """The bytes of the members with these suffixes. Python reads no more of a member than the archive states."""
    return sum(member.file_size for member in ZipFile(file).infolist() if member.filename.endswith(suffixes))


@contextmanager
def refusing_damage(kind: str, remedy: str) -> Iterator[None]:
    """The libraries have no error class of their own: damage comes out as whatever their parsers raise."""
    try:
        yield
    except (df.DiscoFrameError, MemoryError):
        raise
    except Exception as error:
        cause = error.__cause__ or error
        # defusedxml, lxml and expat each say so in their own way.
        entities = type(cause).__name__ == "EntitiesForbidden" or "amplification factor" in str(cause)
        what = "it declares XML entities" if entities else str(cause)[:200]
        raise df.DiscoFrameError(f"cannot be read as {kind}: {what.rstrip('.')}. {remedy}") from None
