import re

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.annotators.basic.sentences import sentence_bounds
from discoframe_plugins.miners.cues.miner import CueMiner
from discoframe_plugins.miners.cues.notation import Shape, normal, parse, regex

LISTS = {"some": ["partly", "in part"], "none": []}
PIECES = ["BOS", "EOS", "W1", "W2", "so", "İ", "é", "_", "'s", "1", "$some", "$none", "$x", *"()[]|$,;.*\\- \n"]
noise = st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join)
words = st.lists(st.sampled_from(["zork", "Blee", "qué", "weil's", "потому", "xa-y", "ok9"]), min_size=1, max_size=3)
shapes = st.sampled_from(Shape)


def mined(folder, pattern, text):
    path = folder.getbasetemp() / "pack.toml"
    path.write_text(tomli_w.dumps({"lists": LISTS, "patterns": [{"pattern": pattern, "label": "a"}]}), "utf-8")
    document = df.Document("d", text, {"sentence": sentence_bounds(text)})
    return [item for item in CueMiner(patterns=(str(path),)).mine(document, 0) if isinstance(item, df.Pair)]


def filled(shape, cue, separator=","):
    return shape.value.replace("_", "{}").format(cue, separator)


@given(shape=shapes, cue=noise, separator=noise, around=noise)
def test_any_pattern_mines_soundly_or_is_refused_with_a_reason(tmp_path_factory, shape, cue, separator, around):
    text = f"We sat down. {cue} it rained {separator} we left, {cue} it froze {around}."
    for pattern in (filled(shape, f"{around} so {cue}", separator), filled(shape, cue), around):
        try:
            pairs = mined(tmp_path_factory, pattern, text)
        except df.DiscoFrameError as error:
            assert "pattern 1: " in str(error)
            continue
        for span in [span for pair in pairs for span in (pair.left, pair.right)]:
            assert span.text == " ".join(text[start:end] for start, end in span.ranges) != ""


TEXTS = {
    Shape.MEDIAL: "It froze {} we left.",
    Shape.FRONTED: "{} It froze, we left.",
    Shape.LINKING: "It froze.\n\n{} we left.",
    Shape.EMBEDDED: "It froze.\n\nwe {} left.",
    Shape.TRAILING: "It froze.\n\nwe left {}.",
}


@given(
    shape=shapes,
    cue=words,
    gap=st.sampled_from([" ", "  ", "\n", "\xa0"]),
    case=st.sampled_from([str.lower, str.upper]),
)
def test_a_pattern_finds_its_own_words_in_any_case_and_spacing(tmp_path_factory, shape, cue, gap, case):
    text = TEXTS[shape].format(case(gap.join(cue)))
    [pair] = mined(tmp_path_factory, filled(shape, " ".join(cue)), text)
    assert (pair.left.text, pair.cue, pair.right.text) == ("It froze", normal(" ".join(cue)), "we left")


@given(shape=shapes, choices=st.lists(words.map(" ".join), min_size=1, max_size=3))
def test_the_cue_is_the_last_required_choice(shape, choices):
    notation = parse(filled(shape, f"[and] $some ({'|'.join(choices)}) [then] [,]"), LISTS)
    assert (notation.shape, notation.cues) == (shape, tuple(map(normal, choices)))
    assert (len(notation.lead), len(notation.trail)) == (2, 2)


@pytest.mark.parametrize("backward", [False, True])
@given(phrase=st.text("ab .*+?()[\\^$|'", min_size=1).map(normal).filter(bool), other=st.text("ab", max_size=3))
def test_a_phrase_matches_only_itself_whatever_signs_it_holds(backward, phrase, other):
    matches = re.compile(regex([phrase], backward=backward)).fullmatch
    assert matches(phrase[::-1] if backward else phrase)
    assert not matches(other) or other == (phrase[::-1] if backward else phrase)
