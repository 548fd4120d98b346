import csv
import json
import shutil
from pathlib import Path

import pytest

import discoframe as df


@pytest.fixture
def compare(cli, write, make_pairs):
    def compare(evaluation, change=lambda: None):
        data = {"a": {"path": write("a.jsonl", make_pairs(600, signal=0.3))}}
        df.run({"data": data, "evaluation": evaluation, "model": {"classifier": "naive-bayes"}, "jobs": 1}, "one")
        shutil.copytree("one", "two")
        change()
        return list(csv.DictReader(cli("compare", "one", "two", "--format", "csv").out.splitlines()))

    return compare


def test_scores_and_p_come_from_the_same_predictions(cli, compare):
    def make_perfect():
        path = Path("two/predictions/a.jsonl")
        rows = map(json.loads, path.read_text().splitlines())
        path.write_text("".join(json.dumps(row | {"predicted": row["label"]}) + "\n" for row in rows))

    first, second = compare({"test_share": 0.5}, make_perfect)
    assert float(second["accuracy"]) == 100 and float(second["p"]) < 0.001
    assert float(second["difference"]) == pytest.approx(100 - float(first["accuracy"]), abs=0.011)
    assert "The scores of two are those of the stored predictions" in " ".join(cli("compare", "one", "two").out.split())


def test_repeated_folds_are_compared_on_their_first_repeat(compare):
    first, second = compare({"folds": 3, "repeats": 3})
    rows = list(map(json.loads, Path("one/predictions/a.jsonl").read_text().splitlines()))
    assert first["accuracy"] == f"{sum(row['label'] == row['predicted'] for row in rows) / 6:.2f}"
    assert (second["difference"], second["p"]) == ("0.00", "1")


def test_a_run_without_predictions_keeps_its_scores_and_is_not_paired(cli, compare):
    first, second = compare({}, lambda: shutil.rmtree("two/predictions"))
    assert (second["accuracy"], second["p"]) == (first["accuracy"], "")
    assert "not paired" in cli("compare", "one", "two").out
