import json
import logging
import subprocess
import sys
from pathlib import Path

import pytest

import discoframe as df


def test_each_stage_runs_alone_and_they_chain(cli, sample, write):
    mined = cli("mine", sample, "-o", "mined.jsonl")
    assert (mined.code, mined.out) == (0, "") and "mine: cues" in mined.err
    kept = cli("filter", "mined.jsonl", "--filter", "length:min=4,max=7", "--dropped", "dropped.jsonl").records
    dropped = [json.loads(line) for line in Path("dropped.jsonl").read_text().splitlines()]
    assert len(kept) + len(dropped) == len(df.read_pairs("mined.jsonl"))
    assert {record["reason"] for record in dropped} == {"a span has fewer than 4 words", "a span has more than 7 words"}
    assert cli("train", "mined.jsonl", "-o", "model", "--classifier", "naive-bayes:smoothing=0.1").code == 0
    write("new.jsonl", [{"id": n, "left": record["left"], "right": record["right"]} for n, record in enumerate(kept)])
    predicted = cli("predict", "model", "new.jsonl").records
    assert [record["id"] for record in predicted] == list(range(len(kept)))
    assert all(sum(record["scores"].values()) == pytest.approx(1) for record in predicted)
    right = [p["predicted"] == k["label"] for p, k in zip(predicted, kept, strict=True)]
    [scores] = cli("evaluate", "model", write("kept.jsonl", kept), "--format", "json").records
    assert scores["accuracy"] == pytest.approx(sum(right) / len(right))
    assert "Confusion" in cli("evaluate", "model", "kept.jsonl").out
    explained = cli("predict", "model", "new.jsonl", "--explain").records
    assert [record["predicted"] for record in explained] == [record["predicted"] for record in predicted]
    assert all(" × " in record["reasons"][0]["feature"] for record in explained)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("mine absent.txt -o earlier.jsonl", "there is no file absent.txt"),
        ("mine plain.txt -o earlier.jsonl", "no pairs were mined"),
        ("mine plain.txt --miner cue", 'Did you mean "cues"?'),
        ("mine plain.txt --miner cues:patterns", "Write name:option=value"),
        ("mine plain.txt -o model", "is a folder"),
        ("filter one.jsonl --filter length --dropped one.jsonl", "is also the input"),
        ("predict model one.jsonl -o out.csv", "would hold JSON Lines"),
        ("mine one.jsonl", "holds pairs"),
        ("train plain.txt -o model", "Mine it first"),
        ("train one.jsonl -o model", 'every training pair has the label "cause"'),
        ("train one.jsonl -o earlier.jsonl", "is not a model"),
        ("train absent.jsonl -o model --encoder stem", 'Did you mean "stems"?'),
        ("predict absent one.jsonl", "there is no model at absent"),
        ("evaluate model one.jsonl", "through a label map"),
        ("plugins show lenght", 'Did you mean "length"?'),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_earlier_output_whole(cli, write, command, message):
    write("plain.txt", "Gates open early.")
    write("one.jsonl", [{"left": "a", "right": "b", "label": "cause"}])
    write("earlier.jsonl", "earlier")
    df.train([("a", "b", "x"), ("c", "d", "y")], classifier="majority").save("model")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert message in cli(*command.split()).error
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_predict_answers_a_row_with_an_empty_span(cli, write, make_pairs):
    df.train(make_pairs()).save("model")
    write("rows.csv", "id,left,right\n1,a,b\n2,,b\n3,a,b\n")
    assert [record["id"] for record in cli("predict", "model", "rows.csv").records] == ["1", "2", "3"]


def test_only_the_cue_encoder_shows_the_cue(cli, write):
    write("pairs.jsonl", [{"left": "a", "right": "b", "cue": "so"}, {"left": "a", "right": "b", "connective": "so"}])
    assert [record["right"] for record in cli("encode", "pairs.jsonl", "--encoder", "cue").records] == [
        ["so"],
        ["NONE"],
    ]


def test_plugins_shows_components_and_their_options(cli):
    assert "naive-bayes" in cli("plugins", "list").out
    shown = cli("plugins", "show", "naive-bayes").out
    assert "smoothing" in shown and "0.25" in shown


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["plugins", "list"]])
def test_help_and_the_plugin_list_import_nothing_heavy(arguments):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "discoframe", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.stderr.splitlines()}
    assert ran.returncode == 0 and "typer" in imported
    assert imported.isdisjoint({"numpy", "nltk", "torch", "numba", "sklearn", "stanza", "matplotlib"})


def test_commands_pipe_into_each_other(sample):
    program = [sys.executable, "-m", "discoframe"]
    mined = subprocess.run([*program, "mine", "-"], input=sample.read_bytes(), capture_output=True, check=True)
    kept = subprocess.run(
        [*program, "filter", "-", "--filter", "length:min=1"], input=mined.stdout, capture_output=True
    )
    assert kept.stdout == mined.stdout != b""


def test_the_library_prints_nothing_and_changes_no_logging(capfd, tmp_path):
    before = logging.root.level, list(logging.root.handlers)
    assert len(df.run("quickstart", tmp_path / "run").rows) == 9
    assert capfd.readouterr() == ("", "")
    assert (logging.root.level, logging.root.handlers) == before
