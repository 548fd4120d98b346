"""NLTK's data packages, through its own downloader."""

import os
from pathlib import Path
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.nltk_packages import TAGGER, WORDNET, Package, find


@frozen(kw_only=True)
class _NltkPackage(df.Resource):
    package: ClassVar[Package]

    index: str | None = df.option(None, "The address of another index of NLTK's data.")

    def location(self) -> Path | None:
        try:
            [pointer] = find(self.package)
        except df.DiscoFrameError:
            return None
        return Path(pointer.zipfile.filename if hasattr(pointer, "zipfile") else pointer.path)

    def fetch(self) -> Path:
        if not self.location():
            self._download()
        if not (location := self.location()):
            raise self._failure("it arrived, but NLTK does not read it. Its folder must be writable by you alone")
        return location

    def _download(self) -> None:
        from nltk.downloader import Downloader, ErrorMessage

        # Left to itself, NLTK passes over a folder in NLTK_DATA that does not exist yet.
        folder = os.environ.get("NLTK_DATA", "").split(os.pathsep)[0] or None
        try:
            messages = list(Downloader(self.index).incr_download(Path(self.package.path).name, folder))
        except (OSError, ValueError) as error:
            raise self._failure(str(error)) from error
        for message in messages:
            if isinstance(message, ErrorMessage):
                raise self._failure(" ".join(str(message.message).split()))

    def _failure(self, why: str) -> df.DiscoFrameError:
        return df.DiscoFrameError(
            f"cannot fetch {self.package.name}: {why.rstrip('.')}. "
            f"Fetch again, or copy {self.package.path} into a folder that NLTK_DATA names."
        )


@frozen(kw_only=True)
class WordNet(_NltkPackage):
    """It goes into the first folder of NLTK_DATA, or else where NLTK keeps its data."""

    package: ClassVar = WORDNET


@frozen(kw_only=True)
class Tagger(_NltkPackage):
    """The averaged perceptron. It goes into the first folder of NLTK_DATA, or else where NLTK keeps its data."""

    package: ClassVar = TAGGER
