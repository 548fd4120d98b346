import io
import subprocess
import sys

import pytest

import discoframe as df

TEXT = "Notes\n\nWe left because it froze.\nThe bus ran, and the train ran too."


def test_the_table_shows_each_relation_with_its_line(cli, write):
    ran = cli("analyze", write("a.txt", TEXT), "--label", "cause")
    [relation] = df.analyze(TEXT, labels="cause")
    assert ran.err == ""
    assert ran.out.splitlines() == [
        "line  relation / cue     score  role    span",
        f"   3  contingency.cause   {relation.score:.2f}  effect  We left",
        "        because                 cause   it froze",
    ]


@pytest.mark.parametrize("width", [40, 80])
def test_a_terminal_gets_colour_that_the_text_cannot_add_to(cli, write, monkeypatch, width):
    write("a.txt", "We left " + "very " * 20 + "early because the \x1b[2Jold\x1b]0;x\x07 lake froze.")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True)
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[31mcontingency.cause" in cli("analyze", "a.txt").out
    monkeypatch.setenv("NO_COLOR", "1")
    plain = cli("analyze", "a.txt").out
    assert "\ufffd[2Jold" in plain
    assert all(line.isprintable() and len(line) <= width for line in plain.splitlines())


def test_records_have_offsets_into_the_file_and_can_be_read_as_pairs(cli, write):
    text = "😬 Hello.\r\n\r\nWe left\r\nearly because it froze."
    [record] = cli("analyze", write("a.txt", "\ufeff" + text), "--format", "jsonl").records
    assert [text[slice(*ranges[0])] for ranges in record["ranges"].values()] == [
        "We left\r\nearly",
        "it froze",
        "because",
    ]
    assert cli("analyze", "a.txt", "-o", "out.jsonl").out == ""
    [pair] = df.read_pairs("out.jsonl")
    assert (pair.doc, pair.left.ranges, pair.meta) == ("a", ((12, 26),), {"score": record["score"]})


def test_a_folder_gives_a_table_or_an_article_for_each_document(cli, write, tmp_path):
    write("texts/one.txt", TEXT)
    write("texts/more.jsonl", [{"id": "two", "text": "Nothing here."}])
    assert cli("analyze", "texts").out.startswith("two\nNo relations found.\n\none\nline")
    assert cli("analyze", "texts", "-o", "page.html").code == 0
    assert (tmp_path / "page.html").read_text("utf-8").count("<article>") == 2


def test_standard_input_is_read(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert [record["cue"] for record in cli("analyze", "-", "--format", "jsonl").records] == ["because", "and"]


def test_a_saved_model_labels_the_uncued_pairs_and_a_plugins_miner_adds_to_them(cli, write):
    df.train([("It rained", "We got wet", "wet"), ("It rained", "Ann sang", "song")] * 20).save("model")
    write("a.txt", "It rained. We got wet. Ann sang.")
    options = ["analyze", "a.txt", "--model", "model", "--format", "jsonl"]
    assert [record["label"] for record in cli(*options).records] == ["wet", "song"]
    write(
        "own.py",
        "import discoframe as df\n"
        "class Ends:\n"
        "    def mine(self, document, seed):\n"
        "        yield df.Pair(*[df.Span.of(document, [document.bounds[i]]) for i in (0, -1)])\n"
        "@df.hookimpl\n"
        "def discoframe_miners():\n"
        "    return {'ends': Ends}\n",
    )
    records = cli(*options, "--plugin", "own.py", "--miner", "ends").records
    assert ("It rained.", "Ann sang.", "song") in [(each["left"], each["right"], each["label"]) for each in records]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--format", "json"], 'Did you mean "jsonl"'),
        (["--model", "absent"], "there is no model at absent"),
        (["-o", "a.txt"], "also the input"),
        (["--miner", "cross-document"], "different documents"),
    ],
)
def test_a_mistake_gets_one_message(cli, write, options, message):
    assert message in cli("analyze", write("a.txt", TEXT), *options).error


def test_no_heavy_library_is_imported(write):
    command = [sys.executable, "-X", "importtime", "-m", "discoframe", "analyze", write("a.txt", TEXT)]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"scipy", "numba", "sklearn", "nltk", "torch", "pandas", "pyarrow", "matplotlib"})
