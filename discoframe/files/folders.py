"""Writing a folder of output. Only files that DiscoFrame wrote are ever replaced, and the user's are never moved."""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from attrs import frozen

from discoframe.errors import DiscoFrameError
from discoframe.files.atomic import check_writable, nearest_folder, reporting_a_full_disk
from discoframe.files.drafts import draft_path, is_draft, remove, remove_abandoned

_INCOMING = ".discoframe-incoming"
"""Complete new output that is being moved into place. If a process is killed meanwhile, the next writer finishes."""


@frozen
class OutputFolder:
    """A kind of folder, such as a model or a run."""

    noun: str
    own_files: Callable[[Path], Collection[str]]
    """The files that DiscoFrame wrote in a folder, by their paths below it. A folder of another kind has none."""

    def check(self, path: Path, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Refuse, before any work, a folder in which these files could not be written, or would replace an input."""
        with _one_writer(path):
            replaced = {(path / name).resolve() for name in self._replaceable(path, names)}
        if lost := next((each for each in inputs if each.resolve() in replaced), None):
            raise DiscoFrameError(f"{lost} is an input, and writing {path} would replace it. Choose another folder.")

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Yield an empty folder. On success, its files take the place of the earlier output in `path`."""
        self.check(path, ())
        beside = nearest_folder(path)
        remove_abandoned(beside)
        draft = draft_path(beside, "output")
        try:
            with reporting_a_full_disk(path):
                draft.mkdir()
                yield draft
            with _one_writer(path):
                names = _files_in(draft)
                outdated = set(self._replaceable(path, names)).difference(names)
                path.mkdir(parents=True, exist_ok=True)
                draft.rename(path / _INCOMING)
                _move_in(path)
                for name in outdated:
                    (path / name).unlink(missing_ok=True)
                    for folder in Path(name).parents[:-1]:
                        with suppress(OSError):
                            (path / folder).rmdir()
        finally:
            remove(draft)

    def _replaceable(self, path: Path, names: Iterable[str]) -> Collection[str]:
        """The earlier output's files, once it is certain that `names` can be written and that nothing else is lost."""
        own = self.own_files(path) if path.is_dir() else ()
        if path.exists() and not own and not (path.is_dir() and all(map(_is_no_content, path.iterdir()))):
            raise DiscoFrameError(f"{path} exists and is not {self.noun}, so it was left alone. Choose another folder.")
        for name in sorted(set(names).difference(own)):
            if os.path.lexists(path / name):
                raise DiscoFrameError(
                    f"{path / name} is not as DiscoFrame wrote it, so {path} was left alone. "
                    "Move that file, or choose another folder."
                )
        files = [path / name for name in (*own, *names)]
        folders = [nearest_folder(path), *(nearest_folder(file.parent) for file in files)]
        check_writable(path, *folders, *filter(Path.exists, files))
        return own


@contextmanager
def _one_writer(path: Path) -> Iterator[None]:
    """Hold the lock that all of a user's processes share while they look at an output folder or move files into one."""
    from filelock import FileLock

    user = os.getuid() if hasattr(os, "getuid") else 0  # On Windows, each user has a temporary folder of their own.
    with FileLock(Path(tempfile.gettempdir(), f"discoframe-{user}.lock")):
        if (path / _INCOMING).is_dir():
            _move_in(path)
        yield


def _is_no_content(path: Path) -> bool:
    return is_draft(path) or path.name in (".gitkeep", ".gitignore", ".keep", ".DS_Store")


def _move_in(path: Path) -> None:
    for name in _files_in(path / _INCOMING):
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path / _INCOMING / name, path / name)
    remove(path / _INCOMING)


def _files_in(folder: Path) -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
