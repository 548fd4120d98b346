import json
import runpy
from pathlib import Path

import pytest

import discoframe as df

TESTS = Path(__file__).parents[2]
CASES = [json.loads(line) for line in (TESTS / "cases" / "cues.jsonl").read_text("utf-8").splitlines()]


def mined(text, miner="cues"):
    pairs = df.mine({"text": text}, miners=miner, jobs=1)
    return [(pair.label, " ".join(pair.left.text.split()), " ".join(pair.right.text.split())) for pair in pairs]


def test_the_command_finds_exactly_the_pairs_of_every_case_at_their_offsets(cli):
    records = cli("mine", TESTS / "cases" / "cues.jsonl").records
    for case in CASES:
        own = [record for record in records if record["doc"] == case["id"]]
        found = [{key: " ".join(record[key].split()) for key in ("label", "left", "right")} for record in own]
        assert found == case["expect"], case["text"]
        for record in own:
            texts = {key: " ".join(case["text"][a:b] for a, b in ranges) for key, ranges in record["ranges"].items()}
            assert (texts["left"], texts["right"]) == (record["left"], record["right"])
            assert " ".join(texts["cue"].lower().split()) == record["cue"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Prices soar, but wages stagnate.", [("contrast", "Prices soar", "wages stagnate")]),
        ("It rained; however, we walked.", [("contrast", "It rained", "we walked")]),
        ("It rained. We walked, though.", [("contrast", "It rained", "We walked")]),
        ("The pipe burst. This is partly because it froze.", [("cause", "The pipe burst", "it froze")]),
        ("The pipe burst. The school was therefore closed.", [("cause", "The pipe burst", "The school was closed")]),
        ("She said that because it froze, we left.", [("cause", "it froze", "we left")]),
        (
            "Because we lacked nails, glue, and wood, we stopped.",
            [("cause", "we lacked nails, glue, and wood", "we stopped")],
        ),
        ("Because it froze, the driver, a local man, left.", [("cause", "it froze", "the driver, a local man, left")]),
        ("Because 1,200 people came, we left.", [("cause", "1,200 people came", "we left")]),
        ("It failed (because it froze) and we left.", [("cause", "It failed", "it froze")]),
        ("Those who left because it froze, were wise.", [("cause", "Those who left", "it froze")]),
        ("We sailed; it stopped because it froze; we rowed.", [("cause", "it stopped", "it froze")]),
        ("It cracked because -5 degrees is cold.", [("cause", "It cracked", "-5 degrees is cold")]),
        ("“We waited. But it never came,” she said.", [("contrast", "We waited", "it never came,” she said")]),
        ("We sailed; it froze. Thus, we rowed.", [("cause", "it froze", "we rowed")]),
        (
            "It thawed. Thus, although it was late, we rowed.",
            [("cause", "It thawed", "we rowed"), ("contrast", "it was late", "we rowed")],
        ),
        ("It thawed. Thus, although late we rowed.", []),
        ("They offered help, but we refused.", [("contrast", "They offered help", "we refused")]),
        ("Wood floats, but iron sinks.", [("contrast", "Wood floats", "iron sinks")]),
        ("We left — because it froze.", [("cause", "We left", "it froze")]),
        ("It rained. The club therefore cancelled it.", [("cause", "It rained", "The club cancelled it")]),
        ("We liked it. The plan however failed.", [("contrast", "We liked it", "The plan failed")]),
        ("It stopped because a fuse blew (the old one).", [("cause", "It stopped", "a fuse blew (the old one)")]),
        ('"Fog" won because we said "no".', [("cause", '"Fog" won', 'we said "no"')]),
        ("We paid. However they spend it, it is gone.", []),
        ("We paid. They spend it however they like.", []),
        ("Just because it's old, doesn't mean it's broken.", []),
        ("It was a simple, but effective, method.", []),
        ("They sold small but sturdy boats.", []),
        ("We could not help but laugh.", []),
        ("It looked as though it would rain.", []),
        ("It rained. As a result of the rain the road flooded.", []),
        ("It rained. Thus far we have stayed dry.", []),
        ("See example.org/because/it for the reason.", []),
        ("Harbour news\nBut the ferry ran.", []),
    ],
)
def test_cues_are_told_from_other_uses_and_spans_end_where_their_clauses_do(text, expected):
    assert mined(text) == expected


def test_no_span_keeps_another_relations_cue():
    assert mined("It was cold. But we stayed because it was dry, but they left.") == [
        ("contrast", "It was cold", "we stayed"),
        ("cause", "we stayed", "it was dry"),
        ("contrast", "we stayed", "they left"),
    ]


def test_roles_say_which_span_is_the_cause():
    text = "We left because it froze. Because it froze, we left."
    assert [pair.roles for pair in df.mine({"text": text}, jobs=1)] == [("effect", "cause"), ("cause", "effect")]


def test_mining_can_be_limited_to_some_cues_within_one_sentence():
    text = "It rained. But we walked. It froze, but we sailed. We left because it thawed."
    assert mined(text, "cues:cues=[but],within_sentence=true") == [("contrast", "It froze", "we sailed")]


def test_a_users_own_patterns_work_in_any_script(write, cli):
    write(
        "own.toml",
        'include = [{ pack = "cause-contrast.toml", labels = { "cause/effect" = "reason" } }]\n'
        '[[patterns]]\npattern = "BOS W1 , потому что W2 EOS"\nlabel = "cause"\n'
        '[[patterns]]\npattern = "BOS (Wenn|Falls) W1 , [dann] W2 EOS"\nlabel = "condition"\n',
    )
    write(
        "text.txt", "Мы ушли, потому что стало холодно. Falls es schneit, dann bleiben wir. We left because it froze."
    )
    found = [
        (r["label"], r["left"], r["right"])
        for r in cli("mine", "text.txt", "--miner", "cues:patterns=own.toml").records
    ]
    assert found == [
        ("cause", "Мы ушли", "стало холодно"),
        ("condition", "es schneit", "bleiben wir"),
        ("reason", "We left", "it froze"),
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('pattern = "W1 so W2"\nlabel = "x"', "must have one of these shapes"),
        ('pattern = "BOS W1 so W2 EOS"\nlabel = ""', "the label is empty"),
        ('pattern = "BOS W1 , W2 EOS"\nlabel = "x"', "no cue word"),
        ('pattern = "BOS W1 $degre so W2 EOS"\nlabel = "x"', 'Did you mean "degree"'),
        ('pattern = "BOS W1 so W2 EOS"\nlable = "x"', 'Did you mean "label"'),
    ],
)
def test_a_faulty_pattern_is_named_by_file_and_number(write, cli, sample, table, message):
    write("own.toml", f"[[patterns]]\n{table}\n")
    error = cli("mine", sample, "--miner", "cues:patterns=own.toml").error
    assert "own.toml: pattern 1" in error and message in error


def test_mined_cues_agree_with_gold_connectives(data):
    counts, _ = runpy.run_path(str(TESTS.parent / "benchmarks" / "cue_accuracy.py"))["measure"](data, ["train", "dev"])
    assert counts["right"] / counts["mined"] >= 0.94
    assert counts["found"] / counts["gold"] >= 0.70
