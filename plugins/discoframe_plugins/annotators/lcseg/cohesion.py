"""Lexical chains, the cohesion that they give each gap between sentences, and the depth of its valleys."""

import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.annotators.lcseg.terms import NO_TERM
from discoframe_plugins.compiling import compiled


@compiled
def chains(terms: NDArray[np.int64], ends: NDArray[np.int64], hiatus: int) -> NDArray[np.int64]:
    """A row for each chain that links two or more sentences: the first, the last, and its number of words."""
    found = np.empty((len(terms), 3), np.int64)
    # Terms are hashes already, so a bare table of each one's latest chain is several times as fast as a dict.
    slots = 2 * len(terms) + 1
    owner, latest = np.full(slots, NO_TERM), np.full(slots, -1)
    count = start = 0
    for sentence, end in enumerate(ends):
        for term in terms[start:end]:
            if term == NO_TERM:
                continue
            slot = term % slots
            while owner[slot] != term and owner[slot] != NO_TERM:
                slot = (slot + 1) % slots
            owner[slot], chain = term, latest[slot]
            if chain < 0 or sentence - found[chain, 1] > hiatus:
                chain = latest[slot] = count
                found[chain, 0], found[chain, 2] = sentence, 0
                count += 1
            found[chain, 1] = sentence
            found[chain, 2] += 1
        start = end
    return found[:count][found[:count, 0] < found[:count, 1]]


@compiled
def cohesion(chains: NDArray[np.int64], size: int, window: int) -> NDArray[np.float64]:
    """For the gap after each sentence but the last, the cosine of the chain weights in the windows on its two sides."""
    before, after, both = np.zeros(size - 1), np.zeros(size - 1), np.zeros(size - 1)
    for first, last, frequency in chains:
        square = (frequency * np.log(size / (last - first + 1))) ** 2
        before[first : last + window] += square
        after[max(first - window, 0) : last] += square
        both[first:last] += square
    return both / np.maximum(np.sqrt(before * after), 1e-300)


@compiled
def depths(cohesion: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far each local minimum lies below the peaks on its two sides, on average. Other gaps get 0."""
    depth = np.zeros(len(cohesion))
    end = len(cohesion) - 1
    for gap in range(1, end):
        if cohesion[gap - 1] > cohesion[gap] <= cohesion[gap + 1]:
            left = right = gap
            while left > 0 and cohesion[left - 1] >= cohesion[left]:
                left -= 1
            while right < end and cohesion[right + 1] == cohesion[gap]:
                right += 1
            floor = right
            while right < end and cohesion[right + 1] >= cohesion[right]:
                right += 1
            if right > floor:
                depth[(gap + floor) // 2] = (cohesion[left] + cohesion[right]) / 2 - cohesion[gap]
    return depth
