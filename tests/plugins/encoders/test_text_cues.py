import pytest

import discoframe as df
from discoframe_plugins.encoders.text import TextEncoder


def spans(pairs, **options):
    encoder = TextEncoder(**options)
    [batch] = pairs.batches
    return encoder.encode(batch.blind(show_cue=encoder.sees_cue)).item(0)


@pytest.mark.parametrize(
    ("text", "left", "right"),
    [
        ("We left the camp because it froze at night.", "We left the camp", "Because it froze at night"),
        ("Because it froze at night, we left the camp.", "Because it froze at night", "We left the camp"),
    ],
)
def test_a_cue_goes_back_where_it_stood_unless_its_set_hides_it(text, left, right):
    pairs = df.mine({"id": "d", "text": text}, miners=["cues"], jobs=1)
    assert spans(pairs, cue=True) == {"left": left, "right": right}
    hidden = df.mine({"id": "d", "text": text}, miners=["cues"], filters=["hide-cue"], jobs=1)
    assert spans(hidden, cue=True) == spans(pairs) and "ecause" not in str(spans(pairs))


def test_a_cue_that_is_still_in_its_span_is_not_doubled():
    pairs = df.PairSet.of([{"left": "It froze", "right": "So, we left", "cue": "so"}])
    assert spans(pairs, cue=True) == spans(pairs)


def test_the_neighbours_of_a_row_come_from_the_other_rows_of_its_document(write):
    sentences = {"1-2": "One .", "3-4": "Two .", "5-6": "Three .", "7-8": "Four .", "11-12": "Six ."}
    rows = [("d", "3-4", "5-6"), ("d", "1-2", "3-4"), ("d", "7-8", "11-12"), ("e", "3-4", "5-6")]
    header = [
        "doc",
        "unit1_toks",
        "unit2_toks",
        "unit1_txt",
        "unit2_txt",
        "s1_toks",
        "s2_toks",
        "unit1_sent",
        "unit2_sent",
        "label",
    ]
    lines = [[doc, *[a, b, sentences[a], sentences[b]] * 2, "x"] for doc, a, b in rows]
    path = write("a.rels", "".join("\t".join(line) + "\n" for line in [header, *lines]))
    pairs = df.read_pairs(path, reader="rels:neighbours=2")
    assert [(each.neighbours.before, each.neighbours.after) for each in pairs.records()] == [
        (("One .",), ("Four .",)),
        ((), ("Three .", "Four .")),
        (("Two .", "Three ."), ()),
        ((), ()),
    ]
    assert spans(pairs, context=1) == {"left": "Two", "right": "Three", "before": "One.", "after": "Four."}
