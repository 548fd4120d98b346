"""The settings, and what every source of training documents needs."""

import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import discoframe as df

HERE = Path(__file__).parent
CONFIG: dict[str, Any] = tomllib.loads((HERE / "config.toml").read_text("utf-8"))

CAUSAL_WORDS = re.compile(
    r"\b(caus(?:e[sd]?|ing)|because|due to|owing to|thanks to|on account of|result(?:s|ed|ing)?|(?:lead\w*|led) to"
    r"|trigger\w*|spark\w*|prompt(?:s|ed|ing)|induc\w+|provok\w+|forc(?:ed|ing)|blam\w+|attribut(?:ed|able)|reasons?|why"
    r"|consequences?|stem\w* from|ar[io]s\w+ from|driven by|contribut\w+ to|responsible for|g\w+ rise to|br\w+ about"
    r"|in the wake of|in response to|leaving|allow\w*|enabl\w+|prevent\w*|mak(?:es|ing) (?:it|them)|as such"
    r"|(?:this|which) me(?:ans|ant))\b",
    re.IGNORECASE,
)
"""Words that often state a cause. They choose the text to learn from, and are no part of a parser."""
CONNECTIVES = re.compile(
    r"\b(and|but|or|so|if|when|while|as|since|after|before|until|unless|once|then|also|however|al?though|though|yet|still"
    r"|thus|therefore|hence|instead|rather|later|by \w+ing|for example|in addition|in fact|moreover|furthermore|finally"
    r"|meanwhile|whereas|despite|without|otherwise|nevertheless|indeed|in order|too)\b",
    re.IGNORECASE,
)


def data(path: str) -> Path:
    if not (folder := os.environ.get("DISCOFRAME_DATA")):
        raise SystemExit("Set DISCOFRAME_DATA to the folder of corpora. training/README.md says what it must hold.")
    return Path(folder) / path


def with_sentences(documents: Iterable[df.Document]) -> list[df.Document]:
    """Split as `analyze` will split its texts, mistakes and all."""
    documents = list(documents)
    split = df.annotate(
        [df.Document(d.id, d.text) for d in documents], annotators=["prose"], layers=["sentence"], jobs=1
    )
    return [d.replace(layers={"sentence": s.bounds}) for d, s in zip(documents, split, strict=True)]
