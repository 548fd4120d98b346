"""Data sets → a split → folds. Every rule that keeps held-out text out of training is in this file.

1. A document lies on one side of any split, which follows from its id and the seed alone (`_held_out`).
2. Documents that a test or dev set has in common with a training set are divided between them (`_shared_documents`).
3. Training then loses each pair that overlaps a held-out pair, and dev each that overlaps a test pair (`_leaks`).
4. Cross-validation deals whole documents into folds, and applies rule 3 to each (`folds`).

A parser's documents are split by the same rules, through pairs that stand for them (see `parsers.py`).
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from discoframe.data.funnel import Stage, why_empty
from discoframe.data.hashing import NO_WORDS, Hashes, among, document_keys, group_keys, pair_keys, span_keys, uniform
from discoframe.data.labels import normal
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError
from discoframe.experiment.config import Config, Side
from discoframe.experiment.datasets import DataSet, named
from discoframe.experiment.sampling import SALT, Mask, Subset, first_rows, sample_order

LONG_SPAN_WORDS = 8
"""A span of so many words does not turn up twice by chance."""
SPLIT_STAGES = {"train": "split: train part", "dev": "split: tuning part", "test": "split: test part"}
"""The funnel's name for each side. A user's test set may well be named dev."""

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W{_UNSPACED}]+(?:['’-]\w+)*")
"""In a script without spaces, two characters count as a word."""
_COMPARED_PAIRS = 2000
_NONE: Hashes = np.empty(0, np.uint64)


@frozen
class Rules:
    """The settings that decide a split. The names are those of `[evaluation]`."""

    seed: int
    train: tuple[str, ...]
    pretrain: tuple[str, ...]
    test: tuple[str, ...]
    dev: tuple[str, ...]
    test_share: float
    dev_share: float
    folds: int | None
    shared_documents: bool
    remove_leaks: bool

    @classmethod
    def of(cls, config: Config) -> Self:
        table = config.evaluation
        sets = table.train, table.pretrain, table.test, table.dev or ()
        shares, leaks = (table.test_share, table.dev_share), (table.shared_documents, table.remove_leaks)
        return cls(config.experiment.seed, *sets, *shares, table.folds, *leaks)

    def for_final_model(self) -> Self:
        """A dev part that came from a training set is trained on again. A test pair never is."""
        return evolve(self, dev=tuple([name for name in self.dev if name not in self.train]))

    @property
    def training_sets(self) -> list[str]:
        return list(dict.fromkeys(self.train + self.pretrain))


@frozen(eq=False)
class Split:
    """Under cross-validation, the one test set is the whole first training set, and `train.rows` index it."""

    rules: Rules
    sets: Mapping[str, DataSet]
    train: Subset
    """The training part of the first training set."""
    others: dict[str, PairSet]
    """That of each set that is mixed in, or pre-trained on."""
    dev: dict[str, PairSet]
    tests: dict[str, PairSet]

    @property
    def training(self) -> dict[str, PairSet]:
        """The training part of every set."""
        return {self.rules.train[0]: self.train.pairs, **self.others}


@frozen(eq=False)
class Fold:
    """Which of a split's pairs one model may learn from, and which it is tested on."""

    repeat: int
    number: int
    train: Mask
    others: dict[str, Mask]
    tested: Mask
    leaks: Stage


def split_sets(data_sets: tuple[DataSet, ...], rules: Rules) -> Split:
    sets, first = {each.name: each for each in data_sets}, rules.train[0]
    if sets[first].part and first in rules.test + rules.dev and not rules.folds:
        raise DiscoFrameError(
            f"data.{first}.part: a set that is split for training and testing cannot also name a part."
        )
    others = {name: _parts(sets, rules, [name], "train")[name] for name in rules.training_sets}
    train = Subset.whole(others.pop(first))
    if rules.folds:
        return Split(rules, sets, train, others, {}, {first: train.pairs})
    tests = {name: _parts(sets, rules, [name], "test")[name] for name in rules.test}
    split = Split(rules, sets, train, others, {}, tests)

    def clean(parts: Mapping[str, PairSet], role: str) -> dict[str, PairSet]:
        return {n: named(without_leaks(split, n, Subset.whole(own), role).pairs, n) for n, own in parts.items()}

    split = evolve(split, dev=clean(_parts(sets, rules, rules.dev, "dev"), "dev"))
    return evolve(split, train=without_leaks(split, first, train), others=clean(others, "training"))


def without_leaks(split: Split, name: str, own: Subset, role: str = "training") -> Subset:
    """Those pairs of a set that overlap no held-out pair. It is asked again after filters, which may narrow spans."""
    clean, stage = _leaks(split, name, own.pairs, [*split.tests.items(), *split.dev.items()])
    if len(clean) and not clean.any():
        raise DiscoFrameError(
            f"evaluation: no {role} pair is left.{why_empty([stage])} If the sets' document ids agree only "
            'by chance, set shared_documents = true. If they name the same documents, give the test set part = "test".'
        )
    return own.keep(clean, stage)


def folds(split: Split, repeats: int) -> Iterator[Fold]:
    """The folds of a cross-validation."""
    [(name, everything)], rules, pool = split.tests.items(), split.rules, split.train
    groups = group_keys(everything)
    for repeat in range(repeats):
        numbers = fold_numbers(groups, rules.folds or 0, rules.seed, repeat)
        for number in range(rules.folds or 0):
            tested = numbers == number
            held_out, train = [(name, everything.take(tested))], ~tested[pool.rows]
            clean, stage = _leaks(split, name, everything.take(pool.rows[train]), held_out)
            train[train] = clean
            if pool.pairs is not everything:
                clean, narrowed = _leaks(split, name, pool.pairs.take(train), held_out)
                train[train], stage = clean, Stage.dropping(stage.name, stage.taken, stage.dropped + narrowed.dropped)
            others = {other: _leaks(split, other, pairs, held_out)[0] for other, pairs in split.others.items()}
            yield Fold(repeat, number, train, others, tested, stage)


def fold_numbers(groups: Hashes, count: int, seed: int, repeat: int) -> NDArray[np.int64]:
    """A fold for each item: groups stay whole, in seeded order, and each goes to the fold that is smallest so far."""
    distinct, inverse, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(distinct) < count:
        raise DiscoFrameError(
            f"{count} folds need at least {count} documents, and there are {len(distinct)}. Use fewer folds."
        )
    numbers, totals = np.empty(len(distinct), np.int64), [0] * count
    for group in np.argsort(uniform(distinct, seed + (repeat + 2) * SALT)).tolist():
        numbers[group] = smallest = totals.index(min(totals))
        totals[smallest] += int(sizes[group])
    return numbers[inverse]


def _held_out(documents: Hashes, side: Side, rules: Rules) -> Mask:
    """Test documents come from the bottom of the hash's range and dev from the top, so neither moves the other."""
    places = uniform(documents, rules.seed)
    return places < rules.test_share if side == "test" else places >= 1 - rules.dev_share


def _parts(sets: Mapping[str, DataSet], rules: Rules, names: Sequence[str], side: Side) -> dict[str, PairSet]:
    """What some sets give to one side. Together they must give something."""
    parts = {name: named(_part(sets, rules, sets[name], side), name) for name in names}
    if names and not any(map(len, parts.values())):
        raise DiscoFrameError(
            f'evaluation: the {side} part of "{" + ".join(names)}" is empty, as it has too few documents. '
            f"Give it more, change {'dev' if side == 'dev' else 'test'}_share, or cross-validate with folds."
        )
    return parts


def _part(sets: Mapping[str, DataSet], rules: Rules, own: DataSet, side: Side) -> PairSet:
    if own.part:
        pairs = _on_side(own.pairs, own.part, rules)
    elif side == "train":
        tests, devs = ([sets[name] for name in names] for names in (() if rules.folds else rules.test, rules.dev))
        lends = [any(own.name == lender for each in held for _, lender in each.borrow) for held in (tests, devs)]
        drawn_on = [
            None if lent else _shared_documents(held, [own]) for held, lent in zip((tests, devs), lends, strict=True)
        ]
        pairs = _on_side(own.pairs, side, rules, *drawn_on)
    else:
        shared = _shared_documents([own], [sets[name] for name in rules.training_sets])
        pairs = _on_side(own.pairs, side, rules, shared, shared)
    for label, lender in own.borrow:
        pairs = _borrowing(pairs, _on_side(sets[lender].pairs, side, rules), normal(label), lender, rules.seed)
    return pairs


def _on_side(
    pairs: PairSet, side: Side, rules: Rules, test: Hashes | None = None, dev: Hashes | None = None
) -> PairSet:
    """The pairs on one side. `test` and `dev` are the documents that each is drawn from, or None for all of them.

    A pair whose two documents lie on different sides is on none.
    """
    if test is not None and dev is not None and not len(test) + len(dev):
        return pairs
    own, right = group_keys(pairs), document_keys(pairs, "right_doc")
    documents = np.stack([own, np.where(right == 0, own, right)])
    drawn_on = [np.True_ if each is None else among(documents, each) for each in (test, dev)]
    if side == "train":
        mask = ~(
            (_held_out(documents, "test", rules) & drawn_on[0]) | (_held_out(documents, "dev", rules) & drawn_on[1])
        )
    else:
        mask = _held_out(documents, side, rules) | ~drawn_on[side == "dev"]
    kept = mask[0] & mask[1]
    stage = Stage.dropping(SPLIT_STAGES[side], len(kept), {"on another side of the split": int((~kept).sum())})
    return pairs.take(kept).after(stage)


def _shared_documents(held_out: Sequence[DataSet], training: Sequence[DataSet]) -> Hashes | None:
    """The documents that held-out sets and training sets must divide between them, or None for all.

    All are divided where a held-out set is a training set, or lends to one. A mined set divides those documents that
    it has in common with one. Any other set is held out whole.
    """
    shared = [_NONE]
    for held in held_out:
        for trained in training:
            if held.name in (trained.name, *(lender for _, lender in trained.borrow)):
                return None
            if held.corpus.texts is not None:
                shared.append(_same_documents(held, trained)[0])
    return np.concatenate(shared)


def _same_documents(one: DataSet, other: DataSet) -> tuple[Hashes, Hashes]:
    """Of the ids that two sets both use, those known to name the same document, and those known to name two.

    Ids may agree by chance, as those of numbered files do, and so may a stock sentence. So the texts must be the same,
    or else, as in a revised copy of a corpus, most of the pairs under those ids.
    """
    own, theirs = one.corpus, other.corpus
    ids, their_ids = document_keys(own.pairs), document_keys(theirs.pairs)
    common = among(ids, their_ids)
    equal = among(ids ^ pair_keys(span_keys(own.pairs)), their_ids ^ pair_keys(span_keys(theirs.pairs)))
    revised = np.unique(ids[common]) if 2 * equal.sum() > common.sum() > 1 else _NONE
    if own.texts is None or theirs.texts is None:
        shared = np.unique(ids[common & (ids != 0)])
        by_chance = len(shared) and not len(revised) and _contradict(own.pairs, theirs.pairs, shared)
        return revised, shared if by_chance else _NONE
    copies = own.texts[among(pair_keys(own.texts), pair_keys(theirs.texts)), 0]
    same = np.union1d(revised, copies)
    return same, np.setdiff1d(np.intersect1d(own.texts[:, 0], theirs.texts[:, 0]), same)


def _contradict(one: PairSet, other: PairSet, documents: Hashes) -> bool:
    """Whether two sets of stored pairs mostly put different characters at the same offsets of these documents."""
    characters: list[dict[tuple[str, int], str]] = []
    for pairs in (one, other):
        keys = document_keys(pairs)
        rows = np.flatnonzero(among(keys, documents))
        sample = pairs.take(np.sort(rows[np.argsort(keys[rows], kind="stable")[:_COMPARED_PAIRS]]))
        characters.append(
            {
                (doc, offset): character
                for doc, text, ranges in zip(*map(sample.column, ("doc", "left", "ranges")), strict=True)
                if ranges and ranges.left
                for offset, character in zip(range(*ranges.left[0]), text, strict=False)
            }
        )
    same = [characters[0][place] == characters[1][place] for place in characters[0].keys() & characters[1].keys()]
    return len(same) > 2 * sum(same)


def _borrowing(pairs: PairSet, lent: PairSet, label: str, lender: str, seed: int) -> PairSet:
    """The set with as many of the lender's pairs as its own commonest label has."""
    own = pairs.take(~pairs.with_label([label]))
    rows = first_rows(sample_order(lent, seed), {label: max(own.label_counts().values(), default=0)})
    if len(own) and not len(rows):
        raise DiscoFrameError(f'borrow: the held-out part of "{lender}" has no pair labelled "{label}".')
    stage = Stage.dropping(f"borrow {label} from {lender}", len(pairs) + len(rows), {"replaced": len(pairs) - len(own)})
    return (own + evolve(lent.take(rows), funnel=())).after(stage)


def _leaks(split: Split, name: str, pairs: PairSet, held_out: Sequence[tuple[str, PairSet]]) -> tuple[Mask, Stage]:
    """Which of these pairs of a set are clean, and the counts of the others by reason."""
    rules, clean = split.rules, np.ones(len(pairs), bool)
    if not rules.remove_leaks:
        return clean, Stage.dropping("remove leaks", len(pairs), {})
    others = sum((part for _, part in held_out), PairSet())
    spans, their_spans = span_keys(pairs), span_keys(others)
    documents = np.stack([document_keys(pairs), document_keys(pairs, "right_doc")])
    same_document = np.logical_or(*among(documents, _documents(split.sets, name, held_out)))
    shared = among(spans, their_spans) & (spans != NO_WORDS)
    if any(each.part for each in split.sets.values()):
        # Sets that name their parts were grouped each on its own, so pairs with no document may have parted.
        same_document |= (documents[0] == 0) & shared.any(axis=1)
    # Where the user means documents to be shared, so are the spans of neighbouring rows.
    allowed = same_document & (rules.shared_documents and not rules.folds)
    reasons = {
        "equals a held-out pair": among(pair_keys(spans), pair_keys(their_spans)),
        "comes from a held-out document": same_document & ~allowed,
        "shares a long span with a held-out pair": _has_long_span(pairs, shared & ~same_document[:, None]),
    }
    counts = {}
    for reason, leaking in reasons.items():
        counts[reason] = int((leaking & clean).sum())
        clean &= ~leaking
    return clean, Stage.dropping("remove leaks", len(pairs), counts)


def _documents(sets: Mapping[str, DataSet], name: str, held_out: Sequence[tuple[str, PairSet]]) -> Hashes:
    """The held-out documents' ids, less those that are known to name another document in the given set."""
    found = [_NONE]
    for other, pairs in held_out:
        ids = np.unique([document_keys(pairs), document_keys(pairs, "right_doc")])
        found.append(ids if other == name else np.setdiff1d(ids, _same_documents(sets[other], sets[name])[1]))
    return np.setdiff1d(np.concatenate(found), np.zeros(1, np.uint64))


def _has_long_span(pairs: PairSet, candidates: Mask) -> Mask:
    """Which pairs have a long span among those marked. There is a column of marks for each side."""
    found = np.zeros(len(pairs), bool)
    for side, marked in zip(("left", "right"), candidates.T, strict=True):
        texts = pairs.take(marked).column(side)
        found[marked] |= np.array([len(_WORD.findall(text)) >= LONG_SPAN_WORDS for text in texts], bool)
    return found
