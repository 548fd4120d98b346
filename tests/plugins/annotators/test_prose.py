import pytest

import discoframe as df


def sentences(text):
    [document] = df.annotate(df.Document("d", text), annotators="prose", jobs=1)
    return [" ".join(sentence.words) for sentence in document.sentences]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Results\nThe effect was small in every group.", ["Results", "The effect was small in every group ."]),
        ("We are all going to move to\nLeeds in the spring.", ["We are all going to move to Leeds in the spring ."]),
        ("# Title\nsome text", ["Title", "some text"]),
        ("To do:\n- pack\n  the bags\n2) leave\n(c) rest", ["To do :", "pack the bags", "leave", "rest"]),
        (
            "The number of boats in the harbour rose to\n25. Then it fell again, as it does each year.",
            ["The number of boats in the harbour rose to 25 .", "Then it fell again , as it does each year ."],
        ),
        ("---\ntitle: News\n---\nWe left.\n\n<!-- To do. -->", ["We left ."]),
        ("4.2 The fee is due.", ["The fee is due ."]),
        ("[09:14] ann: hi there\n<bo> hello\nCy Li: bye", ["hi there", "hello", "bye"]),
        (
            "We give you just one more good\nreason: it is late.",
            ["We give you just one more good reason : it is late ."],
        ),
        ("no\n> We left\n> early\n> > why", ["no", "We left early", "why"]),
        ("**Run** it\n```\nif a and b\n```\n| a | b |\n---\nDone", ["Run it", "Done"]),
        ("```\nThe fence is never closed.", ["The fence is never closed ."]),
    ],
)
def test_sentences_follow_the_layout(text, wanted):
    assert sentences(text) == wanted
    [for_mining], [for_analysis] = (df.annotate(df.Document("d", text), annotators=a, jobs=1) for a in ((), "prose"))
    assert for_mining.bounds == for_analysis.bounds


@pytest.mark.parametrize("unit", ["word ", "line of words\n", "x"])
def test_a_sentence_with_no_end_is_cut_and_nothing_is_lost(unit):
    pieces = sentences(unit * 3000)
    assert max(map(len, pieces)) <= 2000
    assert "".join("".join(pieces).split()) == "".join(unit.split()) * 3000
