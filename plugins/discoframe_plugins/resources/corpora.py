"""Open corpora, pinned by commit and checksum."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import msgspec
from attrs import frozen
from platformdirs import user_data_path

import discoframe as df
from discoframe_plugins.resources.drafts import drafts

_CONNECTIONS = 8


class _Folder(msgspec.Struct):
    source: str
    """`owner/repository/commit/folder`."""
    target: str
    files: dict[str, str]
    """The SHA-256 of each file."""
    part: str | None = None
    """None for what comes with every part, such as the licence."""


class _Pins(msgspec.Struct):
    terms: str
    folders: list[_Folder]


class _File(NamedTuple):
    url: str
    path: Path
    sha256: str


@frozen(kw_only=True)
class PinnedCorpus(df.Resource):
    """The files that `pins` lists, in a folder named after it. A file appears only once its checksum is right."""

    pins: ClassVar[Path]

    parts: tuple[str, ...] = df.option((), "Fetch only these parts.")
    into: str | None = df.option(None, "The folder of corpora. By default $DISCOFRAME_DATA, or else the user's own.")
    mirror: str = df.option("https://raw.githubusercontent.com", "A server of OWNER/REPOSITORY/COMMIT/PATH.")

    @property
    def terms(self) -> str:
        return self._pins.terms

    def check(self) -> None:
        known = {folder.part for folder in self._pins.folders if folder.part}
        for part in self.parts:
            if part not in known:
                raise df.DiscoFrameError(f'{self.pins.stem} has no part "{part}". {df.suggest(part, known)}')

    def location(self) -> Path | None:
        """A file that has since been compressed counts as present."""
        return self._root if all(_on_disk(file.path) for file in self._files()) else None

    def fetch(self) -> Path:
        """A file that is there is never replaced: one that differs from its pin may be the user's restored text."""
        if absent := [file for file in self._files() if not _on_disk(file.path)]:
            with drafts(self._root) as folder, ThreadPoolExecutor(_CONNECTIONS) as threads:
                # The first failure cancels the downloads that have not begun.
                list(threads.map(_download, absent, [folder / str(i) for i in range(len(absent))]))
        return self._root

    @cached_property
    def _pins(self) -> _Pins:
        return msgspec.toml.decode(self.pins.read_bytes(), type=_Pins)

    @property
    def _root(self) -> Path:
        corpora = self.into or os.environ.get("DISCOFRAME_DATA") or user_data_path("discoframe")
        return Path(corpora).expanduser().absolute() / self.pins.stem

    def _files(self) -> list[_File]:
        root = self._root
        return [
            _File(f"{self.mirror.rstrip('/')}/{folder.source}/{name}", root / folder.target / name, sha256)
            for folder in self._pins.folders
            if not self.parts or folder.part in (None, *self.parts)
            for name, sha256 in folder.files.items()
        ]


@frozen(kw_only=True)
class Gum(PinnedCorpus):
    """GUM's train and dev documents. The parts are `rels`, `pdtb`, `rsd`, `conllu`, `ptb`, `rs4` and `dis`."""

    pins: ClassVar = Path(__file__).with_name("gum.toml")


@frozen(kw_only=True)
class Disrpt(PinnedCorpus):
    """Train and dev relations of five corpora. A part is a corpus, such as `eng.dep.scidtb`."""

    pins: ClassVar = Path(__file__).with_name("disrpt.toml")


@frozen(kw_only=True)
class Disrpt25(PinnedCorpus):
    """Train and dev of ten corpora, as `.rels`, `.tok` and `.conllu`. A part is a corpus, such as `nld.rst.nldt`."""

    pins: ClassVar = Path(__file__).with_name("disrpt25.toml")


def _on_disk(path: Path) -> bool:
    return path.exists() or path.with_name(f"{path.name}.gz").exists()


def _download(file: _File, draft: Path) -> None:
    import pooch

    # `pooch.retrieve` would log each file, and a killed process would leave its drafts among the corpus's files.
    try:
        pooch.HTTPDownloader()(file.url, draft, None)
    except OSError as error:
        raise df.DiscoFrameError(
            f"cannot fetch {file.url}: {error}. The files that arrived whole are kept, so fetch again to go on."
        ) from error
    if pooch.file_hash(draft, "sha256") != file.sha256:
        raise df.DiscoFrameError(
            f"{file.url} does not have its pinned checksum, and was thrown away. Fetch again, or use another mirror."
        )
    file.path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(file.path)
