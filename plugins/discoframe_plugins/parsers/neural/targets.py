"""What the network should give for a window, from annotations or from another network."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.parsers.neural.inventory import (
    CONNECTIVE,
    CUE,
    GROUPS,
    UNIT,
    Inventory,
    host_is_left,
    is_relation,
    sense_of,
    type_of,
)
from discoframe_plugins.parsers.neural.words import Words, split_words, training_windows

UNKNOWN = -1.0
_STOPS = frozenset(".,;:!?")
Floats = NDArray[np.floating]


@frozen(eq=False)
class Reading:
    """Probabilities for one window of T words, in which K relations open. A network gives and learns them."""

    words: Words
    opens: Floats
    """T × 4: whether the word opens a relation of each group, and a unit. As a target it may be `UNKNOWN`."""
    openings: NDArray[np.int64]
    """K × 2: a word and a group."""
    pointers: Floats
    """K × 5 × T: the edges of the two spans, and the words of the cue."""
    senses: Floats
    """K × the number of senses."""
    phrasal: Floats
    """K: whether a relation of the group `WORDING` is phrasal."""
    vectors: Floats | None = None
    """T × the network's width. A student learns more from each word if it must give its teacher's vector too."""


class Link(NamedTuple):
    """A relation, by the positions of its words."""

    host: list[int]
    other: list[int]
    cue: list[int]
    sense: int
    phrasal: bool


class AnnotatedText:
    """A document's annotations, ready to be cut into windows."""

    def __init__(self, document: df.Document, inventory: Inventory) -> None:
        self.words = words = split_words(document)
        self._senses = len(inventory.senses)
        self._opens = np.full((len(words), UNIT + 1), UNKNOWN, np.float32)
        unmarked = GROUPS if document.relations is None else set(inventory.types) - set(document.annotated or GROUPS)
        self.marked_groups = sorted(set(GROUPS.values()) - {GROUPS[type] for type in unmarked})
        """Those in which a word that opens no annotated relation opens none."""
        self._opens[:, self.marked_groups] = 0
        if document.units is not None:
            self._opens[:, UNIT] = 0
            self._opens[[inside[0] for unit in document.units if (inside := words.inside([unit]))], UNIT] = 1
        self.connectives: list[list[int]] = []
        """The words of those that come without their relations."""
        if document.relations is None and document.connectives is not None:
            self._opens[:, CONNECTIVE] = 0
            self.connectives = [inside for each in document.connectives if (inside := words.inside([each]))]
        self.links: dict[tuple[int, int], list[Link]] = defaultdict(list)
        for relation in filter(is_relation, document.relations or ()):
            type, ranges = type_of(relation), relation.ranges
            cue = words.inside(ranges.cue)
            other, host = ([at for at in words.inside(span) if at not in cue] for span in (ranges.left, ranges.right))
            if host_is_left(relation):
                host, other = other, host
            if host and other:
                for span in (host, other):
                    # Corpora differ on whether a span takes the mark that ends it. Here it always does.
                    following = span[-1] + 1
                    if (
                        following < len(words)
                        and words.forms[following] in _STOPS
                        and following not in host + other + cue
                    ):
                        span.append(following)
                sense = inventory.senses.index(sense_of(relation))
                self.links[(cue or host)[0], GROUPS[type]].append(Link(host, other, cue, sense, type == "phrasal"))

    def targets(self, random: np.random.Generator) -> Iterator[Reading]:
        return map(self._target, training_windows(self.words, random))

    def _target(self, window: slice) -> Reading:
        """A span is cut at the window's edges. A relation with a span wholly outside is not there to be found."""
        start, size = window.start, window.stop - window.start
        found = {}
        for (word, group), links in self.links.items():
            if start <= word < window.stop and (inside := [link for link in links if _touches(link, window)]):
                found[word - start, group] = inside
        bare = {(cue[0] - start, CONNECTIVE): cue for cue in self.connectives if start <= cue[0] < window.stop}
        found |= {opening: [] for opening in bare}
        opens = self._opens[window].copy()
        pointers = np.zeros((len(found), CUE + 1, size), np.float32)
        senses = np.zeros((len(found), self._senses), np.float32)
        phrasal = np.zeros(len(found), np.float32)
        for row, (opening, links) in enumerate(found.items()):
            opens[opening] = 1
            for link in links:
                edges = np.array([link.host[0], link.host[-1], link.other[0], link.other[-1]]) - start
                pointers[row, range(CUE), edges.clip(0, size - 1)] += 1 / len(links)
                senses[row, link.sense] += 1 / len(links)
            cue = links[0].cue if links else bare[opening]
            pointers[row, CUE, [at - start for at in cue if at < window.stop]] = 1
            phrasal[row] = bool(links) and links[0].phrasal
        openings = np.array(list(found), np.int64).reshape(-1, 2)
        return Reading(self.words[window], opens, openings, pointers, senses, phrasal)


def _touches(link: Link, window: slice) -> bool:
    return all(span[-1] >= window.start and span[0] < window.stop for span in (link.host, link.other))
