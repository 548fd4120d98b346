from collections import Counter
from itertools import product
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.probability import FreqDist, SimpleGoodTuringProbDist

import discoframe as df
from discoframe_plugins.classifiers.naive_bayes.counts import add_pairs
from discoframe_plugins.classifiers.naive_bayes.kernels import PairTable
from discoframe_plugins.classifiers.naive_bayes.smoothing import good_turing

spans = st.lists(st.sampled_from("abcdef"), max_size=6)


def entries(table, words):
    return {
        (words[left], words[table.columns[i]]): table.values[i]
        for left in range(len(words))
        for i in range(*table.starts[left : left + 2])
    }


@given(st.lists(st.tuples(spans, spans, st.sampled_from([0.0, 0.5, 1.0])), min_size=1, max_size=8))
def test_the_fast_counts_equal_plain_ones(rows):
    plain = Counter()
    for left, right, weight in rows * 2:
        for pair in product(left, right):
            plain[pair] += weight
    view, weights = df.Symbols.from_pairs(row[:2] for row in rows), np.array([row[2] for row in rows])
    table = add_pairs(add_pairs(PairTable.empty(len(view.vocabulary)), view, weights), view, weights)
    assert entries(table, view.vocabulary) == +plain


@pytest.mark.parametrize(("smoothing", "cutoff"), [(0.25, 1), (1.0, 2)])
def test_predictions_are_those_of_plain_naive_bayes(make_pairs, smoothing, cutoff):
    records = make_pairs(700, ("a", "b", "b", "c"), signal=0.3)
    train, test = records[:500], records[500:]
    size = len({word for r in train for word in f"{r['left']} {r['right']}".split()}) + 1

    def log_joint(label):
        own = [r for r in train if r["label"] == label]
        counts = Counter(pair for r in own for pair in product(r["left"].split(), r["right"].split()))
        counts = Counter({pair: n for pair, n in counts.items() if n >= cutoff})
        total = counts.total() + smoothing * size**2
        return [
            log(len(own))
            + sum(log((counts[p] + smoothing) / total) for p in product(r["left"].split(), r["right"].split()))
            for r in test
        ]

    model = df.train(train, encoders="words", classifier=f"naive-bayes:smoothing={smoothing},cutoff={cutoff}", jobs=1)
    expected = np.argmax([log_joint(label) for label in "abc"], axis=0)
    assert [prediction.label for prediction in model.predict(test)] == ["abc"[i] for i in expected]


def test_good_turing_agrees_with_nltk_and_sums_to_one_after_a_cut_off():
    size, random = 300, np.random.default_rng(0)
    ids = (random.zipf(1.4, 60_000) % size).astype(np.int32)
    view = df.Symbols(ids, np.arange(len(ids) + 1), list(range(size)))
    counts = add_pairs(PairTable.empty(size), view, np.ones(len(view)))
    frequencies = FreqDist({pair: int(n) for pair, n in entries(counts, view.vocabulary).items()})
    reference = SimpleGoodTuringProbDist(frequencies, bins=size**2)
    gains, unseen = good_turing(counts, 1)
    assert np.exp(unseen) == pytest.approx(reference.prob("unseen"))
    ours = entries(gains, view.vocabulary)
    np.testing.assert_allclose(
        np.exp(np.array(list(ours.values())) + unseen), [reference.prob(p) for p in ours], rtol=1e-4
    )
    gains, unseen = good_turing(counts, 4)
    assert np.exp(gains.values + unseen).sum() + np.exp(unseen) * (size**2 - len(gains.values)) == pytest.approx(
        1, 1e-4
    )


@pytest.mark.parametrize("signal", [0.0, 0.5])
def test_scores_are_about_as_sure_as_the_model_is_right(make_pairs, signal):
    records = make_pairs(6000, signal=signal)
    predictions = df.train(records[:4000], encoders="words", classifier="naive-bayes", jobs=1).predict(records[4000:])
    accuracy = np.mean([p.label == r["label"] for p, r in zip(predictions, records[4000:], strict=True)])
    assert np.mean([p.scores[p.label] for p in predictions]) == pytest.approx(accuracy, abs=0.06)


def test_the_word_pairs_behind_a_prediction_are_given(make_pairs):
    records = make_pairs(1500)
    model = df.train(records, encoders="words", classifier="naive-bayes", jobs=1)
    record = next(r for r in records if r["label"] == "cause")
    explanation = model.explain(record, top=3)
    assert (explanation.label, explanation.rival) == ("cause", "contrast")
    assert all(reason.feature.endswith("× markcause") and reason.weight > 0 for reason in explanation.reasons)
    assert model.features()["contrast"][0].feature.endswith("× markcontrast")
