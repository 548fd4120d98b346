"""A parser through `run`."""

import json
import os
from pathlib import Path

import pytest

import discoframe as df

CUES = {"because": "contingency.cause", "but": "comparison.contrast"}


@pytest.fixture
def run(write, registry, monkeypatch, tmp_path):
    """Gives the results, and the documents that each parser was fitted on."""
    monkeypatch.setenv("DISCOFRAME_CACHE", str(tmp_path))

    def run(sets, output=None, **tables):
        monkeypatch.setenv("FITTED", "")
        data = {name: {"path": write(f"{name}.jsonl", rows)} for name, rows in sets.items()}
        results = df.run(
            {"jobs": 1, "data": data, "model": {"parser": "cue-words"}} | tables, output, registry=registry
        )
        return results, [set(ids.split(",")) for ids in os.environ["FITTED"].split()]

    return run


def test_a_suite_of_parsers_has_seeds_a_mean_and_a_paired_test(write, marked, registry, tmp_path, monkeypatch):
    monkeypatch.setenv("FITTED", "")
    write("a.jsonl", marked(60, CUES))
    write("b.jsonl", marked(60, {"because": "contingency.cause", "so": "contingency.cause", "if": "condition"}))
    tables = {"jobs": 1, "data": {"gold": {"path": str(tmp_path / "{corpus}.jsonl")}}, "suite": {"corpora": ["a", "b"]}}
    tables |= {"model": {"parser": "cue-words"}, "sweep": {"model.parser.longest": [3, 9]}}
    results = df.run(tables | {"evaluation": {"seeds": 2, "test_share": 0.3}}, tmp_path / "run", registry=registry)
    assert [(row["f1"], row["f1_sd"]) for row in results.means] == [(pytest.approx((2 / 3 + 0.8) / 2), 0), (1, 0)]
    assert results.chosen == 1 and results.means[1]["p"] < 0.001
    assert df.load(tmp_path / "run/models/b", registry=registry).labels == ("condition", "contingency.cause")
    assert len(list((tmp_path / "run/predictions").rglob("*.jsonl"))) == 4


def ids(results, part):
    return {document.id for each in results.outcomes if each.target.part == part for document in each.gold}


def test_a_sweep_is_chosen_on_dev_compared_on_test_and_reported(run, marked, registry, tmp_path):
    sets, sweep = {"a": marked(150, CUES)}, {"model.parser.longest": [3, 9]}
    results, fitted = run(sets, tmp_path / "run", sweep=sweep)
    dev, test = ids(results, "dev"), ids(results, "test")
    assert len(fitted[0]) + len(dev) + len(test) == 150 and fitted == [fitted[0], fitted[0], fitted[0] | dev]
    assert results.chosen == 1 and [row["f1"] for row in results.rows] == [pytest.approx(2 / 3), 1]
    assert results.rows[1]["p"] < 0.01 and results.rows[1]["difference"] == pytest.approx(1 / 3)
    assert df.Results.load(tmp_path / "run").to_frame().f1_low.tolist() == [pytest.approx(2 / 3), 1]
    assert df.load(tmp_path / "run/model", registry=registry).labels == tuple(sorted(CUES.values()))
    assert {each.id for each in df.read_documents(tmp_path / "run/predictions/a.jsonl")} == test
    assert "Systems: F1" in (tmp_path / "run/report.html").read_text()
    again, fitted = run(sets, tmp_path / "run", sweep=sweep)
    assert (again.rows, fitted) == (results.rows, [])


def test_the_command_prints_a_parsers_tables_and_its_config_runs_again(cli, write, marked, plugin):
    write("a.jsonl", marked(40, CUES))
    write("e.toml", '[data.a]\npath = "a.jsonl"\n[model]\nparser = "cue-words:longest=3"\nthreshold = 0.5')
    ran = cli("run", "e.toml", "-o", "run", "--plugin", plugin)
    assert "connectives" in ran.out and "66.7" in ran.out
    assert "comparison" in Path("run/report.html").read_text().partition('id="details"')[2]
    assert "<b>contingency.cause</b> taken for <b>nothing</b>" in Path("run/report.html").read_text()
    assert cli("run", "run/config.toml", "-o", "again", "--plugin", plugin).code == 0
    assert json.loads(Path("again/results.json").read_text())["rows"] == df.Results.load("run").rows
    assert "cue-words" in cli("run", "e.toml", "--dry-run", "--plugin", plugin).out
    onward = ["--set", "model.start=run/model", "--set", "model.parser=cue-words"]
    assert cli("run", "e.toml", "-o", "on", "--plugin", plugin, *onward).code == 0


def test_training_loses_each_document_that_overlaps_a_test_document(run, marked):
    train, test = marked(20, CUES), marked(5, CUES, "t")
    test += [train[0] | {"id": "copy"}, marked(2, CUES, "x")[1] | {"id": "d1"}]
    results, [fitted] = run({"a": train, "b": test}, evaluation={"train": "a", "test": "b"})
    assert fitted == {f"d{n}" for n in range(2, 20)} and results.rows[0]["documents"] == 7
    assert [(stage.taken, stage.kept) for stage in results.funnel if stage.name == "split: train part"] == [(20, 18)]


def test_cross_validation_parses_each_document_once_with_a_parser_that_has_not_seen_it(run, marked):
    results, fitted = run({"a": marked(12, CUES)}, evaluation={"folds": 3})
    assert sorted(map(len, fitted)) == [8, 8, 8, 12] and not set.intersection(*fitted)
    assert (results.rows[0]["documents"], results.rows[0]["f1"]) == (12, 1)


def test_cells_that_differ_in_their_threshold_share_a_parser(run, marked):
    results, fitted = run({"a": marked(60, CUES)}, sweep={"model.threshold": [0.9, 0.5]}, cache=False)
    assert [row["f1"] for row in results.rows] == [0, 1] and len(fitted) == 2


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"evaluation": {"pairwise": True}}, "evaluation.pairwise: a parser has no use"),
        ({"model": {"parser": "cue-words", "encoders": "words"}}, "model.encoders: a parser has no use"),
        ({"model": {"threshold": 0.5}}, "are for a parser"),
    ],
)
def test_settings_of_the_other_kind_of_experiment_are_refused(run, marked, tables, message):
    with pytest.raises(df.DiscoFrameError, match=message):
        run({"a": marked(5, CUES)}, **tables)
