"""A parser through `train`, `evaluate` and `analyze`."""

import pytest

import discoframe as df
from discoframe.stages import parse
from discoframe.testing import assert_passes

CUES = {"because": "contingency.cause", "but": "comparison.contrast"}


@pytest.fixture(autouse=True)
def _log(monkeypatch):
    monkeypatch.setenv("FITTED", "")


@pytest.fixture
def model(marked, registry):
    return df.train_parser(marked(2, CUES), parser="cue-words", jobs=1, registry=registry)


def test_it_passes_the_checks_of_its_kind(registry):
    assert_passes("cue-words", registry=registry)


def test_it_is_trained_saved_scored_and_used_through_the_commands(cli, write, marked, plugin):
    write("train.jsonl", marked(3, {"because": "Contingency.Cause"}))
    write("dev.jsonl", marked(4, CUES, "v"))
    assert cli("train", "train.jsonl", "--parser", "cue-words", "-o", "model", "--plugin", plugin).code == 0
    [scores] = cli("evaluate", "model", "dev.jsonl", "--format", "json", "--plugin", plugin).records
    assert list(scores["measures"]) == ["relations", "explicit", "connectives"]
    assert [scores["measures"]["relations"][key] for key in ("precision", "recall", "found", "gold")] == [1, 0.5, 4, 8]
    assert [own["f1"] for own in scores["per_label"].values()] == [0, 1]
    assert "66.7 (66.7–66.7)" in cli("evaluate", "model", "dev.jsonl", "--plugin", plugin).out
    assert "0.0 (" in cli("evaluate", "model", "dev.jsonl", "--threshold", "0.9", "--plugin", plugin).out
    assert len(cli("analyze", "dev.jsonl", "--model", "model", "--format", "jsonl", "--plugin", plugin).records) == 4
    assert "is a parser" in cli("predict", "model", "dev.jsonl", "--plugin", plugin).error


@pytest.mark.parametrize("form", ["documents", "jsonl"])
def test_corrected_output_trains_a_parser_on_from_the_earlier_one(cli, write, model, plugin, form):
    model.save("model")
    write("a.txt", "Hello there.\n\nWe left because it froze. Nothing here. It rained but we ran after it stopped.")
    records = cli("analyze", "a.txt", "--model", "model", "--format", form, "--plugin", plugin).records
    relations = records[0]["relations"] if form == "documents" else records
    relations[1]["label"] = "comparison.concession"
    relations.append({"doc": "a", "left": "we ran", "cue": "after", "right": "it stopped", "label": "temporal"})
    assert cli("train", write("fixed.jsonl", records), "--from", "model", "-o", "better", "--plugin", plugin).code == 0
    learnt = df.load("better", registry=df.Registry([plugin])).fitted.by_cue
    assert learnt == {"because": "contingency.cause", "but": "comparison.concession", "after": "temporal"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("plain.jsonl --parser cue-words", "no document has relations or units"),
        ("pairs.jsonl --parser cue-words", 'names no "doc"'),
        ("marked.jsonl --parser cue-words --encoder words", "a parser has no encoders"),
        ("marked.jsonl --from pairs", "is not a trained parser"),
        ("marked.jsonl --from absent", "there is no model at absent"),
    ],
)
def test_a_mistake_gets_one_message(cli, write, marked, plugin, options, message):
    write("plain.jsonl", [{"text": "Hello."}])
    write("marked.jsonl", marked(2, CUES))
    df.train(write("pairs.jsonl", [{"left": "a", "right": "b", "label": each} for each in "xy"]), jobs=1).save("pairs")
    assert message in cli("train", *options.split(), "-o", "model", "--plugin", plugin).error


def test_a_long_text_gives_the_same_in_any_windows(model, monkeypatch):
    text = "\n".join(f"- Boat {n} sank because plank {n} broke." for n in range(60))
    whole = df.analyze(text, model=model)
    monkeypatch.setattr(parse, "_WINDOW", 7)
    in_windows = df.analyze(text, model=model)
    assert (in_windows.relations, in_windows.units) == (whole.relations, whole.units) and len(whole.units) == 60
    assert [text[slice(*each.ranges.right[0])] for each in whole] == [f"plank {n} broke" for n in range(60)]
    assert whole[9].context[0].text == "Boat 9 sank because plank 9 broke." and whole[9].doc == "text"


def test_a_text_that_the_parser_declines_gets_a_note(cli, write, model, plugin):
    model.save("model")
    assert df.analyze("Das Schiff sank.", model=model).note == "the text is not English"
    ran = cli("analyze", write("a.txt", "Das Schiff sank."), "--model", "model", "--plugin", plugin)
    assert (ran.code, ran.err) == (0, "note: the text is not English.\n")


TEXT = "We all left the old town because it froze."
GOLD = {"left": "We all left the old town", "cue": "because", "right": "it froze", "label": "contingency.condition"}


@pytest.mark.parametrize(
    ("gold", "counts"),
    [
        ({"relations": [GOLD]}, (1, 1, 1)),
        ({"relations": [GOLD | {"left": "left the old town"}]}, (1, 1, 1)),
        ({"relations": [GOLD | {"left": "old town"}]}, (0, 1, 1)),
        ({"relations": [GOLD | {"label": "temporal"}]}, (0, 1, 1)),
        ({"relations": [GOLD | {"label": "temporal", "other_labels": ["contingency.cause"]}]}, (1, 1, 1)),
        ({"relations": [GOLD, GOLD]}, (1, 1, 2)),
        ({"relations": [GOLD | {"type": "phrasal"}], "annotated": ["phrasal"]}, (0, 0, 1)),
    ],
)
def test_a_relation_is_right_by_its_class_cue_and_spans_and_only_marked_types_count(model, gold, counts):
    measure = df.evaluate_parser(model, {"text": TEXT, **gold}).measures["relations"]
    assert (round(measure.recall * measure.gold), measure.found, measure.gold) == counts


def test_units_are_scored_by_their_starts(model):
    scores = df.evaluate_parser(model, {"text": TEXT, "units": [[0, 24], [25, 42]]})
    assert list(scores.measures) == ["units"] and scores.f1 == pytest.approx(2 / 3)


def test_a_users_model_relabels_what_is_found_and_a_miner_adds_to_it(model):
    class Semicolons(df.Miner):
        def mine(self, document, seed):
            for start, end in document.bounds:
                for mark, label in ((";", "aside"), (" because", None)):
                    if (at := document.text.find(mark, start, end)) > 0:
                        left, right = (df.Span.of(document, [s]) for s in ((start, at), (at + len(mark) + 1, end - 1)))
                        cue = {} if label else {"cue": "because", "cue_ranges": ((at + 1, at + 8),)}
                        yield df.Pair(left, right, label=label, **cue)

    text = "We left because it froze. It rained; we ran."
    pairs = [("We left", "it froze", "contingency.cause.reason"), ("It rained", "we ran", "other")] * 20
    relabelled = df.Analyzer(model=model, cued_model=df.train(pairs, jobs=1)).analyze(text)
    assert [(each.label, each.roles) for each in relabelled] == [("contingency.cause", ("effect", "cause"))]
    added = df.Analyzer(model=model, miner=Semicolons()).analyze(text)
    assert [(each.label, each.score) for each in added] == [("contingency.cause", 0.8), ("aside", 1)]
    assert len(df.Analyzer(model=model, miner=Semicolons(), labels="aside").analyze(text)) == 1


def test_a_label_is_also_named_by_its_last_word(marked, registry):
    cues = {"if": "contingency.condition", "unless": "contingency.negative-condition", "but": "comparison.contrast"}
    model = df.train_parser(documents := marked(1, cues), parser="cue-words", jobs=1, registry=registry)
    assert [each.cue for each in df.analyze(documents[0]["text"], model=model, labels="condition")] == ["if", "unless"]
    assert [each.cue for each in df.analyze(documents[0]["text"], model=model, labels="contingency.condition")] == [
        "if"
    ]
