from hypothesis import given
from hypothesis import strategies as st

import discoframe as df

TEXT = "The old  pump stopped. It can't İ🌧 start."
ranges = st.lists(st.tuples(st.integers(0, len(TEXT)), st.integers(0, len(TEXT))), max_size=4)


def whole():
    [document] = df.annotate(df.Document("d", TEXT), "token", jobs=1)
    return df.Span.of(document, [(0, len(TEXT))])


SPAN = whole()


def offsets(ranges):
    return {at for start, end in ranges for at in range(start, end) if not TEXT[at].isspace()}


@given(ranges, ranges)
def test_narrowing_keeps_exactly_the_wanted_characters_at_their_offsets(keep, cut):
    span = SPAN.narrow(keep).without(cut)
    assert offsets(span.ranges) == offsets(keep) - offsets(cut)
    assert span.text == " ".join(TEXT[start:end] for start, end in span.ranges)
    assert "".join(token.text for token in span.tokens) == "".join(span.text.split())


def test_a_span_knows_only_the_sentences_that_it_touches():
    assert [sentence.text for sentence in SPAN.narrow([(4, 7)]).sentences] == ["The old  pump stopped."]
    assert len(SPAN.sentences) == 2


def test_neighbouring_tokens_that_are_kept_share_a_range():
    span = SPAN.keep_tokens(lambda token: token.text in ("old", "pump", "start"))
    assert (span.text, len(span.ranges)) == ("old  pump start", 2)
