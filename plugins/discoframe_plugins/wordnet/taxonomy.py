"""WordNet's senses, written as in `broker#n#1`, and the hierarchy of their concepts."""

from functools import cache

import numpy as np

from discoframe_plugins.wordnet import database, store

_HYPERNYMS = ("@", "@i")
_POS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r", "NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v"}
_POS |= {"ADJ": "a", "ADV": "r"}


def word_class(tag: str | None) -> str | None:
    """WordNet's letter for a Penn or a universal tag, or None for a class that it lacks."""
    return (_POS.get(tag) or _POS.get(tag[:2])) if tag else None


class Taxonomy:
    """Senses and concepts (synsets) are numbered. A word's senses are neighbours, in WordNet's order.

    The hierarchy is a forest: a concept's parent is its first hypernym, or the class that it is an instance of.
    """

    def __init__(self, arrays: store.Arrays) -> None:
        self.names: list[str] = arrays["names"].tobytes().decode().split("\n")
        self.numbers = dict(zip(self.names, range(len(self.names)), strict=True))
        # By sense.
        self.concepts, self.frequencies, self.polysemy = arrays["concepts"], arrays["frequencies"], arrays["polysemy"]
        # By concept. A root's parent is -1.
        self.parents, self.depths = arrays["parents"], arrays["depths"]
        self._concepts: list[int] = self.concepts.tolist()
        self.concept_names = [self.names[sense] for sense in arrays["naming"].tolist()]

    def first_sense(self, word: str, lemma: str | None, tag: str | None) -> int | None:
        """The first sense of a token's lemma in its word class; failing that, of its own form."""
        if not (pos := word_class(tag)):
            return None
        found = self.numbers.get(f"{_entry(lemma)}#{pos}#1") if lemma else None
        return self.numbers.get(f"{_entry(word)}#{pos}#1") if found is None else found

    def concept(self, symbol: str) -> int:
        """The concept of a sense, or -1 for any other symbol."""
        sense = self.numbers.get(symbol)
        return -1 if sense is None else self._concepts[sense]

    def chain(self, symbol: str) -> tuple[str, ...]:
        """The names of a sense's concept and of each one above it. Any other symbol has none."""
        names, concept = [], self.concept(symbol)
        while concept >= 0:
            names.append(self.concept_names[concept])
            concept = self.parents[concept]
        return tuple(names)


def check() -> None:
    store.check("senses")


@cache
def taxonomy() -> Taxonomy:
    return Taxonomy(store.stored("senses", _build))


def _entry(word: str) -> str:
    return word.lower().replace(" ", "_").replace("’", "'")


def _build() -> store.Arrays:
    synsets, senses = database.read_synsets(_HYPERNYMS), database.read_senses()
    names = [f"{sense.lemma}#{sense.pos}#{sense.number}" for sense in senses]
    naming = np.zeros(len(synsets), np.int32)
    for number, sense in reversed(list(enumerate(senses))):
        if sense.lemma == synsets[sense.synset].lemma:
            naming[sense.synset] = number
    word = np.cumsum([sense.number == 1 for sense in senses])
    parents, depths = as_forest([synset.pointers[0][1] if synset.pointers else -1 for synset in synsets])
    return {
        "names": np.frombuffer("\n".join(names).encode(), np.uint8),
        "concepts": np.array([sense.synset for sense in senses], np.int32),
        "frequencies": np.array([sense.frequency for sense in senses], np.int32),
        "polysemy": np.bincount(word)[word].astype(np.int32),
        "naming": naming,
        "parents": np.array(parents, np.int32),
        "depths": np.array(depths, np.int32),
    }


def as_forest(parents: list[int]) -> tuple[list[int], list[int]]:
    """The parents with each cycle cut, and each concept's depth.

    WordNet 3.0 as released has a cycle at `restrain`, which only some copies mend.
    """
    depths = []
    for start in range(len(parents)):
        path = [start]
        while (parent := parents[path[-1]]) >= 0 and parent not in path:
            path.append(parent)
        parents[path[-1]] = -1
        depths.append(len(path) - 1)
    return parents, depths
