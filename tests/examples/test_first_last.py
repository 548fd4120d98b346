import subprocess
import sys
from pathlib import Path

import pytest

import discoframe as df

PROJECT = Path(__file__).parents[2] / "examples/discoframe-first-last"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", folder, PROJECT], check=True)
    return folder


def test_the_installed_encoder_runs_in_workers_and_sees_what_a_bag_of_words_cannot(site, write, monkeypatch):
    monkeypatch.syspath_prepend(site)
    rights = {"cause": "this is it", "contrast": "is it this"}
    rows = [
        {"doc": f"d{i}", "left": f"We left w{i}", "right": right, "label": label}
        for i in range(12)
        for label, right in rights.items()
    ]
    experiment = {
        "jobs": 2,
        "data": {"d": {"path": str(write("pairs.jsonl", rows))}},
        "model": {"classifier": "naive-bayes"},
        "evaluation": {"folds": 3},
        "sweep": {"model.encoders": ["words", "first-last"]},
    }
    assert [row["accuracy"] for row in df.run(experiment).rows] == [0.5, 1]


def test_its_own_tests_pass():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
    ran = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert "2 passed" in ran.stdout, ran.stdout


def test_its_experiment_is_complete(site, data, cli, monkeypatch):
    monkeypatch.syspath_prepend(site)
    ran = cli("run", PROJECT / "experiment.toml", "--dry-run")
    assert (ran.code, "words + first-last" in ran.out) == (0, True), ran
