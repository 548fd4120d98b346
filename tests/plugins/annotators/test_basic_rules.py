from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.annotators.basic import BasicAnnotator
from discoframe_plugins.annotators.basic.tokens import split_word
from discoframe_plugins.annotators.basic.words import intern_words


def sentences(text):
    [document] = df.annotate(df.Document("d", text), "token", jobs=1)
    return document.sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee met J. R. Smith in the U.S. Senate.", "It rained!", "Why?", "Nobody knew."],
        ["It went to Acme Inc.", "But the staff stayed."],
        ["He said, “We left.", "It froze.”", "Then he sat."],
        ["“Why?” he asked.", "It cost 3.5 million, e.g. Two boats."],
        ["It fell.[3]", "However, it rose."],
        ["We left .", "it froze ."],
        ["we left.", "it froze"],
    ],
)
def test_sentences_end_at_stops_and_not_at_abbreviations(expected):
    assert [sentence.text for sentence in sentences(" ".join(expected))] == expected


def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not():
    found = sentences("\ufeffNews \r\n \r\nThe mill\r\nclosed.\r\n")
    assert [sentence.text for sentence in found] == ["News", "The mill\r\nclosed."]


def test_raw_and_tokenised_text_give_the_same_tokens():
    tokenised = "We ca n't , and Jo 's well - known boats wo n't ; they can not cost $ 1,200.50 in the U.S. today ."
    raw = "We can't, and Jo's well-known boats won't; they cannot cost $1,200.50 in the U.S. today."
    assert sentences(raw)[0].words == sentences(tokenised)[0].words == tokenised.split()


@given(st.lists(st.text("ab.'nté🌧 \t\n\xa0\x1c\0", max_size=30), max_size=4).map(lambda texts: texts * 2))
def test_the_compiled_tokeniser_equals_the_plain_one(texts):
    with patch("discoframe_plugins.annotators.basic._WORTH_COMPILING", 0), patch("discoframe.data.views._BLOCK", 3):
        fast = BasicAnnotator().tokenise(texts)
    plain = [[token for word in text.split() for token in split_word(word)] for text in texts]
    assert [span for pair in range(len(fast)) for span in fast[pair]] == plain


def test_the_compiled_tokeniser_copes_with_more_words_than_its_first_table_holds():
    words = [f"w{n}" for n in range(400_000)]
    assert intern_words([" ".join(words), "w7"])[0] == (words, ["w7"])
