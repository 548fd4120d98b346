from collections import Counter

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer

import discoframe as df
from discoframe_plugins.classifiers.features import Features

VOCABULARY = [df.UNKNOWN, "a", "b", "c"]
spans = st.lists(st.sampled_from(VOCABULARY), max_size=6)
pairs = st.lists(st.tuples(spans, spans), min_size=1, max_size=6)


def view(pairs):
    return df.Symbols.from_pairs(pairs).aligned(VOCABULARY, {symbol: i for i, symbol in enumerate(VOCABULARY)})


def ngrams(pair, longest):
    return Counter(
        (n, side, *span[start : start + n])
        for side, span in enumerate(pair)
        for n in range(1, longest + 1)
        for start in range(len(span) - n + 1)
    )


@given(pairs, pairs, st.integers(1, 4), st.integers(1, 3), st.booleans())
def test_the_matrix_equals_plain_counting(training, new, longest, min_count, tfidf):
    totals = sum((ngrams(pair, longest) for pair in training), Counter())
    columns = sorted(key for key, count in totals.items() if count >= min_count)
    assume(columns)
    expected = [
        np.array([[ngrams(pair, longest)[key] for key in columns] for pair in part]) for part in (training, new)
    ]
    if tfidf:
        expected = [TfidfTransformer().fit(expected[0]).transform(part).toarray() for part in expected]

    batches = [[view([pair])] for pair in training]
    features, matrix = Features.fit(batches, ngram=longest, min_count=min_count, tfidf=tfidf)
    np.testing.assert_allclose(matrix.toarray(), expected[0])
    np.testing.assert_allclose(Features.restore(features.export()).matrix([view(new)]).toarray(), expected[1])


def test_numbers_follow_the_ngrams_scaled_by_their_greatest_size_in_training():
    features, _ = Features.fit([[view([(["a"], [])] * 2), df.Dense([[-4, 0], [2, 0]])]])
    matrix = Features.restore(features.export()).matrix([view([(["a"], [])]), df.Dense([[8, 3]])])
    assert matrix.toarray().tolist() == [[1, 2, 3]]
