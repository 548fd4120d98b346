import numpy as np
import pytest
from scipy import stats

from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.significance import (
    bootstrap_intervals,
    corrected_t_test,
    fold_scores,
    holm,
    randomisation_tests,
)

TRIALS = 1000


def guesses(random, documents, skill=0.0):
    """Answers to 20 pairs a document. How many are right varies by document, so pairs are not independent."""
    right = random.random((documents, 20)) < random.beta(2, 2, (documents, 1)) + skill
    return right.reshape(1, -1)


def predictions(gold, right):
    return Predictions(("a", "b"), gold, np.where(right, gold, 1 - gold), False)


def groups(documents):
    return np.repeat(np.arange(documents, dtype=np.uint64), 20)


@pytest.mark.parametrize("documents", [8, 40])
def test_intervals_cover_chance_about_as_often_as_they_say(documents):
    random, covered = np.random.default_rng(0), 0
    for trial in range(TRIALS):
        system = predictions(random.integers(2, size=(1, 20 * documents)), guesses(random, documents))
        low, high = bootstrap_intervals([system], groups(documents), trial)[0]["accuracy"]
        covered += low <= 0.5 <= high
    assert 0.93 <= covered / TRIALS <= 0.98


@pytest.mark.parametrize(("skill", "least", "most"), [(0.0, 0.025, 0.075), (0.25, 0.9, 1.0)])
def test_the_paired_test_rejects_at_its_level_and_finds_a_real_difference(skill, least, most):
    random, rejected = np.random.default_rng(0), 0
    for trial in range(TRIALS):
        gold = random.integers(2, size=(1, 600))
        systems = predictions(gold, guesses(random, 30, skill)), predictions(gold, guesses(random, 30))
        rejected += (
            randomisation_tests([systems[:1]], systems[1:], [groups(30)], "accuracy", trial, rounds=400)[0] <= 0.05
        )
    assert least <= rejected / TRIALS <= most


def test_the_corrected_t_test_keeps_its_level_where_the_plain_one_does_not():
    random, corrected, plain = np.random.default_rng(0), 0, 0
    for _ in range(TRIALS):
        gold, features = random.integers(2, size=200), random.normal(size=(2, 200, 20))
        folds = np.array([random.permutation(200) % 10 for _ in range(5)])
        scores = []
        for x in features:
            # A nearest-centroid classifier for each fold, on features that say nothing.
            weights = np.array([[(x.T * (2 * gold - 1)) @ (row != fold) for fold in range(10)] for row in folds])
            predicted = np.einsum("rnf,nf->rn", weights[np.arange(5)[:, None], folds], x) > 0
            scores.append(
                fold_scores(Predictions(("a", "b"), np.tile(gold, (5, 1)), predicted * 1, False), folds, "accuracy", 10)
            )
        corrected += corrected_t_test(scores[0] - scores[1], 10) <= 0.05
        plain += stats.ttest_rel(*scores).pvalue <= 0.05
    assert 0.02 <= corrected / TRIALS <= 0.1
    assert plain / TRIALS > 0.3


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_one_document_gives_no_interval():
    assert bootstrap_intervals([predictions(np.zeros((1, 20), int), np.ones((1, 20), bool))], groups(1), 0) == [{}]


def test_systems_that_are_resampled_together_get_what_each_would_get_alone():
    random = np.random.default_rng(0)
    gold = random.integers(2, size=(1, 200))
    first, *rest = systems = [predictions(gold, random.random(gold.shape) < 0.5 + n / 200) for n in range(40)]
    keys = groups(10)
    assert bootstrap_intervals(systems, keys, 1) == [bootstrap_intervals([each], keys, 1)[0] for each in systems]
    together = randomisation_tests([[each] for each in rest], [first], [keys], "macro_f1", 1)
    assert together == [randomisation_tests([[each]], [first], [keys], "macro_f1", 1)[0] for each in rest]
    assert min(together) < 0.05 < max(together)
