from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.classifiers.linear.templates import ID_BITS, MOST_VIEWS, TEMPLATE_SHIFT, Templates

VOCABULARY = [df.UNKNOWN, *"abcd"]
SPANS = st.lists(st.sampled_from(VOCABULARY), max_size=20)


def plain_features(left, right, ngram, edges, paired):
    outermost = []
    for side, span in (("left", left), ("right", right)):
        for length in range(1, ngram + 1):
            yield from (f"{side}: {' '.join(span[at : at + length])}" for at in range(len(span) - length + 1))
        for length in range(1, edges + 1):
            ends = [f"{side} starts: {' '.join((span + ['∅'] * 3)[:length])}"]
            ends += [f"{side} ends: {' '.join((['∅'] * 3 + span)[-length:])}"]
            outermost += ends if length == 1 else []
            yield from ends
    yield from (f"{one}, {other}" for at, one in enumerate(outermost) for other in outermost[at + 1 :])
    left, right = ([word for word in span if word in VOCABULARY[1 : paired + 1]][:12] for span in (left, right))
    yield from (f"left: {one}, right: {other}" for one in left for other in right)


@given(st.lists(st.tuples(SPANS, SPANS), max_size=4), st.integers(0, 3), st.integers(0, 3), st.integers(0, 4))
def test_keys_stand_for_the_plainly_listed_features(pairs, ngram, edges, paired):
    view = df.Symbols.from_pairs(pairs).aligned(VOCABULARY, {word: id for id, word in enumerate(VOCABULARY)})
    templates = Templates.of(1, ngram, edges, paired)
    rows, keys = templates.keys([view], len(pairs))
    for row, pair in enumerate(pairs):
        found = Counter(templates.describe(key, [VOCABULARY])[0] for key in keys[rows == row].tolist())
        assert found == Counter(plain_features(*pair, ngram, edges, paired))


def test_an_id_too_high_for_a_key_counts_as_unknown():
    view = df.Symbols.from_pairs([(["a"], [])]).aligned((), {"a": 2**ID_BITS + 1})
    templates = Templates.of(1, 1, 0, 0)
    [key] = templates.keys([view], 1)[1].tolist()
    assert templates.describe(key, [VOCABULARY]) == ("left: <unk>", 0)


def test_the_templates_of_the_most_views_fit_in_a_key():
    assert len(Templates.of(MOST_VIEWS, 3, 3, 1).table) << TEMPLATE_SHIFT < 2**63
