from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import discoframe as df
from discoframe_plugins.classifiers.boosting.rules import Rules
from discoframe_plugins.classifiers.boosting.stumps import learn


def terms_of(span, ngram, sparse):
    for start, length in product(range(len(span)), range(1, ngram + 1)):
        if start + length <= len(span):
            words = span[start : start + length]
            inner = product(*([word, "*"] if sparse else [word] for word in words[1:-1]))
            for middle in sorted(inner, key=lambda middle: (middle.count("*"), [word == "*" for word in middle])):
                yield " ".join([words[0], *middle, words[-1]][:length])


def candidates(views, ngram, sparse):
    """Every stump's name, and the pairs for which it holds, in the order that settles ties."""
    found = {}
    for number, view in enumerate(views):
        for side, pair in product((0, 1), range(len(view))) if isinstance(view, df.Symbols) else ():
            for term in terms_of(view[pair][side], ngram, sparse):
                name = number, f"{('left', 'right')[side]}: {term}"
                found.setdefault(name, np.zeros(len(view), bool))[pair] = True
    for number, view in enumerate(views):
        for name, values in zip(view.names, view.values.T, strict=True) if isinstance(view, df.Dense) else ():
            distinct = np.unique(values).astype(float)[::-1]
            found |= {(number, f"{name} > {cut:g}"): values > cut for cut in (distinct[1:] + distinct[:-1]) / 2}
    return found


def plain_adaboost_mh(holds, labels, weights, size, rounds):
    """Each round's stump and votes, and the final scores."""
    signs = np.where(np.eye(size)[labels], 1.0, -1.0)
    epsilon, spread = 0.5 / (weights.sum() * size), np.outer(weights, np.ones(size))
    inside, chosen, votes, scores = csr_array(holds, dtype=float), [], [], np.zeros(signs.shape)

    def by_block(values):
        """Sums where each stump fails and where it holds. Rounding must leave nothing in an empty block."""
        within = inside @ values
        rest = values.sum(axis=0) - within
        return np.array([np.where(rest > 1e-13 * within, rest, 0), within])

    for _ in range(rounds):
        spread /= spread.sum()
        positive, negative = by_block(spread * (signs > 0)), by_block(spread * (signs < 0))
        z = 2 * np.sqrt(positive * negative).sum(axis=(0, 2))
        chosen.append(best := np.flatnonzero(z <= z.min() + 1e-11)[0])
        votes.append(vote := np.log((positive[:, best] + epsilon) / (negative[:, best] + epsilon)) / 2)
        spread *= np.exp(-signs * vote[holds[best].astype(int)])
        scores += vote[holds[best].astype(int)]
    return chosen, np.array(votes), scores


def assert_same_as_plain(views, labels, weights, *, size, rounds, ngram, sparse):
    found = candidates(views, ngram, sparse)
    chosen, votes, scores = plain_adaboost_mh(np.array(list(found.values())), labels, weights, size, rounds)
    stumps = learn(views, labels, weights, size=size, rounds=rounds, ngram=ngram, sparse=sparse, smoothing=0.5)
    names = list(found)
    assert [(test.view, str(test)) for test in stumps.tests] == [names[stump] for stump in chosen]
    np.testing.assert_allclose(stumps.votes, votes, atol=1e-7)
    np.testing.assert_allclose(Rules.of(stumps, rounds).scores(views), scores, atol=1e-6)
    return stumps


def noisy_text(rng, labels, words, longest):
    """Words by Zipf's law, with a slight leaning for each label."""
    spans = [
        [f"w{(rank + label * (rng.random() < 0.2)) % words}" for rank in rng.zipf(1.4, rng.integers(longest))]
        for label in labels.repeat(2)
    ]
    return df.Symbols.from_spans(spans)


@pytest.mark.parametrize(("ngram", "sparse", "pairs"), [(3, False, 250), (4, True, 100)])
def test_a_thousand_rounds_pick_the_stumps_of_plain_adaboost(ngram, sparse, pairs):
    rng = np.random.default_rng(ngram)
    # The fourth label is rare, and no pair has the fifth.
    labels = np.append(rng.integers(3, size=pairs - 2), [3, 3])
    views = [noisy_text(rng, labels, 60, 7)]
    stumps = assert_same_as_plain(views, labels, np.ones(pairs), size=5, rounds=1000, ngram=ngram, sparse=sparse)
    assert len(set(stumps.tests)) > 50
    assert any("*" in str(test) for test in stumps.tests) == sparse


def test_weighted_pairs_with_words_and_numbers_pick_the_stumps_of_plain_adaboost():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=600)
    numbers = df.Dense(np.column_stack([rng.normal(labels / 2), rng.integers(4, size=600), np.ones(600)]), "xyz")
    views = [noisy_text(rng, labels, 20, 4), numbers, noisy_text(rng, labels, 8, 3)]
    weights = rng.uniform(0.1, 3, 600)
    stumps = assert_same_as_plain(views, labels, weights, size=3, rounds=150, ngram=2, sparse=False)
    assert {test.view for test in stumps.tests} == {0, 1, 2}


def test_real_text_gives_the_stumps_of_plain_adaboost_for_a_thousand_rounds(data):
    pairs = df.read_pairs(data / "gum" / "dev" / "rels").take(np.arange(0, 1500, 10))
    names, labels = np.unique(pairs.column("label"), return_inverse=True)
    views = df.encode(pairs, "words:punctuation=false", jobs=1)
    assert_same_as_plain(views, labels, np.ones(len(labels)), size=len(names), rounds=1000, ngram=1, sparse=False)


spans = st.lists(st.sampled_from("abc"), max_size=6)


@given(st.lists(st.tuples(spans, spans, st.integers(0, 2)), max_size=12), st.integers(1, 5), st.booleans())
def test_tiny_sets_full_of_ties_pick_the_stumps_of_plain_adaboost(rows, ngram, sparse):
    rows = [*rows, (["a"], [], 0)]
    view, labels = df.Symbols.from_pairs(row[:2] for row in rows), np.array([row[2] for row in rows])
    assert_same_as_plain([view], labels, np.ones(len(rows)), size=3, rounds=20, ngram=ngram, sparse=sparse)


def test_votes_stay_finite_long_after_the_labels_are_told_apart():
    view = df.Symbols.from_pairs([("a", "x"), ("b", "x"), ("ab", "y")])
    labels = np.array([0, 1, 1])
    stumps = learn([view], labels, np.ones(3), size=2, rounds=20_000, ngram=1, sparse=False, smoothing=1e-3)
    assert np.isfinite(stumps.votes).all()
    assert Rules.of(stumps, 20_000).predict([view]).argmax(axis=1).tolist() == [0, 1, 1]
