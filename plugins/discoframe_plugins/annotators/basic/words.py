"""Interning the space-separated words of many texts without making a string of each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.compiling import compiled

_END = 0xFF
"""Ends a text. UTF-8 never holds this byte."""


def intern_words(texts: Sequence[str]) -> df.Symbols:
    """Each text's runs of characters between ASCII white space."""
    data = np.frombuffer(b"\xff".join([*[text.encode("utf-8", "replace") for text in texts], b""]), np.uint8)
    most = len(data) // 2 + 1
    ids, offsets = np.empty(most, np.int32), np.zeros(len(texts) + 1, np.int64)
    spelt, starts = np.empty(len(data) + 1, np.uint8), np.zeros(most + 1, np.uint32)
    slots = 1 << 19
    while (types := _intern(data, np.zeros(slots, np.uint32), ids, offsets, spelt, starts)) < 0:
        slots *= 4
    return df.Symbols(ids[: offsets[-1]], offsets, spelt[: starts[types]].tobytes().decode().split(" ")[:-1])


@compiled
def _intern(
    data: NDArray[np.uint8],
    table: NDArray[np.uint32],
    ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    spelt: NDArray[np.uint8],
    starts: NDArray[np.uint32],
) -> int:
    """Fill the last four arrays, and return the number of distinct words, or -1 if the hash table is too small.

    Word `w` is spelt from `starts[w]` on, and a space follows it. Indices are unsigned, which spares
    each access a test for negative ones.
    """
    one, mask = np.uint64(1), np.uint64(len(table) - 1)
    at = start = np.uint64(0)
    digest, types, words, texts = np.uint64(0), 0, 0, 0
    for byte in data:
        if byte != _END and (byte > 32 or not (byte == 32 or 9 <= byte <= 13)):
            digest = (digest ^ np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
            at += one
            continue
        size = at - start
        if size:
            slot = (digest >> np.uint64(32)) & mask
            while table[slot]:
                first, i = np.uint64(starts[table[slot] - 1]), np.uint64(0)
                while i < size and spelt[first + i] == data[start + i]:
                    i += one
                if i == size and spelt[first + size] == 32:
                    break
                slot = (slot + one) & mask
            if not table[slot]:
                if 3 * types > 2 * len(table):
                    return -1
                first = np.uint64(starts[types])
                for j in range(size):
                    spelt[first + np.uint64(j)] = data[start + np.uint64(j)]
                spelt[first + size] = 32
                types += 1
                starts[types], table[slot] = first + size + one, types
            ids[words] = table[slot] - 1
            words += 1
        if byte == _END:
            texts += 1
            offsets[texts] = words
        at += one
        start, digest = at, np.uint64(0)
    return types
