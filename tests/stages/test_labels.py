import json

import pytest

import discoframe as df


@pytest.fixture
def read(write):
    def read(rows, **options):
        rows = [{"left": "a", "right": "b"} | (row if isinstance(row, dict) else {"label": row}) for row in rows]
        return df.read_pairs(write("a.jsonl", rows), **options)

    return read


def test_labels_that_differ_only_in_how_they_were_typed_are_one(read):
    assert read(["café", "cafe\u0301", "CAFÉ.", "ｃａｆé\xa0"]).label_counts() == {"café": 4}


def test_an_exact_rule_wins_and_then_the_first_glob(read):
    rules = {"a*": "first", "ab*": "second", "abc": "exact"}
    assert read(["abc", "abd"], labels=rules).column("label") == ["exact", "first"]


def test_a_rule_may_depend_on_the_direction(read):
    rows = [{"label": "cause", "direction": direction} for direction in ("1<2", "1>2")]
    assert read(rows, labels={"cause": {"1<2": "reason", "1>2": "result"}}).column("label") == ["reason", "result"]


def test_an_unknown_label_is_reported_once_with_its_file_and_first_line(read, tmp_path):
    rows = ["comparison.contrast", "cmparison.concession", {"label": "cmparison.concession", "type": "explicit"}]
    reason = f'unknown label "cmparison.concession", first at {tmp_path / "a.jsonl"}, line 2'
    assert read(rows, labels="pdtb-1").funnel[-1].dropped == {reason: 2}


def test_every_sense_is_mapped_and_any_may_keep_the_row(read):
    [pair] = read([{"label": ["x", "y", "z", "w"]}], labels={"x": "", "y": "a", "z": "a", "w": "b"})
    assert (pair.label, pair.other_labels) == ("a", ("b",))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_map_may_be_a_file_with_unquoted_dotted_labels(read, write, encoding):
    path = write("map.toml", '[labels]\r\nContingency.Cause = "Résultat"\r\n'.encode(encoding))
    assert read(["contingency.cause"], labels=str(path)).column("label") == ["résultat"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('a = "b"', r"one table, \[labels\]"), ("[labels]\na = 1", 'the label "a": expected text'), ("[labels", "TOML")],
)
def test_a_bad_map_is_refused_by_name(read, write, text, cause):
    with pytest.raises(df.DiscoFrameError, match=rf"map\.toml: .*{cause}"):
        read(["a"], labels=str(write("map.toml", text)))


@pytest.mark.parametrize(
    ("sense", "first", "second", "shared"),
    [
        ("Contingency.Cause.Reason", "contingency", "contingency.cause", "causal"),
        ("Contingency.Cause+Belief.Reason+Belief", "contingency", "contingency.cause+belief", "explanation"),
        ("Contingency.Negative-condition", "contingency", "contingency.negative-condition", "condition"),
        ("Comparison.Concession.Contra-expectation", "comparison", "comparison.concession", "concession"),
        ("Expansion.Level-of-detail.Arg2-as-detail", "expansion", "expansion.level-of-detail", "elaboration"),
        ("Expansion.Level", "expansion", "expansion.level-of-detail", "elaboration"),
        ("Expansion.List", "expansion", "expansion.list", "conjunction"),
        ("Contingency.Pragmatic cause.Justification", "contingency", "contingency.pragmatic cause", "explanation"),
        ("QAP.Hypophora", None, None, "query"),
        ("Temporal.Synchrony", "temporal", "temporal.synchrony", "temporal"),
        ("Expansion", "expansion", None, "elaboration"),
        ("EntRel", None, None, None),
    ],
)
def test_the_built_in_maps_take_pdtb_senses(read, sense, first, second, shared):
    for name, label in [("pdtb-1", first), ("pdtb-2", second), ("disrpt", shared)]:
        pairs = read([sense], labels=name)
        assert pairs.column("label") == ([label] if label else [])
        assert set(pairs.funnel[-1].dropped) <= {"the label map leaves its label out"}


def test_the_disrpt_map_knows_each_of_gums_coarse_labels(read):
    coarse = "adversative attribution causal context contingency elaboration evaluation explanation joint mode"
    labels = [*coarse.split(), "organization", "purpose", "restatement", "topic"]
    assert dict(zip(labels, read(labels, labels="disrpt").column("label"), strict=True))["context"] == "frame"


def test_the_disrpt_map_agrees_with_the_shared_tasks_on_every_label(read, data):
    official = json.loads((data / "disrpt" / "mapping_disrpt25.json").read_text("utf-8"))
    shared = sorted(set(official.values()))
    assert len(shared) == 17
    assert read([*official, *shared], labels="disrpt").column("label") == [*official.values(), *shared]


@pytest.mark.parametrize("name", ["pdtb-1", "pdtb-2", "disrpt", "cause-contrast"])
def test_the_built_in_maps_know_every_sense_of_two_corpora(data, name):
    pairs = df.read_pairs([data / "gum" / "dev" / "pdtb", data / "ted-mdb"], labels=name)
    assert len(pairs) > 300
    assert [reason for reason in pairs.funnel[-1].dropped if "unknown" in reason and "cmparison" not in reason] == []
