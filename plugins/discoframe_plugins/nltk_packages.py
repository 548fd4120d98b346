"""Finding the files of NLTK's data packages."""

from functools import cache
from typing import Any, NamedTuple

import discoframe as df


class Package(NamedTuple):
    name: str
    """What `discoframe fetch` calls it."""
    path: str


TAGGER = Package("nltk-tagger", "taggers/averaged_perceptron_tagger_eng/")
WORDNET = Package("wordnet", "corpora/wordnet/")


def find(*packages: Package) -> list[Any]:
    """NLTK's pointer to each package, zipped or not. The error names the commands that get all the absent ones."""
    import nltk

    found, missing = [], []
    for package in packages:
        try:
            found.append(nltk.data.find(package.path))
        except LookupError:
            missing.append(package.name)
    if missing:
        commands = " && ".join(f"discoframe fetch {name}" for name in missing)
        raise df.DiscoFrameError(f"NLTK's data lacks {' and '.join(missing)}. Run: {commands}")
    return found


def read(package: Package, name: str) -> bytes:
    with _folder(package).join(name).open() as file:
        data: bytes = file.read()
    return data


@cache
def _folder(package: Package) -> Any:
    return find(package)[0]
