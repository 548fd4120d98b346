"""`Masking.checked` for a whole table. It is asked about the few rows that it might change or drop."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc
from attrs import evolve

import discoframe as df
from discoframe_plugins.readers import arrays
from discoframe_plugins.readers.columns import FILLER, GAP

_SIDES = ("left", "right")


def screened(
    table: df.RecordTable, checked: Callable[[df.Record], df.Record | df.Drop]
) -> tuple[df.RecordTable, arrays.Mask]:
    """The table with the spans that `checked` gives to the rows that it keeps; and which rows it would drop."""
    doubtful = np.zeros(len(table), bool)
    for side in _SIDES:
        data, starts = arrays.to_bytes(table.columns[side])
        doubtful |= arrays.starting_with(table.columns[side], FILLER.encode())
        doubtful[starts.searchsorted(np.flatnonzero(data == ord(GAP[0])), "right") - 1] = True
    if not len(rows := np.flatnonzero(doubtful)):
        return table, doubtful
    spans = [table.columns[side].take(arrays.from_integers(rows)).to_pylist() for side in _SIDES]
    items: list[Any] = list(map(checked, map(df.Record, *spans)))
    kept = doubtful.copy()
    kept[rows] = [isinstance(item, df.Record) for item in items]
    columns = dict(table.columns)
    for side in _SIDES:
        texts = arrays.from_texts([getattr(item, side) for item in items if isinstance(item, df.Record)])
        columns[side] = pc.replace_with_mask(columns[side], arrays.from_mask(kept), texts)
    return evolve(table, columns=columns), doubtful & ~kept
