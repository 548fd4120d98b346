import subprocess
import sys

import numpy as np
import pytest

import discoframe as df
from discoframe_plugins.classifiers.calibration import softmax
from discoframe_plugins.classifiers.linear import columns, counting
from discoframe_plugins.classifiers.linear.classifier import Linear


def train(pairs, classifier="linear", encoders=("words",)):
    return df.train(pairs, encoders=encoders, classifier=classifier, jobs=1)


def records(*rows):
    return [{"left": left, "right": right, "label": label} for left, right, label in rows]


def labels_of(model, pairs):
    return [prediction.label for prediction in model.predict(pairs)]


def fit_numbers(values, labels, weights=None, **options):
    batch = df.Examples(
        inputs=[df.Dense(values)],
        labels=np.array(labels),
        weights=np.ones(len(labels)) if weights is None else np.array(weights, float),
        groups=np.arange(len(labels), dtype=np.uint64),
        cues=[None] * len(labels),
    )
    return Linear(**options).fit(df.Training(batches=[batch], labels=("a", "b")))


def test_two_pairs_are_enough():
    model = train(records(("it rained", "we left", "cause"), ("he ran", "she sat", "contrast")))
    assert labels_of(model, [("it rained", "they left"), ("he ran", "Jo sat")]) == ["cause", "contrast"]


@pytest.mark.parametrize(
    ("first", "second", "options", "without"),
    [
        (("x a b y", "r"), ("x b a y", "r"), "edges=0", "edges=0,ngram=1"),
        (("l", "so we left"), ("l", "we so left"), "ngram=1", "ngram=1,edges=0"),
    ],
)
def test_word_order_counts_through_ngrams_and_edges(first, second, options, without):
    pairs = records((*first, "first"), (*second, "second"))
    assert labels_of(train(pairs, f"linear:{options}"), pairs) == ["first", "second"]
    one, other = train(pairs, f"linear:{without}").probabilities(pairs)
    assert one == pytest.approx(other)


def test_word_pairs_learn_what_neither_word_tells_alone():
    moves = ("rose", "fell")
    pairs = records(*((f"a {x} b", f"c {y} d", "same" if x == y else "other") for x in moves for y in moves))
    assert df.evaluate(train(pairs, "linear:edges=0,paired=10"), pairs).accuracy == 1
    assert df.evaluate(train(pairs, "linear:edges=0"), pairs).accuracy < 1


def test_edges_of_different_views_are_paired():
    pairs = [
        {"left": "x", "right": word, "direction": direction, "label": "ab"[(word == "so") == (direction == "1<2")]}
        for word in ("so", "as")
        for direction in ("1<2", "1>2")
    ]
    assert df.evaluate(train(pairs, encoders=["words", "direction"]), pairs).accuracy == 1


def test_probabilities_are_as_sure_as_the_predictions_are_right(make_pairs):
    asked = make_pairs(2000, signal=0.5, seed=1)

    def excess(classifier):
        model = train(make_pairs(1500, signal=0.5), classifier)
        return model.probabilities(asked).max(axis=1).mean() - df.evaluate(model, asked).accuracy

    assert abs(excess("linear")) < 0.05
    assert abs(excess("linear:loss=hinge")) < 0.05
    assert abs(excess("linear:cost=0.01")) < 0.05
    assert excess("linear:cost=0.01,calibrate=false") < -0.05


def test_a_pair_counts_by_its_weight():
    fitted = fit_numbers([[0], [0]], [0, 1], [3, 1], cost=5.0)
    assert fitted.predict([df.Dense([[0]])])[0] == pytest.approx([0.75, 0.25], abs=0.04)


def test_a_pair_of_no_weight_plays_no_part():
    asked = [df.Dense([[0.2], [5]])]
    plain, padded = fit_numbers([[0], [1]], [0, 1]), fit_numbers([[0], [1], [900]], [0, 1, 0], [1, 1, 0])
    assert np.array_equal(plain.predict(asked), padded.predict(asked))
    with pytest.raises(df.DiscoFrameError, match="weight 0"):
        fit_numbers([[0], [1]], [0, 1], [0, 0])


def test_numbers_may_be_huge_constant_or_missing():
    values = [[1e30, 7, np.nan], [2e30, 7, np.nan], [8e30, 7, np.inf], [9e30, 7, np.nan]]
    found = fit_numbers(values, [0, 0, 1, 1]).predict([df.Dense([[0, 9, 1], [3e38, 7, 1], [np.nan, 7, -np.inf]])])
    assert found[:2].argmax(axis=1).tolist() == [0, 1]
    assert found[2] == pytest.approx([0.5, 0.5], abs=0.05)


def test_a_prediction_does_not_depend_on_the_other_pairs_asked(make_pairs):
    model = train(make_pairs(), "linear:paired=30,ngram=3,edges=3", ["words", "overlap", "endings"])
    asked = [("", ""), ("œuf 雨", ""), *((pair["left"], pair["right"]) for pair in make_pairs(1100, seed=1))]
    together = model.probabilities(asked)
    for row in (0, 1, 2, 1023, 1024, 1101):
        assert np.array_equal(model.probabilities([asked[row]])[0], together[row])


def test_the_evidence_and_the_bias_add_up_to_the_prediction(make_pairs):
    pairs = make_pairs(100)
    model = train(pairs, encoders=["overlap", "words"])
    [batch] = df.PairSet.of(pairs[:5]).annotated_by(model.recipe.plan).batches
    views, fitted = [encoding.encode(batch) for encoding in model.encodings], model.classifier
    sums = np.array([np.sum([each.weights for each in evidence], axis=0) for evidence in fitted.explain(views)])
    assert softmax(sums + fitted.steps[-1] * fitted.sizes[-1]) == pytest.approx(fitted.predict(views), abs=1e-5)


def test_explanations_and_features_name_the_telling_word_and_its_encoder(make_pairs):
    model = train(make_pairs(), encoders=["overlap", "words"])
    for reason in (model.explain(("one two", "three markcause")).reasons[0], model.features()["cause"][0]):
        assert (reason.feature, reason.encoder) == ("right ends: markcause", "words")


def test_max_features_bounds_the_model(make_pairs):
    assert len(train(make_pairs(), "linear:max_features=50").classifier.steps) == 50 + 1


def test_a_model_with_no_features_left_gives_the_commoner_label():
    pairs = records(("a", "b", "x"), ("c", "d", "y"), ("e", "f", "y"))
    assert labels_of(train(pairs, "linear:min_count=99"), pairs) == ["y"] * 3


def test_too_many_views_are_refused(make_pairs):
    with pytest.raises(df.DiscoFrameError, match="at most 16"):
        train(make_pairs(20), encoders=[f"words:vocabulary={size}" for size in range(1, 18)])


def test_a_saved_model_predicts_the_same_with_numpy_alone(make_pairs, tmp_path):
    model = train(make_pairs(signal=0.7), encoders=None)
    model.save(tmp_path / "model")
    script = (
        "import sys, discoframe as df; print(df.load(sys.argv[1]).probabilities([('a b', 'c markcause')]).tolist());"
        "print({'sklearn', 'scipy', 'numba', 'torch'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True)
    assert printed.splitlines() == [str(model.probabilities([("a b", "c markcause")]).tolist()), "set()"]


def test_emphasis_gives_a_word_that_tells_the_label_more_say(make_pairs):
    def confidence(emphasis):
        classifier = {"use": "linear", "emphasis": emphasis, "cost": 0.05, "calibrate": False}
        model = df.train(make_pairs(300), encoders=["words"], classifier=classifier, jobs=1)
        return model.probabilities(make_pairs(seed=1)).max(axis=1).mean()

    assert confidence(0.5) > confidence(0) + 0.05


def test_emphasis_learns_nothing_from_the_pairs_that_calibrate(make_pairs):
    model = df.train(make_pairs(1500, signal=0), encoders=["words"], classifier="linear:emphasis=1", jobs=1)
    assert model.probabilities(make_pairs(seed=1, signal=0)).max(axis=1).mean() < 0.56


def test_a_set_that_is_read_and_counted_in_parts_gives_the_same_model(make_pairs, monkeypatch):
    def probabilities():
        model = train(make_pairs(200), "linear:max_features=300,emphasis=0.25", ["words", "overlap"])
        return model.probabilities(make_pairs(30, seed=1))

    whole = probabilities()
    monkeypatch.setattr(columns, "_CHUNK", 16)
    monkeypatch.setattr(counting, "_KEYS_AT_ONCE", 1000)
    monkeypatch.setattr("discoframe_plugins.classifiers.linear.classifier._PAIRS_KEPT", 0)
    assert probabilities() == pytest.approx(whole, abs=1e-6)
