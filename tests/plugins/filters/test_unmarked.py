import pytest

import discoframe as df


def kept(left, right, filter="unmarked", **fields):
    return len(df.filter([df.Pair.of(left, right, **fields)], filter, jobs=1)) == 1


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("We sailed ,", "but it rained ."),
        ("“Although it rained,", "we sailed.”"),
        ("We stayed", "partly because it rained."),
        ("It rained.", "The crew, however, sailed."),
        ("It rained .", "That 's why we stayed ."),
        ("It rained.", "That’s why we stayed."),
        ("It rained,", "and yet we sailed."),
    ],
)
def test_a_pair_with_an_unambiguous_marker_is_dropped_whatever_its_label(left, right):
    assert not any(kept(left, right, label=label) for label in ("contrast", "summary", None))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("It rained.", "We stayed."),
        ("It rained,", "so we stayed."),
        ("We stayed,", "since it rained."),
        ("But it rained.", "We stayed."),
        ("It rained.", "We were wet but happy."),
        ("It rained.", "Butter melted, and enthusiasm with it."),
        ("It rained.", "That is the third time."),
    ],
)
def test_an_ambiguous_marker_or_one_that_joins_something_else_is_no_signal(left, right):
    assert kept(left, right)


def test_a_marker_in_a_later_sentence_of_the_right_span_is_no_signal():
    document = df.Document.from_sentences("d", ["It rained.", "We stayed.", "Jo, however, left."])
    pair = df.Pair(df.Span.of(document, [(0, 10)]), df.Span.of(document, [(11, len(document.text))]), doc="d")
    assert len(df.filter([pair], "unmarked", jobs=1)) == 1


def test_a_cue_that_was_cut_out_still_marks_its_pair():
    assert not kept("We stayed", "it rained", cue="because")
    assert kept("We stayed", "it rained", cue="since")


def test_a_file_of_markers_takes_the_place_of_the_english_ones(write):
    filter = {"use": "unmarked", "markers": str(write("de.toml", 'conjunctions = ["Denn"]'))}
    assert not kept("Wir blieben,", "denn es regnete.", filter)
    assert kept("We sailed,", "but it rained.", filter)


def test_a_misspelt_key_in_that_file_is_named(write):
    with pytest.raises(df.DiscoFrameError, match=r'de\.toml: .*Did you mean "conjunctions"'):
        kept("a", "b", {"use": "unmarked", "markers": str(write("de.toml", 'conjunction = ["denn"]'))})
