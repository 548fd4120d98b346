"""A boosted model: rules that test a pair, each with a vote for every label."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from attrs import Factory, field, frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.calibration import softmax

Floats = NDArray[np.float64]
Int64s = NDArray[np.int64]

_SIDES = ("left", "right")


class Term(NamedTuple):
    """Holds if one side of a view has these symbols in a row. None stands for any one symbol."""

    view: int
    side: int
    ids: tuple[int | None, ...]
    words: str

    def __str__(self) -> str:
        return f"{_SIDES[self.side]}: {self.words}"


class Threshold(NamedTuple):
    """Holds if a number of a view lies above `value`."""

    view: int
    column: int
    value: float
    name: str

    def __str__(self) -> str:
        return f"{self.name} > {self.value:g}"


class Stumps(NamedTuple):
    """What each round chose."""

    tests: Sequence[Term | Threshold | None]
    """None where the pairs have nothing to test."""
    votes: Floats
    """By round, by whether the test holds, and by label."""


def wording(ids: Sequence[int | None], vocabulary: Sequence[str]) -> str:
    """A wildcard is written `*`, and an asterisk in the text `\\*`."""
    return " ".join("*" if id is None else r"\*" if vocabulary[id] == "*" else vocabulary[id] for id in ids)


def comparable(values: NDArray[np.floating]) -> Floats:
    """Finite numbers in the same order. A missing one (NaN) counts as the lowest."""
    limit = float(np.finfo(np.float32).max)
    return np.fmin(np.fmax(values.astype(np.float64), -limit), limit)


@frozen(eq=False)
class _TermIndex:
    """The terms of one view, sorted by their key: twice the first symbol, plus the side."""

    rules: Int64s
    lengths: Int64s
    later: Int64s
    """A row for each place after the first, with -1 where any symbol will do."""
    counts: Int64s
    """How many terms have each key. The last item stands for all higher keys."""
    ends: Int64s
    """Where each key's terms end."""

    @classmethod
    def of(cls, terms: Sequence[Term], view: int) -> Self:
        own = sorted(
            (2 * (term.ids[0] or 0) + term.side, rule, term.ids) for rule, term in enumerate(terms) if term.view == view
        )
        keys, rules, lengths = np.array([(key, rule, len(ids)) for key, rule, ids in own]).T
        later = np.full((lengths.max() - 1, len(own)), -1)
        for number, (_, _, ids) in enumerate(own):
            later[: len(ids) - 1, number] = [-1 if id is None else id for id in ids[1:]]
        counts = np.bincount(keys, minlength=keys[-1] + 2)
        return cls(rules, lengths, later, counts, counts.cumsum())

    def matches(self, view: df.Symbols) -> tuple[Int64s, Int64s]:
        """The pair and the rule of every occurrence."""
        spans = np.arange(len(view.offsets) - 1, dtype=np.int32).repeat(view.offsets[1:] - view.offsets[:-1])
        keys = 2 * view.ids + (spans & 1)
        counts = self.counts.take(keys, mode="clip")
        positions = np.arange(len(keys)).repeat(counts)
        terms = (self.ends.take(keys, mode="clip") - counts.cumsum()).take(positions) + np.arange(len(positions))
        for place, row in enumerate(self.later, 1):
            wanted = row.take(terms)
            [fitting] = ((wanted < 0) | (wanted == view.ids.take(positions + place, mode="clip"))).nonzero()
            positions, terms = positions.take(fitting), terms.take(fitting)
        spans = spans.take(positions).astype(np.int64)
        found = positions + self.lengths.take(terms) <= view.offsets.take(spans + 1)
        return spans[found] >> 1, self.rules[terms[found]]


@frozen(eq=False)
class Rules:
    """A label's score is its bias plus its weight in each rule that holds. Terms are numbered before thresholds."""

    terms: Sequence[Term]
    thresholds: Sequence[Threshold]
    weights: Floats
    bias: Floats
    scale: float = 1.0
    """The factor on the scores before their softmax."""
    rounds: int = 0
    _indexes: dict[int, _TermIndex] = field(
        init=False,
        default=Factory(
            lambda self: {view: _TermIndex.of(self.terms, view) for view in {term.view for term in self.terms}},
            takes_self=True,
        ),
    )

    @classmethod
    def of(cls, stumps: Stumps, rounds: int, scale: float = 1.0) -> Self:
        """The first `rounds` stumps, with the votes of those that share a test added up."""
        tests, votes = stumps.tests[:rounds], stumps.votes[:rounds]
        terms = list(dict.fromkeys(test for test in tests if isinstance(test, Term)))
        thresholds = list(dict.fromkeys(test for test in tests if isinstance(test, Threshold)))
        number = {test: rule for rule, test in enumerate([*terms, *thresholds, None])}
        weights = np.zeros((len(number), votes.shape[2]))
        np.add.at(weights, [number[test] for test in tests], votes[:, 1] - votes[:, 0])
        return cls(terms, thresholds, weights[:-1], votes[:, 0].sum(axis=0), scale, len(tests))

    @classmethod
    def restore(cls, state: df.State) -> Self:
        terms = [Term(view, side, tuple(ids), words) for view, side, ids, words in state["terms"]]
        thresholds = [Threshold(*values) for values in state["thresholds"]]
        return cls(terms, thresholds, state["weights"], state["bias"], state["scale"], state["rounds"])

    def export(self) -> df.State:
        return {
            "terms": [[view, side, list(ids), words] for view, side, ids, words in self.terms],
            "thresholds": list(map(list, self.thresholds)),
            "weights": self.weights,
            "bias": self.bias,
            "scale": self.scale,
            "rounds": self.rounds,
        }

    def predict(self, views: Sequence[df.View]) -> Floats:
        return softmax(self.scale * self.scores(views))

    def scores(self, views: Sequence[df.View]) -> Floats:
        """The sum of all votes, for each pair and label."""
        pairs, rules = self._fired(views)
        scores = np.zeros((len(views[0]), len(self.bias)))
        # Unlike a matrix product, this adds in one order whatever else is in the batch.
        [firsts] = (pairs != np.concatenate(([-1], pairs[:-1]))).nonzero()
        scores[pairs[firsts]] = np.add.reduceat(self.weights.take(rules, axis=0), firsts)
        return scores + self.bias

    def features(self) -> Iterator[df.Evidence]:
        """Every rule, with how far it moves each label's log probability, up to a constant, when it holds."""
        tests: list[Term | Threshold] = [*self.terms, *self.thresholds]
        for test, weights in zip(tests, (self.scale * self.weights).tolist(), strict=True):
            yield df.Evidence(str(test), tuple(weights), test.view)

    def explain(self, views: Sequence[df.View]) -> list[list[df.Evidence]]:
        """The rules that hold for each pair."""
        features = list(self.features())
        explained: list[list[df.Evidence]] = [[] for _ in range(len(views[0]))]
        pairs, rules = self._fired(views)
        for pair, rule in zip(pairs.tolist(), rules.tolist(), strict=True):
            explained[pair].append(features[rule])
        return explained

    def _fired(self, views: Sequence[df.View]) -> tuple[Int64s, Int64s]:
        """Each pair with each rule that holds for it, once and in order."""
        count = max(len(self.weights), 1)
        found = [np.empty(0, np.int64)]
        for number, view in enumerate(views):
            if isinstance(view, df.Symbols) and number in self._indexes:
                pairs, rules = self._indexes[number].matches(view)
                found.append(pairs * count + rules)
            elif isinstance(view, df.Dense):
                own = [
                    (rule, test) for rule, test in enumerate(self.thresholds, len(self.terms)) if test.view == number
                ]
                values = comparable(view.values[:, [test.column for _, test in own]])
                pairs, places = (values > [test.value for _, test in own]).nonzero()
                found.append(pairs * count + np.array([rule for rule, _ in own], np.int64)[places])
        keys = np.sort(np.concatenate(found))
        pairs, rules = np.divmod(keys[keys != np.concatenate(([-1], keys[:-1]))], count)
        return pairs, rules
