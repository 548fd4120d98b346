import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df

spans = st.lists(st.sampled_from(["a", "bb", "ccc", "é", ""]), max_size=5)
pairs = st.lists(st.tuples(spans, spans), max_size=6)


def listed(view):
    return [view[i] for i in range(len(view))]


def each_span(pairs, change):
    return [(change(left), change(right)) for left, right in pairs]


@given(pairs)
def test_operations_on_ids_equal_the_same_on_lists(pairs):
    view = df.Symbols.from_pairs(pairs)
    assert listed(view) == pairs
    assert listed(view.map(lambda s: s[:1] or None)) == each_span(pairs, lambda span: [s[:1] for s in span if s])
    assert listed(view.expand(list)) == each_span(pairs, lambda span: list("".join(span)))
    assert listed(view.take(np.arange(len(pairs))[::-2]).compacted()) == pairs[::-2]
    assert listed(df.Symbols.concatenate([view, view])) == pairs + pairs
    combined = df.Symbols.combine(lambda a, b: a + b, view, view.map(str.upper))
    assert listed(combined) == each_span(pairs, lambda span: [s + s.upper() for s in span])
