import pytest

import discoframe as df


def shapes(left, right="and so on"):
    [view] = df.encode([(left, right)], "shape", jobs=1)
    return view[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“We left,”", "words:2 starts:“A ends:,”"),
        ("it froze all night long .", "words:6-7 starts:a ends:."),
        ("12 were\nlate", "words:3 starts:0 ends:word"),
        ("  Échec  ", "words:1 starts:A ends:word"),
        ("雨が降った。", "words:1 starts:a ends:。"),
        ("...", "words:1 starts:.. ends:.."),
        ("so " * 80, "words:75+ starts:a ends:word"),
    ],
)
def test_a_span_is_its_length_and_its_edges(text, expected):
    assert shapes(text)[0] == expected.split()


def test_other_words_in_the_same_shape_give_the_same_symbols():
    assert shapes("Rain fell hard,", "we hid.") == shapes("Owls eat mice,", "you know.")


@pytest.mark.parametrize("encoder", ["shape", "shape:numeric=true"])
def test_empty_spans_have_a_shape(encoder):
    [view] = df.encode([("", ""), ("A", "")], encoder, jobs=1)
    assert view.item(0) != view.item(1)


def test_numbers_give_exact_lengths_by_side():
    [view] = df.encode([("a", "b"), ("We left", "it froze hard.")], "shape:numeric=true", jobs=1)
    assert view.item(1)["values"] == {
        "left words": 2,
        "left characters": 7,
        "left starts with a capital": 1,
        "left ends with punctuation": 0,
        "right words": 3,
        "right characters": 14,
        "right starts with a capital": 0,
        "right ends with punctuation": 1,
    }


def test_naive_bayes_finds_a_label_that_punctuation_gives_away():
    pairs = [{"left": f"Thing {i} fell,", "right": f"thing {i} rose", "label": "comma"} for i in range(10)]
    pairs += [{"left": f"Thing {i} fell.", "right": f"Thing {i} rose", "label": "stop"} for i in range(10)]
    model = df.train(pairs, encoders=["shape"], classifier="naive-bayes", jobs=1)
    predictions = model.predict([("Owls eat mice,", "cats do too"), ("Owls eat mice.", "Cats do too")])
    assert [prediction.label for prediction in predictions] == ["comma", "stop"]
