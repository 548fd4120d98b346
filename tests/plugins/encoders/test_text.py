import pytest

import discoframe as df
from discoframe_plugins.encoders.text import TextEncoder


def written(*texts, **options):
    view = TextEncoder(**options).encode(df.PairSet.of([(text, text) for text in texts]).batches[0])
    assert view.left == view.right
    return view.left


@pytest.mark.parametrize(
    ("running", "tokenised", "expected"),
    [
        ("we can’t,” she said", "“ We ca n't , ” she said .", "We can't,\" she said"),
        ("he said “no” twice", "He said `` no '' twice !", 'He said "no" twice'),
        ("the ‘new’ mayor's car", "The ' new ' mayor 's car", "The 'new' mayor's car"),
        ("the pupils' books", "The pupils ' books", "The pupils' books"),
        ("a well-known (old) road", "A well - known -LRB- old -RRB- road ,", "A well-known (old) road"),
        ("it cost $5.50, or 3%", "It cost $ 5.50 , or 3 % .", "It cost $5.50, or 3%"),
        ("it fell to -5 and/or .5", "It fell to -5 and / or .5", "It fell to -5 and/or .5"),
        ("I cannot—we're gonna\nwait", "I can not -- we 're gon na wait", "I can not—we're gonna wait"),
        ("e\u0301lan in the U.S. Senate", "Élan in the U.S. Senate", "Élan in the U.S. Senate"),
        ("", " . ", ""),
        ("雨が降った。", "雨が降った", "雨が降った"),
    ],
)
def test_mined_and_tokenised_spans_are_written_alike(running, tokenised, expected):
    assert written(running, tokenised) == [expected, expected]


def test_each_change_can_be_turned_off():
    text = "we ca n’t go ?"
    assert written(text, same_edges=False) == ["we can't go?"]
    assert written(text, same_spacing=False) == ["We ca n’t go"]
    assert written(text, same_edges=False, same_spacing=False) == [text]


def test_the_first_capital_of_a_mined_span_does_not_tell_its_label(cli, sample, write):
    pairs = write("pairs.jsonl", cli("mine", sample).records)

    def lower_case(encoder):
        return [record for record in cli("encode", pairs, "--encoder", encoder).records if record["right"][0].islower()]

    assert lower_case("text:same_edges=false") and not lower_case("text")
