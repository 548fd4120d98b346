import csv
import json

import openpyxl
import pandas as pd
import pytest

import discoframe as df
from discoframe.report import relation_table, sheets

OWN = ["label", "score", "cue", "left", "right", "cause", "effect", "condition", "outcome"]
REVIEWS = (
    "review_id,Score,note,body\n007,5,=1+1,We left because it froze.\n008,3,,\n"
    '009,-1,#N/A,"If it rains, we stay at the café."\n'
)
READ = {"csv": pd.read_csv, "tsv": pd.read_table, "xlsx": pd.read_excel, "parquet": pd.read_parquet}


def table(path):
    options = {} if path.endswith("parquet") else {"dtype": str, "keep_default_na": False}
    return READ[path.rpartition(".")[2]](path, **options).fillna("")


@pytest.mark.parametrize("form", READ)
def test_a_row_for_each_relation_and_the_same_columns_for_none(cli, write, form):
    assert cli("analyze", write("a.csv", REVIEWS), "-o", f"out.{form}").code == 0
    found = table(f"out.{form}")
    assert list(found) == ["doc", "review_id", "input_Score", "note", *OWN]
    assert found[["doc", "input_Score", "cue", *OWN[5:]]].values.tolist() == [
        ["007", "5", "because", "it froze", "We left", "", ""],
        ["009", "-1", "if", "", "", "it rains", "we stay at the café"],
    ]
    assert list(found["note"]) == ["'=1+1" if form.endswith("sv") else "=1+1", "#N/A"]
    for text in (REVIEWS, REVIEWS.partition("\n")[0]):
        assert cli("analyze", write("b.csv", text), "--label", "purpose", "-o", f"none.{form}").code == 0
        assert (list(none := table(f"none.{form}")), len(none)) == (list(found), 0)


def test_a_workbook_holds_text_as_text_and_goes_on_in_further_sheets(cli, write, monkeypatch):
    monkeypatch.setattr(sheets, "_SHEET_ROWS", 2)
    notes = ["=1+1", "#N/A", "a\x07_x0041_"]
    write("a.jsonl", [{"text": "We left because it froze.", "note": each, "n": 10**17} for each in notes])
    assert cli("analyze", "a.jsonl", "-o", "out.xlsx").code == 0
    rows = [row for sheet in openpyxl.load_workbook("out.xlsx") for row in sheet.iter_rows(min_row=2)]
    assert [[cell.data_type for cell in row[1:5]] for row in rows] == [["s", "s", "s", "n"]] * 3
    assert [pair.meta["note"] for pair in df.read_pairs("out.xlsx", reader='table:sheet="Relations 2"')] == [
        "a\ufffd_x0041_"
    ]


def test_later_documents_may_bring_new_columns_and_types(cli, write, monkeypatch):
    monkeypatch.setattr(relation_table, "_BATCH", 1)
    extras = [{"n": 1, "mixed": 1}, {"n": 2.5, "mixed": "a", "tags": ["x"]}]
    write("a.jsonl", [{"id": "d", "text": "We left because it froze."} | each for each in extras])
    assert cli("analyze", "a.jsonl", "-o", "out.parquet").code == 0
    assert table("out.parquet")[["n", "mixed", "tags"]].values.tolist() == [[1.0, "1", ""], [2.5, "a", '["x"]']]
    assert len(list(csv.DictReader(cli("analyze", "a.jsonl", "--format", "csv").out.splitlines()))) == 2


def test_records_and_documents_carry_the_columns(cli, write):
    write("a.csv", REVIEWS)
    record = cli("analyze", "a.csv", "--format", "jsonl").records[0]
    assert (record["doc"], record["input_Score"], record["note"]) == ("007", "5", "=1+1")
    document = cli("analyze", "a.csv", "--format", "documents").records[0]
    assert document["Score"] == "5" and "note" not in document["relations"][0]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet", "out.html"])
def test_an_earlier_output_in_the_folder_is_replaced_but_an_input_is_not(cli, write, name):
    write("in/a.csv", REVIEWS)
    write("in/b.html", "<!doctype html><p>Hello")
    for _ in range(2):
        assert cli("analyze", "in", "-o", f"in/{name}").code == 0
    for input in ("in/a.csv", "in/b.html"):
        assert "also the input" in cli("analyze", "in", "-o", input).error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--format", "xlsx"], "-o FILE.xlsx"),
        (["--format", "jsonl", "-o", "out.csv"], "would hold the format jsonl"),
        (["-o", "out.xls"], "Name a .csv, .xlsx"),
        (["--format", "brat"], "need a folder"),
        (["--format", "brat", "-o", "."], "may hold corrections"),
    ],
)
def test_an_output_that_cannot_be_right_is_refused(cli, write, options, message):
    assert message in cli("analyze", write("a.csv", REVIEWS), *options).error


def test_brats_files_are_read_back_as_the_same_relations(cli, write, sample):
    texts = [json.loads(line)["text"] for line in sample.read_text("utf-8").splitlines()[:2]]
    texts.append("😬 We left\r\nearly because it froze.")
    write("a.jsonl", [{"id": "../a", "text": text} for text in texts])
    assert cli("analyze", "a.jsonl", "--format", "brat", "-o", "out").code == 0

    def brief(relations):
        return sorted(
            (r.anchor, r.label, r.type, r.cue or "", r.roles or (), r.left.split(), r.right.split()) for r in relations
        )

    read = {document.text: brief(document.relations) for document in df.read_documents("out/*.ann")}
    assert read == {text: brief(df.analyze(text)) for text in texts}
    with open("out/annotation.conf", encoding="utf-8") as settings:  # noqa: PTH123
        assert "expansion__manner\tAction:Span, Manner:Span\n" in list(settings)
