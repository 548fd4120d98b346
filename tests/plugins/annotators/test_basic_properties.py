import re

from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.annotators.basic import BasicAnnotator
from discoframe_plugins.annotators.basic.tokens import split_word
from discoframe_plugins.annotators.basic.words import intern_words

PIECES = [
    *" \n\t\xa0\u2009\x1c.,!?…。\"'’“”()[]-@/`_&İßé\u0301\ufeff\u200b🎉語Aa1",
    *["\r\n", "\n\n", "Mr.", "e.g.", "U.S.", "can", "not", "n't", "'s", "gonna", "www.", "http://", "3.5", " The "],
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
INVISIBLE = re.compile(r"[\s\ufeff\u200b-\u200f\ufe0f]")
BASIC = BasicAnnotator()


def tokens(text):
    [layers] = BASIC.annotate([df.Sentence(0, len(text), text)], {"token"})
    return layers["token"]


def assert_partition(text, ranges):
    edges = [edge for each in ranges for edge in each]
    assert edges == sorted(edges) and all(0 <= start < end <= len(text) for start, end in ranges)
    assert INVISIBLE.sub("", "".join(text[start:end] for start, end in ranges)) == INVISIBLE.sub("", text)


@given(texts)
def test_sentences_cover_every_visible_character_once(text):
    bounds = BASIC.annotate_document(df.Document("d", text), {"sentence"})["sentence"]
    assert_partition(text, bounds)
    assert all(text[start:end] == text[start:end].strip() for start, end in bounds)


@given(texts)
def test_tokens_cover_every_visible_character_once(text):
    assert_partition(text, tokens(text))
    assert all(len(text[start:end].split()) == 1 for start, end in tokens(text))


@given(texts)
def test_a_word_splits_the_same_alone_as_in_its_sentence(text):
    assert [token for word in text.split() for token in split_word(word)] == [text[a:b] for a, b in tokens(text)]


@given(texts, texts)
def test_both_fast_paths_give_the_tokens_of_the_plain_one(left, right):
    expected = [[text[start:end] for start, end in tokens(text)] for text in (left, right)]
    for symbols in (BASIC.tokenise([left, right]), intern_words([left, right]).expand(split_word)):
        words = [symbols.vocabulary[i] for i in symbols.ids]
        assert [words[: symbols.offsets[1]], words[symbols.offsets[1] :]] == expected
