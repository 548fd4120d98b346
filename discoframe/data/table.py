"""Many records at once, as the Arrow columns in which they were read."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from discoframe.data.pair import Drop
from discoframe.data.record import EMPTY, FIELDS, Record
from discoframe.data.views import Rows


@frozen(eq=False, repr=False)
class RecordTable:
    """Some rows of a file, for a reader's `read_in_bulk` to yield. Python's objects are made of a column on demand."""

    columns: Mapping[str, Any]
    """For `left`, `right` and any other fields of `Record`: an Arrow array as in `PairSet.to_arrow`, or a list.

    `meta` may be an array of structs.
    """
    lines: Rows | None = None
    """The line on which each row starts, for messages."""
    replaced: Mapping[int, Record | Drop] = field(factory=dict)
    """By their positions, the rows that were read one by one. What the columns hold there is ignored."""

    @classmethod
    def of(cls, batch: Any) -> Self | None:
        """The rows of a `pyarrow.RecordBatch`, if it has the columns that DiscoFrame writes."""
        from discoframe.data import arrow

        columns = arrow.record_columns(batch)
        return cls(columns) if columns else None

    def __len__(self) -> int:
        return len(self.columns["left"])

    def __iter__(self) -> Iterator[Record | Drop]:
        records = map(Record, *map(self._stored, FIELDS))
        return map(self.replaced.get, range(len(self)), records)

    def line(self, row: int) -> int:
        """The line on which a row starts, or 0 if the file has no lines."""
        return 0 if self.lines is None else int(self.lines[row])

    def take(self, rows: Rows) -> Self:
        """The rows at these ascending positions."""
        from discoframe.data import arrow

        if len(rows) == len(self):
            return self
        places = np.flatnonzero(self.are_replaced()[rows])
        return type(self)(
            {name: arrow.taken(values, rows) for name, values in self.columns.items()},
            None if self.lines is None else self.lines[rows],
            {place: self.replaced[row] for place, row in zip(places.tolist(), rows[places].tolist(), strict=True)},
        )

    def items_at(self, rows: Rows) -> dict[int, Record | Drop]:
        """The rows at these ascending positions, as objects."""
        return dict(zip(rows.tolist(), self.take(rows), strict=True)) if len(rows) else {}

    def replacing(self, items: Mapping[int, Record | Drop]) -> Self:
        """The table with these items in place of the rows at their positions."""
        return evolve(self, replaced={**self.replaced, **items})

    def are_replaced(self) -> NDArray[np.bool_]:
        """Internal: a mask of the keys of `replaced`."""
        mask = np.zeros(len(self), bool)
        mask[list(self.replaced)] = True
        return mask

    def column(self, name: str) -> list[Any]:
        """Internal: one field of every row. No row may be a `Drop`."""
        values = self._stored(name)
        for row, record in self.replaced.items():
            values[row] = getattr(record, name)
        return values

    def codes(self, name: str) -> tuple[Sequence[Any], Rows]:
        """Internal: a column of texts as its distinct values, and each row's place among them, but for `replaced`."""
        from discoframe.data import arrow

        return arrow.coded(self.columns[name]) if name in self.columns else ([None], np.zeros(len(self), np.int64))

    def sizes(self, name: str) -> Rows:
        """Internal: the bytes of each text, or the items of each list, but for `replaced`."""
        from discoframe.data import arrow

        return arrow.sizes(self.columns[name]) if name in self.columns else np.zeros(len(self), np.int64)

    def layered_contexts(self) -> list[Any]:
        """Internal: the contexts whose sentences may have layers. Those in an Arrow array are searched in place."""
        from discoframe.data import arrow

        if "context" in self.columns and arrow.may_have_layers(self.columns["context"]):
            return self.column("context")
        return [record.context for record in self.replaced.values() if isinstance(record, Record)]

    def _stored(self, name: str) -> list[Any]:
        from discoframe.data import arrow

        return arrow.decoded(name, self.columns[name]) if name in self.columns else [getattr(EMPTY, name)] * len(self)
