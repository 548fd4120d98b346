import pickle
import re

from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.annotators.basic import BasicAnnotator
from discoframe_plugins.annotators.basic.blocks import blocks, blocks_by_line
from discoframe_plugins.annotators.basic.markup import is_plain, rejoined, unmarked
from discoframe_plugins.annotators.basic.sentences import sentence_bounds
from discoframe_plugins.annotators.basic.splitting import english_sentences, unmarked_text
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
    bounds = sentence_bounds(text)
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


MARKUP = ["**", "*", "_", "`", "[3]", "[a](b)", "<b>", "\n> ", "\n- ", "-\n", "\xad", ".12 ", "²", ":)", "word", " We"]
marked_texts = st.lists(st.sampled_from(PIECES + MARKUP * 2), max_size=25).map("".join)
LINES = ["", "", "# Title", "- an item", "> quoted", "Jo: hello", "Short", "and so it went on.", "It ended. We left."]
LINES += ["The line is as long as a line of wrapped text usually is in a letter", "| a | b |", "3. Then"]


@given(marked_texts, st.sampled_from(["en", "de"]))
def test_sentences_among_markup_are_in_order_and_have_no_space_at_their_edges(text, language):
    assert len(rejoined(unmarked(text))) == len(text)
    bounds = BasicAnnotator(language=language).annotate_document(df.Document("d", text), {"sentence"})["sentence"]
    edges = [edge for each in bounds for edge in each]
    assert edges == sorted(edges)
    assert all(text[start:end] == text[start:end].strip(" \r\n") != "" for start, end in bounds)


@given(st.lists(st.sampled_from(LINES), max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_passing_over_plain_paragraphs_gives_the_sentences_of_reading_every_line(lines, line_end):
    def sentences(found):
        return [each for start, end in found for each in sentence_bounds(text[start:end], start)]

    text = line_end.join(lines)
    assert sentences(blocks(text)) == sentences(blocks_by_line(text, 0, len(text)))


@given(st.lists(st.sampled_from([*" \t\r\n.,:-)1D", "word", " We", " and ", *MARKUP]), max_size=6).map("".join))
def test_text_that_is_plain_at_a_glance_has_nothing_to_hide(end):
    text = f"Some word{end}"
    assert not is_plain(text) or rejoined(unmarked(text)) == text


@given(marked_texts, marked_texts)
def test_a_document_is_read_alike_wherever_its_sentences_came_from(text, other):
    bounds = english_sentences(text)
    stored = pickle.loads(pickle.dumps(bounds))
    assert type(stored) is list and stored == bounds
    for sentences in (bounds, stored, english_sentences(other)):
        assert unmarked_text(df.Document("d", text, {"sentence": sentences})) == unmarked(text)
