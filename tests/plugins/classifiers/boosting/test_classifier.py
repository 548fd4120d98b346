import pickle
import subprocess
import sys

import numpy as np
import pytest

import discoframe as df
from discoframe_plugins.classifiers.boosting.classifier import Boosting

FILLERS = ["index", "average", "shares", "futures", "stocks", "bonds", "options", "funds", "gauge", "list"]


def market():
    """Only `dow jones * sank` on the left tells the labels apart."""
    wordings = {"fall": ["dow jones {} sank"], "other": ["{} dow jones sank", "sank dow jones {}", "dow {} {} sank"]}
    wordings["other"] += ["jones {} sank", "dow jones sank {}", "jones dow {} sank"]
    return [
        {"left": wording.format(filler, filler), "right": "traders watched", "label": label}
        for label, own in wordings.items()
        for wording in own
        for filler in FILLERS
    ]


def noisy(count, seed, signal=0.6):
    rng = np.random.default_rng(seed)
    pairs = []
    for label in rng.integers(3, size=count).tolist():
        hint = label if rng.random() < signal else rng.integers(3)
        left, right = (" ".join(f"w{word}" for word in rng.integers(200, size=5)) for _ in range(2))
        pairs.append({"left": left, "right": f"hint{hint} {right}", "label": "abc"[label]})
    return pairs


def train(pairs, classifier, encoders=("words",)):
    return df.train(pairs, encoders=encoders, classifier=classifier, jobs=1)


def training(views, labels, weights=None, cuts=()):
    labels = np.array(labels)
    weights = np.ones(len(labels)) if weights is None else np.array(weights, float)
    batches = [
        df.Examples(
            inputs=[view.take(rows) if isinstance(view, df.Symbols) else df.Dense(view.values[rows]) for view in views],
            labels=labels[rows],
            weights=weights[rows],
            groups=rows.astype(np.uint64),
            cues=[None] * len(rows),
        )
        for rows in np.split(np.arange(len(labels)), cuts)
    ]
    return df.Training(batches=batches, labels=tuple("abc"[: labels.max() + 1]))


def encoded(pairs):
    [view] = df.encode(pairs, "words", jobs=1)
    return view, ["abc".index(pair["label"]) for pair in pairs]


def test_a_wildcard_matches_exactly_one_symbol_even_an_unknown_one():
    model = train(market(), "boosting:rounds=1,ngram=4,sparse=true")
    [rule] = model.classifier.features()
    assert rule.feature == "left: dow jones * sank"
    assert rule.weights[0] > 0 > rule.weights[1]
    asked = [
        ("the Dow Jones industrials sank", ""),
        ("dow jones sank", ""),
        ("dow jones industrial average sank", ""),
        ("", "dow jones index sank"),
        ("dow jones index", "sank"),
    ]
    assert [prediction.label for prediction in model.predict(asked)] == ["fall", "other", "other", "other", "other"]


def test_an_asterisk_in_the_text_is_no_wildcard():
    view = df.Symbols.from_pairs([("a*b", ""), ("a*c*b", ""), ("a*b", ""), ("acb", "")])
    model = Boosting(rounds=1).fit(training([view], [0, 1, 0, 1]))
    assert [rule.feature for rule in model.features()] == [r"left: a \* b"]
    assert model.predict([view]).argmax(axis=1).tolist() == [0, 1, 0, 1]


def test_the_rules_that_explain_a_pair_add_up_to_its_probabilities():
    view, labels = encoded(noisy(300, 0))
    views = [df.Dense(np.random.default_rng(0).normal(labels)[:, None]), view]
    model = Boosting().fit(training(views, labels))
    explained = model.explain(views)
    assert {rule.view for rules in explained for rule in rules} == {0, 1}
    moved = np.array([sum((np.array(rule.weights) for rule in rules), np.zeros(3)) for rules in explained])
    rest = np.log(model.predict(views)) - moved
    np.testing.assert_allclose(rest - rest[:, :1], np.tile(rest[0] - rest[0, 0], (300, 1)), atol=1e-9)


def test_a_threshold_lies_between_the_values_and_a_missing_value_is_the_lowest():
    numbers = df.Dense([[1], [np.nan], [2], [4], [np.inf], [-np.inf]])
    model = Boosting(rounds=1).fit(training([numbers], [0, 0, 0, 1, 1, 0]))
    assert [rule.feature for rule in model.features()] == ["value 0 > 3"]
    assert model.predict([df.Dense([[2.9], [3.1], [np.nan]])]).argmax(axis=1).tolist() == [0, 1, 0]


def test_a_weight_counts_as_that_many_copies():
    view, labels = encoded(noisy(60, 1))
    copies = np.random.default_rng(0).integers(3, size=60)
    rows = np.arange(60).repeat(copies)
    weighted = Boosting(rounds=40).fit(training([view], labels, copies))
    copied = Boosting(rounds=40).fit(training([view.take(rows)], np.array(labels)[rows]))
    np.testing.assert_allclose(weighted.predict([view]), copied.predict([view]), atol=1e-9)


def test_no_weight_at_all_is_refused():
    with pytest.raises(df.DiscoFrameError, match="weight 0"):
        Boosting().fit(training([df.Dense([[0], [1]])], [0, 1], [0, 0]))


def test_batches_change_neither_the_model_nor_a_prediction():
    view, labels = encoded(noisy(200, 2))
    whole, cut = (Boosting(max_rounds=100).fit(training([view], labels, cuts=cuts)) for cuts in ((), (1, 90)))
    singly = [cut.predict([view.take(np.array([pair]))])[0] for pair in range(200)]
    np.testing.assert_array_equal(whole.predict([view]), singly)


def test_auto_stops_before_it_learns_noise_and_is_as_sure_as_it_is_right():
    pairs, unseen = noisy(1500, 3), noisy(1500, 4)
    auto, long = train(pairs, "boosting"), train(pairs, "boosting:rounds=1000")
    assert auto.classifier.rounds < 100
    accuracy = df.evaluate(auto, unseen, jobs=1).accuracy
    assert accuracy > df.evaluate(long, unseen, jobs=1).accuracy
    probabilities = auto.probabilities(unseen)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.06)


def test_calibrating_fixed_rounds_cures_overconfidence_and_changes_no_label():
    pairs, unseen = noisy(600, 3), noisy(1500, 4)
    raw, calibrated = (train(pairs, f"boosting:rounds=600,calibrate={on}") for on in ("false", "true"))
    np.testing.assert_array_equal(*(model.probabilities(unseen).argmax(axis=1) for model in (raw, calibrated)))
    accuracy = df.evaluate(raw, unseen, jobs=1).accuracy
    assert raw.probabilities(unseen).max(axis=1).mean() > accuracy + 0.15
    assert calibrated.probabilities(unseen).max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)


def test_auto_goes_on_while_there_is_more_to_learn():
    pairs = [{"left": f"w{i % 150} m{i}", "right": f"n{i}", "label": "abc"[i % 3]} for i in range(1500)]
    model = train(pairs, "boosting:max_rounds=400")
    assert 100 < model.classifier.rounds <= 400
    assert df.evaluate(model, pairs, jobs=1).accuracy == 1


@pytest.mark.parametrize("encoder", ["words:punctuation=false", "shape:numeric=true"])
def test_pairs_with_nothing_to_test_give_the_commonest_label(encoder):
    model = train([{"left": "...", "right": "?", "label": label} for label in "abbb"], "boosting", [encoder])
    assert list(model.classifier.features()) == []
    assert [prediction.label for prediction in model.predict([("", ""), ("雨", "é")])] == ["b", "b"]


def test_a_saved_or_pickled_model_predicts_and_reads_the_same(tmp_path):
    pairs = noisy(200, 5)
    model = train(pairs, "boosting:rounds=200,sparse=true", ["words", "shape:numeric=true"])
    assert {rule.view for rule in model.classifier.features()} == {0, 1}
    model.save(tmp_path / "model")
    for copy in (df.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.probabilities(pairs), model.probabilities(pairs))
        assert list(copy.classifier.features()) == list(model.classifier.features())


def test_predicting_does_not_import_the_compiler(tmp_path):
    train(market(), "boosting:rounds=5").save(tmp_path / "model")
    code = "import sys, discoframe as df; df.load(sys.argv[1]).predict([('a', 'b')]); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True) == "False\n"


def test_the_commands_train_and_predict(cli, write):
    write("pairs.jsonl", market())
    choice = "boosting:rounds=30,ngram=4,sparse=true"
    assert cli("train", "pairs.jsonl", "-o", "model", "--encoder", "words", "--classifier", choice).code == 0
    assert all(row["predicted"] == row["label"] for row in cli("predict", "model", "pairs.jsonl").records)


@pytest.mark.parametrize(("option", "advice"), [("rounds=0", "at least 1"), ("rounds=best", '"auto"')])
def test_a_bad_number_of_rounds_is_refused(cli, write, option, advice):
    write("pairs.jsonl", market())
    assert advice in cli("train", "pairs.jsonl", "-o", "model", "--classifier", f"boosting:{option}").error
