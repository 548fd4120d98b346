"""What release ee51925 stored opens whole, and the programs in its manual still run.

That release wrote everything in `format-1/` from the packaged sample. Never write those files again.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import discoframe as df

STORED = Path(__file__).with_name("format-1")
SCORES = json.loads((STORED / "scores.json").read_text())
_, *_PARTS = re.split(r"^## (\S+\.md)\n", Path(__file__).with_name("examples.md").read_text("utf-8"), flags=re.M)
EXAMPLES = dict(zip(_PARTS[::2], _PARTS[1::2], strict=True))


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("name", SCORES)
def test_a_model_gives_the_same_scores_and_can_be_saved_again(name, request, tmp_path):
    if name == "tagged":
        request.getfixturevalue("tagger")
    pairs = df.read_pairs(STORED / "pairs.jsonl")
    df.load(STORED / "models" / name).save(tmp_path / "again")
    for folder in (STORED / "models" / name, tmp_path / "again"):
        assert np.allclose(df.load(folder).probabilities(pairs), SCORES[name]["probabilities"], atol=1e-5)
        assert df.evaluate(folder, pairs, jobs=1).accuracy == pytest.approx(SCORES[name]["accuracy"])


@pytest.mark.parametrize("name", ["pairs.jsonl", "pairs.parquet"])
@pytest.mark.parametrize("again", ["again.jsonl", "again.parquet"])
def test_pairs_keep_every_field(name, again, tmp_path):
    df.read_pairs(STORED / name).save(tmp_path / again)
    for path in (STORED / name, tmp_path / again):
        assert [json.loads(each.to_json()) for each in df.read_pairs(path).records()] == lines(STORED / "pairs.jsonl")


def test_annotated_documents_keep_their_layers():
    found = [each.to_dict() for each in df.read_documents(STORED / "documents.jsonl")]
    assert found == lines(STORED / "documents.jsonl")


def test_a_run_opens_with_its_scores_model_and_predictions(cli):
    results, stored = df.Results.load(STORED / "run"), json.loads((STORED / "run/results.json").read_text())
    assert (results.rows, results.cells, results.config) == (stored["rows"], stored["cells"], stored["config"])
    assert len(results.to_frame()) == 2 and results.funnel[0].name == "read"
    accuracy = results.rows[results.chosen]["accuracy"]
    assert cli("compare", STORED / "run", STORED / "run").out.count(f"{100 * accuracy:.1f} (") == 2
    assert (
        df.evaluate(STORED / "run/model", STORED / "run/predictions/mined.jsonl", jobs=1).pairs
        == results.rows[0]["pairs"]
    )


def test_a_runs_config_runs_again_into_its_own_folder(cli, tmp_path):
    shutil.copytree(STORED / "run", tmp_path / "run")
    assert cli("run", "run/config.toml", "-o", "run").code == 0
    assert len(df.Results.load("run").cells) == 1
    assert not (tmp_path / "run/tables/sweep.csv").exists()


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks, names = re.findall(r"^```python\n(.*?)^```", EXAMPLES[page], re.S | re.M), {"__name__": "example"}
    assert blocks
    for block in blocks:
        exec(compile(block, page, "exec"), names)
