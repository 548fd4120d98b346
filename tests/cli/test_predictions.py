"""`evaluate` and `compare` on files of predictions."""

import csv
import json
from pathlib import Path

import pytest

import discoframe as df

HEADER = ["doc", "unit1_txt", "unit2_txt", "dir", "rel_type", "orig_label", "label"]
GOLD = [
    [
        f"d{n // 2}",
        f"boat {n} , sank",
        f"plank {n} broke",
        "1<2" if n < 30 else "1>2",
        kind,
        f"{label}-{n % 4 // 2}",
        label,
    ]
    for n, (kind, label) in enumerate([("explicit", "Cause"), ("implicit", "Contrast")] * 20)
]
MASKED = ["d99", "___", "__ _", "1<2", "implicit", "x", "Cause"]
ANSWERS = [row[-1] for row in GOLD[:30]] + ["Cause"] * 10
"""Five are wrong, all of them implicit and in the direction 1>2."""


def rels(rows):
    return "".join("\t".join(row) + "\n" for row in [HEADER, *rows])


def answered(answers):
    return [[*row[:-1], answer] for row, answer in zip(GOLD, answers, strict=True)]


def table(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture(autouse=True)
def _files(write):
    write("gold.rels", rels([MASKED, *GOLD]))
    write("theirs.rels", rels([MASKED, *answered(ANSWERS)]))
    pairs = [
        (row[1].replace(" ,", ",").capitalize(), row[2], answer) for row, answer in zip(GOLD, ANSWERS, strict=True)
    ]
    write("theirs.jsonl", [{"left": a, "right": b, "label": "cause", "predicted": c} for a, b, c in pairs])
    write("theirs.csv", "".join(f'"{a}";{b};{c.upper()} \r\n' for a, b, c in [("Arg1", "Arg2", "Prediction"), *pairs]))


@pytest.mark.parametrize("name", ["theirs.rels", "theirs.jsonl", "theirs.csv"])
def test_each_form_gets_the_same_scores_and_breakdown(cli, name):
    [scores] = cli("evaluate", name, "gold.rels", "--by", "dir", "--by", "orig_label", "--format", "json").records
    assert (scores["pairs"], scores["accuracy"]) == (40, pytest.approx(35 / 40))
    assert {key: own["accuracy"] for key, own in scores["by_column"]["dir"].items()} == pytest.approx(
        {"1<2": 1, "1>2": 0.5}
    )
    assert scores["by_column"]["orig_label"]["Contrast-1"]["accuracy"] == pytest.approx(0.7)
    assert df.evaluate_predictions(name, "gold.rels", types="implicit").accuracy == pytest.approx(15 / 20)
    mapped = df.evaluate_predictions(name, "gold.rels", labels={"cause": "why", "contrast": "but"})
    assert (mapped.accuracy, list(mapped.per_label)) == (pytest.approx(35 / 40), ["but", "why"])


def test_the_golds_label_column_is_never_read_as_the_prediction(cli):
    assert df.evaluate_predictions("theirs.rels", "gold.rels", reader="rels:label=orig_label").accuracy == 0
    assert "name the predictions with --column" in cli("evaluate", "gold.rels", "gold.rels").err
    assert 'Did you mean "predicted"' in cli("evaluate", "theirs.jsonl", "gold.rels", "--column", "predictd").error
    assert df.evaluate_predictions("theirs.jsonl", "gold.rels", column="label").accuracy == pytest.approx(0.5)


def test_a_file_may_hold_only_the_chosen_rows_and_may_abstain(cli, write):
    write("some.rels", rels(answered(["_"] * 10 + ANSWERS[10:])[1::2]))
    scores = df.evaluate_predictions("some.rels", "gold.rels", types="implicit")
    assert (scores.pairs, scores.confusion["contrast"]["(No answer)"], scores.accuracy) == (20, 5, pytest.approx(0.5))


def test_the_printed_confusion_table_has_a_column_for_rows_with_no_answer(cli, write):
    write("some.rels", rels(answered(["_"] * 10 + ANSWERS[10:])))
    shown = " ".join(cli("evaluate", "some.rels", "gold.rels").out.split())
    assert "cause contrast (No answer)" in shown and "cause 15 0 5 contrast 5 10 5" in shown


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            GOLD[:5] + GOLD[6:],
            'line 7: the left span is "boat 6 , sank", where the gold has "boat 5 , sank". It has 39',
        ),
        (GOLD[::-1], "line 2: the left span"),
        (GOLD[:-1], "it has 39 rows with text, and the gold has 40"),
        (answered([" "] * 40), 'no column "predicted" or "label"'),
    ],
)
def test_rows_that_are_not_the_golds_are_refused(cli, write, rows, message):
    assert message in cli("evaluate", write("bad.rels", rels(rows)), "gold.rels").error


def test_several_files_are_scored_each_and_together(cli, write):
    write("a.rels", rels(GOLD[:30]))
    write("b.rels", rels(GOLD[30:]))
    df.train("a.rels", classifier="majority", jobs=1).save("model")
    for system, expected in [("theirs.rels", [100, 50, 87.5]), ("model", [50, 50, 50])]:
        assert cli("evaluate", system, "a.rels", "b.rels", "-o", "scores.csv", "-j", 1).code == 0
        rows = table(Path("scores.csv").read_text())
        assert [(row["test"], row["system"]) for row in rows] == [
            (n, system) for n in ("a.rels", "b.rels", "all together")
        ]
        assert [float(row["accuracy"]) for row in rows] == expected
    [scores] = cli("evaluate", "model", "a.rels", "b.rels", "--format", "json", "-j", 1).records
    assert (scores["pairs"], scores["by_file"]["b.rels"]["pairs"]) == (40, 10)
    assert (
        "\\textgreater{}2 & 10 & 50.0"
        in cli("evaluate", "theirs.rels", "gold.rels", "--by", "direction", "--format", "latex").out
    )


def test_runs_and_files_are_compared_on_the_gold(cli, write, make_pairs):
    data = {"train": {"path": write("t.jsonl", make_pairs(50, prefix="t"))}, "dev": {"path": "gold.rels"}}
    evaluation = {"train": "train", "test": ["train", "dev"], "test_share": 0.4, "seeds": 2}
    df.run(
        {"name": "base", "jobs": 1, "data": data, "model": {"classifier": "majority"}, "evaluation": evaluation}, "run"
    )
    assert "name the labels with --gold" in cli("compare", "run", "theirs.rels").error
    out = cli(
        "compare", "run", "theirs.rels", "theirs.csv", "--gold", "gold.rels", "--by", "dir", "--format", "csv"
    ).out
    base, theirs, again, *parts = table(out)
    assert (base["run"], base["system"], base["accuracy"], base["accuracy SD"]) == (
        "base",
        "stems → majority",
        "50.00",
        "0.00",
    )
    assert (theirs["run"], theirs["difference"]) == ("theirs.rels", "37.50") and float(theirs["p"]) < 0.01
    assert again == theirs | {"run": "theirs.csv"}
    assert [(row["task"], row["difference"]) for row in parts[1::3]] == [("dir: 1<2", "50.00"), ("dir: 1>2", "0.00")]


def tok(starts, spacing="_"):
    words = ["We", "left", "as", "it", "froze", "."]
    rows = [[str(n), w, *"_" * 7, f"{spacing}|Seg={'B-seg' if n in starts else 'O'}"] for n, w in enumerate(words, 1)]
    return "".join(
        f"# newdoc id = {doc}\n" + "".join("\t".join(row) + "\n" for row in rows) + "\n" for doc in range(12)
    )


def test_units_are_scored_by_their_tokens_however_they_are_spaced(cli, write):
    write("gold.tok", tok({1, 3}, "SpaceAfter=No"))
    write("a.tok", tok({1, 4, 5}))
    write("b.tok", tok({1, 3}))
    units = json.loads(cli("evaluate", "a.tok", "gold.tok", "--format", "json").out)["measures"]["units"]
    assert (units["precision"], units["recall"]) == pytest.approx((1 / 3, 1 / 2))
    first, second = table(cli("compare", "a.tok", "b.tok", "--gold", "gold.tok", "--format", "csv").out)
    assert (first["F1"], second["file"], second["F1"]) == ("40.00", "b.tok", "100.00") and float(second["p"]) < 0.01
    write("c.tok", tok({1}).replace("froze", "thawed"))
    assert 'token 5 of "0" is "thawed", where the gold has "froze"' in cli("evaluate", "c.tok", "gold.tok").error


def test_predictions_without_their_spans_are_refused_with_the_reason(cli, write):
    gold = write("gold.csv", "left,right,label\na,b,cause\nc,d,contrast\n")
    assert (
        "needs its pair's `left` and `right`"
        in cli("evaluate", write("p.csv", "predicted\ncause\ncause\n"), gold).error
    )
