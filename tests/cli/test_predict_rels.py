import json

import pytest

import discoframe as df

HEADER = "doc\tunit1_toks\tunit2_toks\tunit1_txt\tunit2_txt\tdir\torig_label\tlabel"
ROWS = [
    'd1\t1-2\t3\t" do we\tyes\t1>2\tqap\tQuestion_answer_pair',
    "d2\t1\t2\t__ ___\t____\t1<2\tres\tResult",
    "d1\t4\t5\tit froze\twe <*> left\t1<2\tres\tQuestion_answer_pair",
    "d1\t6\t7\t\twe left\t1<2\tres\tResult",
]


@pytest.fixture
def gold(write, tmp_path):
    pairs = [("do we", "yes", "question_answer_pair"), ("it froze", "we left", "result")] * 5
    df.train([*pairs, pairs[1]], jobs=1).save(tmp_path / "model")
    return write("gold.rels", "\n".join([HEADER, *ROWS]) + "\n")


def test_every_row_comes_out_in_order_with_only_its_label_changed(cli, gold, tmp_path):
    ran = cli("predict", "model", gold, "-o", "out.rels", "-j", 1)
    written = [line.rpartition("\t") for line in (tmp_path / "out.rels").read_text().splitlines()]
    assert [row for row, _, _ in written] == [row.rpartition("\t")[0] for row in [HEADER, *ROWS]]
    assert [label for _, _, label in written] == ["label", "Question_answer_pair", "Result", "Result", "Result"]
    assert "masked" in ran.err and "written too" in ran.err
    assert cli("predict", "model", gold, "--format", "rels", "-j", 1).out == (tmp_path / "out.rels").read_text()


def test_a_file_without_labels_gains_the_column(cli, gold, write):
    blind = write("blind.rels", "\n".join(row.rpartition("\t")[0] for row in [HEADER, ROWS[2]]))
    out = cli("predict", "model", blind, "--format", "rels", "-j", 1).out
    assert out.splitlines() == [HEADER, ROWS[2].replace("Question_answer_pair", "result")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--format", "rel"], 'Did you mean "rels"?'),
        (["-o", "out.rels", "--type", "implicit"], "keeps every row"),
        (["-o", "out.rels", "--reader", "table"], "the reader must be rels"),
        (["-o", "gold.rels"], "is also the input"),
        (["other.rels", "-o", "out.rels"], "have different columns"),
    ],
)
def test_what_would_not_line_up_with_the_gold_file_is_refused(cli, gold, write, arguments, message):
    write("other.rels", "unit1_txt\tunit2_txt\na\tb\n")
    assert message in cli("predict", "model", gold, *arguments, "-j", 1).error


@pytest.mark.parametrize(
    ("train", "dev"),
    [("eng.sdrt.stac_train.rels", "eng.sdrt.stac_dev.rels"), ("eng.dep.scidtb_dev.rels", "eng.erst.gum_dev.rels")],
    ids=["capitals in labels", "masked rows"],
)
def test_our_accuracy_is_the_shared_tasks(cli, data, tmp_path, train, dev):
    """The scorer's accuracy is the share of rows whose last cells are equal."""
    gold, options = data / "disrpt" / dev, ["--reader", "rels:keep_masked=true", "-j", 1]
    df.train(data / "disrpt" / train, jobs=1).save(tmp_path / "model")
    cli("predict", "model", gold, "-o", "out.rels", *options)
    theirs, ours = (path.read_text("utf-8").strip().split("\n")[1:] for path in (gold, tmp_path / "out.rels"))
    right = [a.split("\t")[-1] == b.split("\t")[-1] for a, b in zip(theirs, ours, strict=True)]
    scores = json.loads(cli("evaluate", "model", gold, "--format", "json", *options).out)
    assert (scores["pairs"], scores["accuracy"]) == (len(right), pytest.approx(sum(right) / len(right)))
    assert 0.1 < scores["accuracy"] < 0.9
