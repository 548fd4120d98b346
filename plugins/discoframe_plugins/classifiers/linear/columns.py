"""From views to sparse rows, with NumPy alone, so that a saved model is quick to load and to ask."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.linear.counting import common_keys, moments
from discoframe_plugins.classifiers.linear.rows import Floats, Rows
from discoframe_plugins.classifiers.linear.templates import TEMPLATE_SHIFT, Templates
from discoframe_plugins.classifiers.ngrams import Int64s, KeyIndex

Parts = Callable[[], Iterator[Sequence[df.View]]]
"""Gives the training pairs in chunks, as often as it is called. A large set is never in memory as a whole."""

_BIAS = 1.0
_CHUNK = 1024
_MOST_DEVIATIONS = 10
_ARRAYS = ("keys", "groups", "lengths", "means", "deviations", "scales")


@frozen(eq=False, kw_only=True, slots=False)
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
    def fit(cls, parts: Parts, templates: Templates, min_count: int, most: int) -> Self:
        """Keep the features that occur `min_count` times, and of those the `most` commonest."""
        symbols, dense = split(next(parts()))
        names = [(template.group, template.views[0], template.views[-1]) for template in templates.table]
        distinct = sorted(set(names))
        # A view of few symbols needs little room to be learnt, and at full length would slow the learning of the rest.
        sizes = np.log([1 + len(view.vocabulary) for view in symbols])
        shares = sizes / sizes.max(initial=1)
        means, deviations = moments(lambda: (_numbers(split(views)[1], len(views[0])) for views in parts()))
        widths = np.array([view.values.shape[1] for view in dense], np.int64)
        keys = (templates.keys(split(views)[0], len(views[0]))[1] for views in parts())
        return cls(
            templates=templates,
            keys=common_keys(keys, min_count, most),
            groups=np.array(list(map(distinct.index, names)), np.int64),
            lengths=np.array([(shares[one] * shares[other]) ** 0.25 for _, one, other in distinct], np.float32),
            means=means.astype(np.float32),
            deviations=np.where(deviations > 0, deviations, np.inf).astype(np.float32),
            scales=(widths.repeat(widths) ** -0.5).astype(np.float32),
        )

    def __len__(self) -> int:
        return len(self.keys) + len(self.means) + 1

    def rows(self, views: Sequence[df.View]) -> Rows:
        """A feature counts once in a pair, however often it occurs."""
        pairs, (symbols, dense), width = len(views[0]), split(views), len(self.lengths)
        rows, keys = self.templates.keys(symbols, pairs)
        cells = rows << 32 | self._index.positions(keys)
        cells = _distinct(cells.take((cells >= 0).nonzero()[0]))
        rows, columns = cells >> 32, cells.astype(np.int32)
        counts = np.bincount(rows * width + self._column_groups.take(columns), minlength=pairs * width)
        values = (self.lengths / np.sqrt(np.maximum(counts, 1).reshape(pairs, width))).astype(np.float32)
        numbers = np.full((pairs, len(self.means) + 1), _BIAS, np.float32)
        if dense:
            numbers[:, :-1] = self._standardised(_numbers(dense, pairs))
        return Rows(rows.searchsorted(np.arange(pairs + 1)), columns, values, numbers, self._column_groups)

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    @cached_property
    def _column_groups(self) -> NDArray[np.uint8]:
        return self.groups.take(self.keys >> TEMPLATE_SHIFT).astype(np.uint8)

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


def chunks(views: Sequence[df.View], rows: Int64s) -> Iterator[Sequence[df.View]]:
    """These pairs of the views, in parts whose features fit the processor's cache."""
    for start in range(0, len(rows), _CHUNK):
        own = rows[start : start + _CHUNK]
        yield views if len(own) == len(views[0]) else part(views, own)


def _numbers(dense: Sequence[df.Dense], pairs: int) -> Floats:
    return np.concatenate([np.empty((pairs, 0), np.float32), *(view.values for view in dense)], axis=1)


def _distinct(values: Int64s) -> Int64s:
    """Sorts `values` in place."""
    values.sort()
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return values.take(first.nonzero()[0])
