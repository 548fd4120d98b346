"""The kernel of extended gloss overlap.

Two glosses score the squared length of each phrase that they share, taking the longest first and
using no word twice. That equals the number of words that they share as bags, plus n² - n for each
phrase of n > 1 words. The first part needs no search, and phrases are rare.
"""

import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.compiling import compiled
from discoframe_plugins.wordnet.glosses import BREAK, Glosses

Ints = NDArray[np.int64]

_MASK = (1 << 14) - 1
"""Gives a key's slot in a hash table. The tables fit the processor's cache, and few words have longer glosses."""


@compiled
def context_scores(glosses: Glosses, concepts: Ints, offsets: Ints, sentences: Ints, left: int, right: int) -> Ints:
    """For each candidate, the sum over its word's neighbours of its best relatedness to any of theirs.

    Word `w` has the candidates `concepts[offsets[w]:offsets[w + 1]]`, and lies in sentence `sentences[w]`.
    Its neighbours are the `left` words before it and the `right` words after it, in that sentence.
    The score of a word's only candidate decides nothing, and may be left incomplete.
    """
    scores = np.zeros(len(concepts), np.int64)
    heads = np.full((2, _MASK + 1), -1, np.int32)
    for word in range(len(sentences) - 1):
        own = concepts[offsets[word] : offsets[word + 1]]
        entries = _enter(glosses, own, heads)
        for other in range(word + 1, min(word + max(left, right) + 1, len(sentences))):
            theirs = concepts[offsets[other] : offsets[other + 1]]
            if sentences[other] != sentences[word]:
                break
            if len(own) == len(theirs) == 1:
                continue
            related = np.zeros((len(theirs), len(own)), np.int64)
            for b in range(len(theirs)):
                _relate(glosses, theirs[b], heads, entries, related[b])
                if other - word <= left:
                    scores[offsets[other] + b] += related[b].max()
            for a in range(len(own) if other - word <= right else 0):
                scores[offsets[word] + a] += related[:, a].max()
        for entry in range(len(entries)):
            heads[0, entries[entry, _OCCURRENCE] & _MASK] = heads[1, entries[entry, _BIGRAM] & _MASK] = -1
    return scores


# The columns of an entry: a word's place in the glosses, its candidate, its two keys, and the next entry in each slot.
_AT, _OWNER, _OCCURRENCE, _BIGRAM, _NEXT_OCCURRENCE, _NEXT_BIGRAM = range(6)


@compiled
def _bigram(first: int, second: int) -> int:
    """A hash that fits 31 bits."""
    return (first * 40503 + second) & 0x7FFFFFFF


@compiled
def _enter(glosses: Glosses, concepts: Ints, heads: NDArray[np.int32]) -> NDArray[np.int32]:
    """Chain the words of these concepts' glosses into two hash tables: by occurrence, and by bigram."""
    starts, words, _, occurrences = glosses
    entries = np.empty(((starts[concepts + 1] - starts[concepts]).sum(), 6), np.int32)
    size = 0
    for owner in range(len(concepts)):
        for at in range(starts[concepts[owner]], starts[concepts[owner] + 1]):
            if words[at] != BREAK:
                entries[size, _AT], entries[size, _OWNER] = at, owner
                entries[size, _OCCURRENCE], entries[size, _BIGRAM] = occurrences[at], _bigram(words[at], words[at + 1])
                slot = occurrences[at] & _MASK
                entries[size, _NEXT_OCCURRENCE], heads[0, slot] = heads[0, slot], size
                if words[at + 1] != BREAK:
                    slot = entries[size, _BIGRAM] & _MASK
                    entries[size, _NEXT_BIGRAM], heads[1, slot] = heads[1, slot], size
                size += 1
    return entries[:size]


@compiled
def _relate(glosses: Glosses, concept: int, heads: NDArray[np.int32], entries: NDArray[np.int32], out: Ints) -> None:
    """Add the relatedness of `concept` to each of the entered candidates."""
    starts, words, kinds, occurrences = glosses
    matches = []
    for at in range(starts[concept], starts[concept + 1]):
        if words[at] == BREAK:
            continue
        entry = heads[0, occurrences[at] & _MASK]
        while entry >= 0:
            out[entries[entry, _OWNER]] += entries[entry, _OCCURRENCE] == occurrences[at]
            entry = entries[entry, _NEXT_OCCURRENCE]
        entry = heads[1, _bigram(words[at], words[at + 1]) & _MASK] if words[at + 1] != BREAK else -1
        while entry >= 0:
            there, length = entries[entry, _AT], 0
            while words[at + length] == words[there + length] != BREAK:
                length += 1
            if length > 1:
                matches.append((entries[entry, _OWNER], kinds[there], kinds[at], there, at, length))
            entry = entries[entry, _NEXT_BIGRAM]
    if len(matches) > 1:
        matches.sort()
    first = 0
    for end in range(1, len(matches) + 1):
        if end == len(matches) or matches[end][:3] != matches[first][:3]:
            out[matches[first][0]] += _phrase_bonus(matches, first, end)
            first = end


@compiled
def _phrase_bonus(matches: list[tuple[int, int, int, int, int, int]], first: int, end: int) -> int:
    """The sum of n² - n over the phrases of one pair of glosses. Among equals, the earliest is taken."""
    if end == first + 1:
        return matches[first][5] * (matches[first][5] - 1)
    longest, low, high = 0, matches[first][4], matches[first][4]
    for _, _, _, _, b, length in matches[first:end]:
        longest, low, high = max(longest, length), min(low, b), max(high, b)
    origin = matches[first][3]
    used_a = np.zeros(matches[end - 1][3] - origin + longest, np.bool_)
    used_b = np.zeros(high - low + longest, np.bool_)
    bonus = 0
    for n in range(longest, 1, -1):
        for match in range(first, end):
            a, b = matches[match][3] - origin, matches[match][4] - low
            # No phrase taken so far is shorter than this one, so any that it meets covers one of its ends.
            if matches[match][5] >= n and not (used_a[a] or used_a[a + n - 1] or used_b[b] or used_b[b + n - 1]):
                used_a[a : a + n] = used_b[b : b + n] = True
                bonus += n * (n - 1)
    return bonus
