"""`analyze` reads markup, footnote marks and broken words as `mine` does."""

import pytest

import discoframe as df


def shown(found):
    return [(each.left, each.cue, each.right) for each in found]


@pytest.mark.parametrize(
    "text",
    [
        "The **bridge** was closed[4] because the [river](https://example.org/a_b) rose.[citation needed]",
        "> The bridge was closed be-\n> cause the river rose.12,13",
        "The _bridge_ was closed be\xadcause the river rose.\xb2",
    ],
)
def test_both_give_the_spans_and_the_cue_of_the_clean_text(text):
    wanted = [("The bridge was closed", "because", "the river rose")]
    assert shown(df.analyze(text)) == wanted
    assert shown(df.mine({"text": text}, miners="cues", jobs=1).records()) == wanted


def test_a_relation_with_a_broken_cue_can_be_read_back():
    text = "The bridge was closed be-\ncause the river rose."
    [found] = df.analyze(text)
    assert df.Relation.in_text(text, found.to_dict()).ranges == found.ranges


def test_symbols_that_are_no_markup_stay_in_a_span():
    [found] = df.analyze("The job max_size failed because the room was at 45 °C all day.", types="explicit")
    assert (found.left, found.right) == ("The job max_size failed", "the room was at 45 °C all day")
