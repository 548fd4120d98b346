"""With hundreds of labels, nothing is stored or shown for every two of them."""

import json

import numpy as np
import pytest
from sklearn.metrics import f1_score

import discoframe as df
from discoframe.evaluation import significance
from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.scores import score


def test_a_run_keeps_the_confusions_that_occur_and_shows_the_commonest(write, tmp_path):
    for name in ("train", "test"):
        rows = [{"left": f"{name} {n}", "right": f"it {n}", "label": f"l{n % 250}"} for n in range(500)]
        write(f"{name}.jsonl", "\n".join(map(json.dumps, rows)))
    config = (
        "jobs = 1\nmodel.classifier = 'majority'\nevaluation = { train = 'a', test = 'b' }\n"
        "data.a.path = 'train.jsonl'\ndata.b.path = 'test.jsonl'"
    )
    [row] = df.run(write("many.toml", config), tmp_path / "run").rows
    assert [list(counts.values()) for counts in row["confusion"].values()] == [[2]] * 250
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    assert "These are 30 of 249 kinds of error." in page and len(page) < 500_000


def test_sparse_counts_give_the_intervals_that_dense_ones_do(monkeypatch):
    gold, other, chance = np.random.default_rng(0).integers(40, size=(3, 200))
    answers = np.where(chance < 20, gold, other)
    pairs = df.PairSet.of({"left": "a", "right": "b", "label": f"l{x}", "doc": n // 2} for n, x in enumerate(gold))
    predictions = Predictions.named(pairs, [[f"l{x}" for x in answers]])
    dense = score(predictions, pairs)
    monkeypatch.setattr(significance, "_SMALL_TABLE", 0)
    assert score(predictions, pairs) == dense
    assert dense.macro_f1 == pytest.approx(f1_score(gold, answers, average="macro"))
