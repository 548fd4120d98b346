from typing import ClassVar

import numpy as np
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import discoframe as df
from discoframe_plugins.classifiers import estimators
from discoframe_plugins.classifiers.sklearn import SklearnClassifier

OPENINGS = {"cause": "it rained so", "contrast": "it shone yet", "no-relation": "cats purr and"}
PAIRS = [
    {"doc": f"d{i}", "left": f"{opening} w{i % 7}", "right": f"we left w{i % 5}", "label": label}
    for i in range(15)
    for label, opening in OPENINGS.items()
]
LABELS = [pair["label"] for pair in PAIRS]


def train(classifier, pairs=PAIRS, **options):
    return df.train(pairs, **{"encoders": "words", "classifier": classifier, "jobs": 1} | options)


def test_the_scores_are_those_of_scikit_learn_on_the_same_words():
    texts = [[f"{side}:{word}" for side in ("left", "right") for word in pair[side].split()] for pair in PAIRS]
    matrix = TfidfVectorizer(analyzer=list).fit_transform(texts)
    expected = LogisticRegression(C=3).fit(matrix, LABELS).predict_proba(matrix)
    np.testing.assert_allclose(train("sklearn:parameters={C=3}").probabilities(PAIRS), expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize(
    "name", ["LogisticRegression", "LinearSVC", "SGDClassifier", "RidgeClassifier", "GaussianNB", "MLPClassifier"]
)
def test_it_learns_and_is_saved_without_pickle(tmp_path, name, labels):
    pairs = [pair for pair in PAIRS if pair["label"] in list(OPENINGS)[:labels]]
    assert SklearnClassifier(estimator=name).unsaveable is None
    model = train(f"sklearn:estimator={name},ngram=2", pairs)
    assert [each.label for each in model.predict(pairs)] == [pair["label"] for pair in pairs]
    np.testing.assert_allclose(model.probabilities(pairs).sum(axis=1), 1)
    model.save(tmp_path / "model")
    np.testing.assert_allclose(df.load(tmp_path / "model").probabilities(pairs), model.probabilities(pairs))


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "SVC", "KNeighborsClassifier"])
def test_one_that_needs_pickle_says_so_before_reading_and_works_in_memory(cli, name):
    message = cli("train", "absent.jsonl", "--classifier", f"sklearn:estimator={name}", "-o", "model").error
    assert f"cannot be saved: what {name} learns" in message
    model = train(f"sklearn:estimator={name}")
    assert [each.label for each in model.predict(PAIRS)] == LABELS
    with pytest.raises(df.DiscoFrameError, match="would need pickle"):
        model.save("model")


def test_an_experiment_goes_on_without_saving_such_a_model(write, tmp_path):
    data = {"d": {"path": str(write("pairs.jsonl", PAIRS))}}
    model = {"classifier": "sklearn:estimator=DecisionTreeClassifier"}
    results = df.run({"jobs": 1, "data": data, "model": model, "evaluation": {"folds": 3}}, tmp_path / "run")
    assert results.rows[0]["accuracy"] == 1
    assert not (tmp_path / "run/model").exists()


def test_a_plain_estimator_object_is_saved_by_name_and_is_left_unfitted(tmp_path):
    given = LinearSVC(C=0.5)
    train(SklearnClassifier(estimator=given)).save(tmp_path / "model")
    assert df.load(tmp_path / "model").classifier.estimator.C == 0.5
    assert not hasattr(given, "coef_")


def test_a_compound_estimator_object_trains_but_cannot_be_saved():
    voting = VotingClassifier([("a", MultinomialNB()), ("b", LogisticRegression())])
    classifier = SklearnClassifier(estimator=voting, parameters={"a__alpha": 0.1})
    assert "would need pickle" in classifier.unsaveable
    assert [each.label for each in train(classifier).predict(PAIRS)] == LABELS


def test_numbers_reach_the_estimator():
    class Rained:
        view: ClassVar = df.Dense

        def encode(self, pairs):
            return df.Dense([[100 * ("rained" in text), "shone" in text] for text in pairs.column("left")])

    assert [each.label for each in train("sklearn", encoders=Rained()).predict(PAIRS)] == LABELS


def test_class_weights_are_given_by_label():
    [prediction] = train("sklearn:parameters={class_weight={contrast=50}}").predict([("", "")])
    assert prediction.label == "contrast"


def test_the_seed_decides_an_estimator_that_draws_lots():
    first, again, other = (train("sklearn:estimator=SGDClassifier", seed=s).probabilities(PAIRS) for s in (1, 1, 2))
    assert (first == again).all()
    assert not (first == other).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("estimator=RandomForest", 'Did you mean "RandomForestClassifier"?'),
        ("estimator=KMeans", 'no classifier "KMeans"'),
        ("estimator=3", "must be a class name"),
        ("estimator=VotingClassifier", "built from other estimators"),
        ("estimator=SelfTrainingClassifier", "built from other estimators"),
        ("parameters={max_itr=5}", 'Did you mean "max_iter"?'),
        ("parameters={C=-1}", "'C' parameter of LogisticRegression must be"),
        ("min_count=999", "no features"),
    ],
)
def test_a_mistake_is_named(cli, write, options, message):
    assert message in cli("train", write("a.jsonl", PAIRS), "--classifier", f"sklearn:{options}", "-o", "m").error


def test_a_matrix_too_large_to_hold_in_full_is_refused(monkeypatch):
    monkeypatch.setattr(estimators, "_MOST_DENSE_CELLS", 100)
    with pytest.raises(df.DiscoFrameError, match="GaussianNB takes no sparse input"):
        train("sklearn:estimator=GaussianNB")
