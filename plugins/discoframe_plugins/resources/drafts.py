"""Where downloads wait until they are known to be whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def drafts(destination: Path) -> Iterator[Path]:
    """A hidden, temporary folder from which files can be renamed into `destination`."""
    destination.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=destination, prefix=".fetching-") as folder:
        yield Path(folder)
