from typing import ClassVar

import numpy as np
import pytest

import discoframe as df


class Recorder:
    """Answers with the labels' shares, and remembers what each fit was given."""

    continues: ClassVar = True

    def __init__(self):
        self.fits = []

    def fit(self, data):
        self.fits.append(data)
        return self

    restore = fit

    def predict(self, views):
        weights = self.fits[-1].label_weights()
        return np.tile(weights / weights.sum(), (len(views[0]), 1))


@pytest.fixture
def fits(write):
    def run(sets, evaluation, **options):
        recorder = Recorder()
        data = {name: {"path": write(f"{name}.jsonl", rows), **options.get(name, {})} for name, rows in sets.items()}
        model = {"encoders": "words", "classifier": recorder}
        df.run({"jobs": 1, "data": data, "model": model, "evaluation": evaluation})
        return recorder.fits

    return run


def test_sets_are_mixed_with_their_weights_and_one_fit_serves_as_the_final_model(fits, make_pairs):
    sets = {"a": make_pairs(100), "b": make_pairs(200, ("cause", "other"), seed=1, prefix="b")}
    sets["test"] = [*make_pairs(50, seed=2, prefix="t"), sets["b"][0] | {"doc": "t0"}]
    [data] = fits(sets, {"train": ["a", "b"], "test": "test"}, b={"weight": 0.25})
    assert data.labels == ("cause", "contrast", "other")
    assert data.label_weights().sum() == 100 + 199 * 0.25


def test_a_mixed_set_loses_the_documents_of_each_held_out_fold(fits, make_pairs):
    sets = {"a": make_pairs(100), "b": make_pairs(200, seed=1)}
    sizes = [data.label_weights().sum() for data in fits(sets, {"train": ["a", "b"], "folds": 4})]
    assert sizes == [75 + 175] * 4 + [300]


def test_pre_training_on_cues_comes_first_and_shares_the_vocabulary(fits, make_pairs):
    cued = [
        record | {"cue": ("so", "but", "yet")[n % 3]} for n, record in enumerate(make_pairs(90, seed=1, prefix="b"))
    ]
    sets = {"a": make_pairs(100), "b": cued, "test": make_pairs(20, seed=2, prefix="t")}
    first, second = fits(sets, {"train": "a", "pretrain": "b", "pretrain_on": "cue", "test": "test"})
    assert (first.labels, first.start) == (("but", "so", "yet"), None)
    assert second.labels == ("cause", "contrast") and isinstance(second.start, Recorder)
    assert [len(data.batches[0].inputs[0]) for data in (first, second)] == [90, 100]
    assert first.batches[0].inputs[0].vocabulary == second.batches[0].inputs[0].vocabulary


def test_a_classifier_that_cannot_go_on_is_refused_when_planning():
    data = {"a": {"path": "a.jsonl"}, "b": {"path": "b.jsonl"}}
    with pytest.raises(df.DiscoFrameError, match="cannot go on from an earlier model"):
        df.run({"data": data, "model": {"classifier": "majority"}, "evaluation": {"train": "a", "pretrain": "b"}})


@pytest.mark.parametrize(("prior", "share"), [("uniform", 0.5), ({"X": 9, "y": 1}, 0.9)])
def test_another_label_prior_is_applied_and_saved(make_pairs, tmp_path, prior, share):
    df.train(make_pairs(100, "xyyy"), classifier="majority", prior=prior).save(tmp_path / "model")
    assert df.load(tmp_path / "model").predict([("a", "b")])[0].scores["x"] == pytest.approx(share)
