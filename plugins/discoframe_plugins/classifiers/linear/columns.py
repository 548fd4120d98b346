"""From views to sparse rows, with NumPy alone, so that a saved model is quick to load and to ask."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.linear.templates import TEMPLATE_SHIFT, Templates
from discoframe_plugins.classifiers.ngrams import Int64s, positions_in

Floats = NDArray[np.float32]

_BIAS = 1.0
_CHUNK = 1024
_MOST_DEVIATIONS = 10
_ARRAYS = ("keys", "groups", "lengths", "means", "deviations", "scales")


class Rows(NamedTuple):
    """Pair `i` has the columns and values from `starts[i]` to `starts[i + 1]`. The last of them is the bias."""

    starts: Int64s
    columns: NDArray[np.int32]
    values: Floats


@frozen(eq=False, kw_only=True)
class Columns:
    """A column for each of `keys`, then one for each number of the `Dense` views, then the bias."""

    templates: Templates
    keys: Int64s
    """Sorted."""
    groups: Int64s
    """The group of each template."""
    lengths: Floats
    """The length of the vector that a pair's features in each group make."""
    means: Floats
    deviations: Floats
    scales: Floats
    """The factor on each standardised number, which gives its view the length 1 on average."""

    @classmethod
    def fit(cls, batches: Sequence[Sequence[df.View]], templates: Templates, min_count: int, most: int) -> Self:
        """Keep the features that occur `min_count` times, and of those the `most` commonest."""
        symbols, dense = split(batches[0])
        names = [(template.group, template.views[0], template.views[-1]) for template in templates.table]
        distinct = sorted(set(names))
        # A view of few symbols needs little room to be learnt, and at full length would slow the learning of the rest.
        sizes = np.log([1 + len(view.vocabulary) for view in symbols])
        shares = sizes / sizes.max(initial=1)
        numbers = np.ma.masked_invalid(np.concatenate([_numbers(split(views)[1], len(views[0])) for views in batches]))
        deviations = numbers.std(axis=0, dtype=np.float64).filled(0)
        widths = np.array([view.values.shape[1] for view in dense], np.int64)
        return cls(
            templates=templates,
            keys=_common_keys(batches, templates, min_count, most),
            groups=np.array(list(map(distinct.index, names)), np.int64),
            lengths=np.array([(shares[one] * shares[other]) ** 0.25 for _, one, other in distinct], np.float32),
            means=numbers.mean(axis=0, dtype=np.float64).filled(0).astype(np.float32),
            deviations=np.where(deviations > 0, deviations, np.inf).astype(np.float32),
            scales=(widths.repeat(widths) ** -0.5).astype(np.float32),
        )

    def __len__(self) -> int:
        return len(self.keys) + len(self.means) + 1

    def rows(self, views: Sequence[df.View]) -> Rows:
        """A feature counts once in a pair, however often it occurs."""
        pairs, (symbols, dense) = len(views[0]), split(views)
        rows, keys = self.templates.keys(symbols, pairs)
        found = positions_in(self.keys, keys)
        others = (np.arange(pairs) << 32)[:, None] + np.arange(len(self.keys), len(self))
        cells = _distinct(np.concatenate(((rows << 32 | found)[found >= 0], others.ravel())))
        rows, columns = cells >> 32, cells.astype(np.int32)
        symbolic = columns < len(self.keys)
        groups = self.groups.take(self.keys.take(columns[symbolic]) >> TEMPLATE_SHIFT)
        shared = rows[symbolic] * len(self.lengths) + groups
        values = np.full(len(cells), _BIAS, np.float32)
        values[symbolic] = self.lengths.take(groups) / np.sqrt(np.bincount(shared).take(shared))
        if dense:
            values[~symbolic & (columns < len(self) - 1)] = self._standardised(_numbers(dense, pairs)).ravel()
        return Rows(rows.searchsorted(np.arange(pairs + 1)), columns, values)

    def _standardised(self, numbers: Floats) -> NDArray[np.float64]:
        """A number that is missing or infinite counts as the mean."""
        centred = np.where(np.isfinite(numbers), numbers, self.means).astype(np.float64) - self.means
        return np.asarray((centred / self.deviations).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS) * self.scales)

    def export(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def restore(cls, state: df.State, templates: Templates) -> Self:
        return cls(templates=templates, **{name: state[name] for name in _ARRAYS})


def split(views: Sequence[df.View]) -> tuple[list[df.Symbols], list[df.Dense]]:
    return [v for v in views if isinstance(v, df.Symbols)], [v for v in views if isinstance(v, df.Dense)]


def part(views: Sequence[df.View], rows: Int64s) -> list[df.View]:
    """These pairs of each view."""
    whole: Sequence[Any] = views
    return [df.Dense(v.values[rows], v.names) if isinstance(v, df.Dense) else v.take(rows) for v in whole]


def chunks(views: Sequence[df.View]) -> Iterator[Sequence[df.View]]:
    """The views in parts whose features fit the processor's cache."""
    pairs = len(views[0])
    for start in range(0, pairs, _CHUNK):
        yield views if pairs <= _CHUNK else part(views, np.arange(start, min(start + _CHUNK, pairs)))


def _numbers(dense: Sequence[df.Dense], pairs: int) -> Floats:
    return np.concatenate([np.empty((pairs, 0), np.float32), *(view.values for view in dense)], axis=1)


def _distinct(values: Int64s) -> Int64s:
    """Sorts `values` in place."""
    values.sort()
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return values[first]


def _common_keys(batches: Sequence[Sequence[df.View]], templates: Templates, min_count: int, most: int) -> Int64s:
    keys = np.concatenate([templates.keys(split(views)[0], len(views[0]))[1] for views in batches])
    keys, counts = np.unique(keys, return_counts=True)
    keys, counts = keys[counts >= min_count], counts[counts >= min_count]
    return np.sort(keys[np.argsort(-counts, kind="stable")[:most]])
