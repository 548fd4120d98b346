"""Lemmas from WordNet's word lists. NLTK's reader takes seconds to start, since it indexes every sense."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from discoframe_plugins.nltk_packages import WORDNET, read

_AMBIGUOUS = ("es", "lled", "lling")
"""Endings that often leave both a common word and a rare one: `lens` and `lense`, `install` and `instal`."""


class Lemmatiser:
    """Only a word whose tag says that it is inflected is reduced, so the noun `saw` and the verb `found` survive."""

    def __init__(self) -> None:
        rules = tomllib.loads(files(__package__).joinpath("lemmas.toml").read_text("utf-8"))
        self._irregular: dict[str, dict[str, str]] = rules["irregular"]
        self._classes = {
            tag: word_class
            for name, rule in rules["classes"].items()
            for word_class in [_WordClass(name, rule["endings"])]
            for tag in rule["tags"]
        }
        self.lemma = lru_cache(1 << 18)(self._lemma)

    def _lemma(self, word: str, tag: str | None) -> str:
        if tag in ("NNP", "NNPS", "PROPN"):
            return word
        word, tag = word.lower().replace("’", "'"), tag or ""
        if lemma := self._irregular.get(tag[:2], {}).get(word):
            return lemma
        return self._classes[tag].base(word) if tag in self._classes else word


class _WordClass:
    def __init__(self, name: str, endings: list[tuple[str, str]]) -> None:
        self._endings = endings
        self._entries: dict[str, str] = dict(
            re.findall(r"\n([^ _\n]+) \w (.+)", read(WORDNET, f"index.{name}").decode())
        )
        lines = read(WORDNET, f"{name}.exc").decode().splitlines()
        self._exceptions = {word: bases for word, *bases in map(str.split, lines)}

    def base(self, word: str) -> str:
        regular = [word.removesuffix(old) + new for old, new in self._endings if word.endswith(old)]
        listed = self._exceptions.get(word, [])
        if word.endswith(_AMBIGUOUS) and not word.endswith("ves"):
            return max(self._known([*listed, *regular]), key=self._commonness, default=word)
        return next(iter(self._known(listed or regular)), word)

    def _known(self, forms: list[str]) -> list[str]:
        return [form for form in forms if form in self._entries and len(form) > 1]

    def _commonness(self, lemma: str) -> tuple[int, int, bool]:
        """How many of its senses were seen in WordNet's corpus, and how many it has. `pixie` beats `pixy` in a tie."""
        fields = self._entries[lemma].split()
        senses = int(fields[0])
        return int(fields[-senses - 1]), senses, lemma.endswith(("ie", "ll"))


@cache
def load_lemmatiser() -> Lemmatiser:
    return Lemmatiser()
