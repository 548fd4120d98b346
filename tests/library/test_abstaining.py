import json
from typing import ClassVar

import numpy as np
import pytest
from attrs import frozen
from sklearn.metrics import f1_score

import discoframe as df

PLUGIN = """
import numpy as np
import discoframe as df

class Shy(df.Classifier):
    labels = ("cause", "contrast")
    encoders = ("text",)
    version = "1"

    def predict(self, views):
        return np.array([["markcause" in right, "markcontrast" in right] for right in views[0].right], float)

@df.hookimpl
def discoframe_classifiers():
    return {"shy": Shy}
"""


@frozen
class Shy(df.Classifier):
    """It answers only where the text names the label."""

    encoders: ClassVar = ("text",)

    def fit(self, data):
        return self

    def restore(self, state):
        return self

    def export(self):
        return {}

    def predict(self, views):
        return np.array([["markcause" in right, "markcontrast" in right] for right in views[0].right], float)


@pytest.fixture
def rows(make_pairs):
    return make_pairs(100, signal=0.6)


def silent(rows):
    return [f"mark{row['label']}" not in row["right"] for row in rows]


def test_an_abstention_has_no_label_and_lowers_recall_alone(rows):
    model = df.train(rows, classifier=Shy(), prior="uniform", jobs=1)
    predicted = [each.label for each in model.predict(rows)]
    assert [label is None for label in predicted] == silent(rows)
    scores = df.evaluate(model, rows, jobs=1)
    assert scores.abstained == sum(silent(rows)) > 0
    assert scores.accuracy == pytest.approx(1 - scores.abstained / 100)
    assert {label: each.precision for label, each in scores.per_label.items()} == {"cause": 1, "contrast": 1}
    gold = [row["label"] for row in rows]
    expected = f1_score(gold, [label or "" for label in predicted], labels=model.labels, average="macro")
    assert scores.macro_f1 == pytest.approx(expected)
    assert scores.macro_f1_interval[0] < expected < scores.macro_f1_interval[1]


def test_the_estimator_gives_none_for_an_abstention(rows):
    pairs, labels = [(row["left"], row["right"]) for row in rows], [row["label"] for row in rows]
    predicted = df.Estimator(classifier=Shy()).fit(pairs, labels).predict(pairs)
    assert [label is None for label in predicted] == silent(rows)


def test_a_threshold_makes_any_classifier_abstain(cli, write, make_pairs, rows):
    cli("train", write("train.jsonl", make_pairs(signal=0.6, seed=1, prefix="t")), "-o", "model")
    write("new.jsonl", rows)
    for extra in ([], ["--explain"]):
        records = cli("predict", "model", "new.jsonl", "--threshold", "0.85", *extra).records
        unsure = [max(record["scores"].values()) < 0.85 for record in records]
        assert [record["predicted"] is None for record in records] == unsure and 0 < sum(unsure) < 100
    ran = cli("evaluate", "model", "new.jsonl", "--threshold", "0.85", "--format", "json")
    assert ran.records[0]["abstained"] == sum(unsure)
    assert f"no answer for {sum(unsure)} of 100 pairs" in " ".join(ran.err.split())
    assert cli("evaluate", "model", "new.jsonl", "--threshold", "1").code == 0


def test_an_experiment_reports_abstentions(cli, write, make_pairs, rows, tmp_path):
    write("shy.py", PLUGIN)
    write("train.jsonl", make_pairs(20, seed=1, prefix="t"))
    write("test.jsonl", rows)
    sets = '[data.train]\npath = "train.jsonl"\n[data.test]\npath = "test.jsonl"\n'
    settings = '[model]\nclassifier = "shy"\n[evaluation]\ntrain = "train"\ntest = ["test"]\n'
    ran = cli("run", write("x.toml", f'plugins = ["shy.py"]\njobs = 1\n{sets}{settings}'), "-o", "run")
    assert ran.code == 0, ran.err
    stored = map(json.loads, (tmp_path / "run" / "predictions" / "test.jsonl").read_text().splitlines())
    assert [record["predicted"] is None for record in stored] == silent(rows)
    assert "(No answer)" in (tmp_path / "run" / "report.html").read_text()
    assert cli("compare", "run", "run").code == 0
