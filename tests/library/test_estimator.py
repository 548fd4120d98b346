import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import discoframe as df
from discoframe_plugins.classifiers.naive_bayes.classifier import NaiveBayes

X = [(f"{['It rained', 'It shone', 'Cats purr'][i % 3]} w{i}", f"we left w{i}") for i in range(24)]
Y = ["Cause", "contrast", "no relation"] * 8
PLUGIN = """
import discoframe as df

class Split:
    def encode(self, pairs):
        return df.Symbols.from_pairs((pair.left.text.split(), pair.right.text.split()) for pair in pairs)

discoframe_encoders = df.hookimpl(lambda: {"split": Split})
"""


@pytest.mark.parametrize(
    "pairs",
    [
        X,
        np.array(X),
        np.array(X, object),
        pd.DataFrame(X, columns=["first", "second"], index=range(100, 124)),
        pd.DataFrame([{"right": right, "label": 1.5, "left": left, "note": None} for left, right in X]),
        [{"left": left, "right": right, "label": "wrong"} for left, right in X],
        df.PairSet.of(X),
    ],
    ids=["tuples", "strings", "objects", "two columns", "named columns", "dicts", "PairSet"],
)
def test_cross_val_score_takes_pairs_in_any_form(pairs):
    assert cross_val_score(df.Estimator(), pairs, Y, cv=2, error_score="raise").tolist() == [1, 1]


@pytest.mark.parametrize("y", [Y, [10, 9, 100] * 8, [True, False, False] * 8, pd.Categorical(Y), ["a", "A", ""] * 8])
def test_labels_come_back_as_they_were_given(y):
    fitted = df.Estimator().fit(X, y)
    assert fitted.predict(X).tolist() == list(y)
    assert fitted.classes_.tolist() == sorted(set(y))
    assert fitted.classes_[fitted.predict_proba(X).argmax(axis=1)].tolist() == list(y)


def test_grid_search_sets_the_options_of_components():
    grid = {"encoders__vocabulary": np.array([1, 50]), "classifier__smoothing": np.array([0.5])}
    search = GridSearchCV(df.Estimator(classifier="naive-bayes"), grid, cv=2, error_score="raise").fit(X, Y)
    recipe = search.best_estimator_.model_.recipe
    assert search.cv_results_["mean_test_score"].tolist() == pytest.approx([1 / 3, 1])
    assert (recipe.encoders[0].options["vocabulary"], recipe.classifier.options["smoothing"]) == (50, 0.5)


def test_options_apply_to_a_component_that_is_set_in_the_same_call():
    estimator = df.Estimator(encoders=["words", "stems"])
    estimator.set_params(classifier__parameters__C=2, classifier="sklearn", encoders__stems__vocabulary=9)
    assert estimator.classifier == {"use": "sklearn", "parameters": {"C": 2}}
    assert estimator.encoders == ["words", {"use": "stems", "vocabulary": 9}]


def test_setting_an_option_changes_nothing_that_the_caller_holds():
    table, instance = {"use": "words"}, NaiveBayes(cutoff=2)
    estimator = df.Estimator(encoders=table, classifier=instance).set_params(encoders__rare=1, classifier__smoothing=3)
    assert (table, estimator.classifier) == ({"use": "words"}, NaiveBayes(cutoff=2, smoothing=3))


def test_a_registry_survives_cloning_and_parallel_folds(write):
    estimator = clone(
        df.Estimator(encoders="split", classifier="majority", registry=df.Registry([write("p.py", PLUGIN)]))
    )
    assert is_classifier(estimator)
    scores = cross_val_score(estimator, X, Y, cv=2, n_jobs=2, error_score="raise")
    assert scores.tolist() == pytest.approx([1 / 3, 1 / 3])


def test_a_fitted_estimator_can_be_pickled():
    assert pickle.loads(pickle.dumps(df.Estimator().fit(X, Y))).predict(X).tolist() == Y


def test_a_class_that_the_filters_empty_has_no_probability():
    fitted = df.Estimator(filters="length:max=3").fit([*X, ("one two three four", "we left")], [*Y, "Brief"])
    assert (fitted.classes_[0], fitted.predict_proba(X)[:, 0].max()) == ("Brief", 0)
    assert fitted.predict(X).tolist() == Y


def test_mistakes_are_named():
    with pytest.raises(NotFittedError):
        df.Estimator().predict(X)
    with pytest.raises(df.DiscoFrameError, match="24 pairs, and y has 3"):
        df.Estimator().fit(X, Y[:3])
    with pytest.raises(df.DiscoFrameError, match="two columns"):
        df.Estimator().fit(np.array([("a", "b", "c")] * 24), Y)
    with pytest.raises(df.DiscoFrameError, match='Did you mean "smoothing"'):
        df.Estimator(classifier="naive-bayes").set_params(classifier__smothing=1).fit(X, Y)
