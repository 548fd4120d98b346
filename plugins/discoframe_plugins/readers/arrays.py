"""Between Arrow's arrays and NumPy's, through their buffers.

Arrow's own conversions import pandas, as does a Python value given to one of its functions. That takes longer than
reading a large file.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Array: TypeAlias = Any
Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]


def from_integers(values: NDArray[np.integer], present: Mask | None = None) -> Array:
    validity = None if present is None else _bits(present)
    return pa.Array.from_buffers(pa.int64(), len(values), [validity, pa.py_buffer(values.astype(np.int64))])


def from_mask(mask: Mask) -> Array:
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, _bits(mask)])


def from_bytes(data: bytes, offsets: NDArray[np.integer]) -> Array:
    """The texts from each offset to the next."""
    bounds = pa.py_buffer(offsets.astype(np.int32) if len(offsets) else bytes(4))
    return pa.Array.from_buffers(pa.string(), max(len(offsets) - 1, 0), [None, bounds, pa.py_buffer(data)])


def from_texts(texts: Sequence[str]) -> Array:
    encoded = list(map(str.encode, texts))
    return from_bytes(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))


def is_utf8(data: bytes) -> bool:
    try:
        from_bytes(data, np.array([0, len(data)])).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def lists(items: Array, sizes: NDArray[np.integer]) -> Array:
    """So many of the items in each list."""
    offsets = pa.py_buffer(np.concatenate(([0], sizes)).cumsum(dtype=np.int32))
    return pa.Array.from_buffers(pa.list_(items.type), len(sizes), [None, offsets], children=[items])


def to_mask(truths: Array) -> Mask:
    """None of them is null."""
    bits = np.unpackbits(np.frombuffer(truths.buffers()[1], np.uint8), bitorder="little")
    return bits[truths.offset : truths.offset + len(truths)] > 0


def to_bytes(texts: Array) -> tuple[NDArray[np.uint8], Integers]:
    """The UTF-8 of the texts, end to end; and where each starts in it, and the last ends."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset).astype(np.int64)
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def among(texts: Array, wanted: Sequence[str]) -> Mask:
    """Which texts are one of a few. Only those with a fitting first byte are looked at."""
    found = starting_with(texts, b"".join(text.encode()[:1] for text in wanted))
    if len(rows := np.flatnonzero(found)):
        found[rows] = to_mask(pc.is_in(texts.take(from_integers(rows)), from_texts(wanted)))
    return found


def starting_with(texts: Array, firsts: bytes) -> Mask:
    """Which texts are empty, or start with one of these bytes."""
    (data, starts), table = to_bytes(texts), np.zeros(256, bool)
    table[list(firsts)] = True
    empty: Mask = starts[1:] == starts[:-1]
    return empty | table.take(data.take(starts[:-1], mode="clip")) if len(data) else empty


def without_empty(texts: Array) -> Array:
    """With null for each empty text."""
    return only(texts, np.diff(to_bytes(texts)[1]) > 0)


def only(array: Array, kept: Mask) -> Array:
    """With null for each of the other values."""
    return array if kept.all() else array.take(from_integers(np.arange(len(array)), kept))


def mapped(texts: Array, function: Callable[[str], str]) -> Array:
    """The function is called once for each distinct text."""
    coded = texts.dictionary_encode()
    distinct = coded.dictionary.to_pylist()
    changed = list(map(function, distinct))
    return texts if changed == distinct else from_texts(changed).take(coded.indices)


def _bits(mask: Mask) -> Any:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))
