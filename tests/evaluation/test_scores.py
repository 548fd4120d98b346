import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import discoframe as df
from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.scores import score

answers = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("bcd")), min_size=2, max_size=30)


def scores_of(records, predicted, balanced=False):
    pairs = df.PairSet.of({"left": "x", "right": "y", "doc": "d", **record} for record in records)
    return score(
        Predictions.of(pairs, "bcd", np.array(["bcd".index(label) for label in predicted]), balanced=balanced), pairs
    )


@pytest.mark.filterwarnings("ignore")
@given(answers)
def test_metrics_equal_scikit_learns(answers):
    gold, predicted = zip(*answers, strict=True)
    scores = scores_of([{"label": label} for label in gold], predicted)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(gold, predicted))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(gold, predicted, average="macro"))
    assert scores.kappa == pytest.approx(np.nan_to_num(metrics.cohen_kappa_score(gold, predicted)))
    assert scores.majority == pytest.approx(max(map(gold.count, gold)) / len(gold))
    assert [list(row.values()) for row in scores.confusion.values()] == metrics.confusion_matrix(
        gold, predicted
    ).tolist()
    ours = [(each.precision, each.recall, each.f1, each.support) for each in scores.per_label.values()]
    np.testing.assert_allclose(ours, np.transpose(metrics.precision_recall_fscore_support(gold, predicted)))
    balanced = scores_of([{"label": label} for label in gold], predicted, balanced=True)
    assert balanced.accuracy == pytest.approx(metrics.balanced_accuracy_score(gold, predicted))


def test_a_prediction_that_matches_any_sense_is_right():
    assert scores_of([{"label": "b", "other_labels": ["c"]}] * 3, "bcd").accuracy == pytest.approx(2 / 3)


def test_scores_are_given_by_type_and_by_cue():
    explicit = {"label": "b", "type": "explicit", "cue": "so"}
    scores = scores_of([explicit, explicit, {"label": "c", "type": "implicit"}], "bdc")
    assert {name: each.accuracy for name, each in scores.by_type.items()} == {"explicit": 0.5, "implicit": 1}
    assert {name: each.pairs for name, each in scores.by_cue.items()} == {"so": 2}
