import pytest

import discoframe as df

PAIRS = [("It froze", "we left", "Cause"), ("It rained", "we ran", "cause "), ("I sing", "you hum", "CONTRAST")] * 5


@pytest.mark.parametrize(
    "form",
    [
        df.PairSet.of,
        lambda pairs: df.PairSet.of(df.Pair.of(a, b, label=c) for a, b, c in pairs),
        lambda pairs: df.PairSet.from_records(df.Record(a, b, label=c) for a, b, c in pairs),
    ],
)
def test_a_set_made_in_code_has_the_labels_of_a_list(form):
    model = df.train(form(PAIRS), jobs=1)
    assert model.labels == ("cause", "contrast")
    assert df.evaluate(model, form(PAIRS), jobs=1) == df.evaluate(model, PAIRS, jobs=1)
    assert df.evaluate(model, form(PAIRS), jobs=1).accuracy == 1


def test_labels_that_a_filter_or_an_estimator_spells_are_the_same_labels():
    class Shouting:
        def apply(self, pairs):
            return [pair.replace(label=pair.label.upper()) if "z" in pair.left.text else pair for pair in pairs]

    assert df.train(PAIRS, filters=Shouting(), jobs=1).labels == ("cause", "contrast")
    fitted = df.Estimator().fit([pair[:2] for pair in PAIRS], ["Cause", "Cause", "Contrast"] * 5)
    assert df.evaluate(fitted.model_, PAIRS, jobs=1).accuracy == 1


def test_evaluate_says_when_the_model_lacks_many_of_the_labels(cli, write):
    df.train(PAIRS, jobs=1).save("model")
    rows = [{"left": "a", "right": "b", "label": label} for label in ("reason", "reason", "cause", ["result", "cause"])]
    assert df.evaluate("model", write("a.jsonl", rows), jobs=1).unknown_labels == {"reason": 2}
    assert "2 of 4 pairs have a label that the model lacks (reason)" in cli("evaluate", "model", "a.jsonl").err
    assert "lacks" not in cli("evaluate", "model", write("b.jsonl", rows[2:])).err
