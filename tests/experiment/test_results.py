import sys
from importlib import import_module
from statistics import mean, stdev

import pytest

import discoframe as df


def findings(results):
    return {each["check"]: each["suspect"] for each in results.audit}


def test_the_cell_is_chosen_on_dev_even_when_another_does_better_on_test(run, make_pairs):
    plain = make_pairs(300)
    flipped = [r | {"doc": f"f{r['doc']}", "label": "cause" if r["label"] != "cause" else "contrast"} for r in plain]
    sets = {"plain": plain[:100], "flipped": flipped[:100], "dev": flipped[100:200], "test": plain[200:]}
    results, _ = run(sets, {"dev": "dev", "test": "test"}, {"evaluation.train": ["plain", "flipped"]})
    assert results.rows[0]["accuracy"] > 0.8 > 0.2 > results.rows[1]["accuracy"]
    assert results.chosen == 1
    assert results.rows[1]["p"] < 0.01
    assert results.compare(0, 1).difference == pytest.approx(-results.rows[1]["difference"])
    assert results.to_frame()["evaluation.train"].tolist() == ["plain", "flipped"]


def test_random_labels_give_intervals_around_chance_and_a_clean_audit(run, make_pairs):
    sweep = {"model.classifier.smoothing": [0.1, 1]}
    results, _ = run({"a": make_pairs(600, signal=0)}, {"folds": 5, "repeats": 2}, sweep)
    assert all(row["accuracy_interval"][0] < 0.5 < row["accuracy_interval"][1] for row in results.rows)
    assert results.rows[1]["p"] > 0.05
    assert findings(results) == {"shared spans": False, "shape alone": False}


@pytest.mark.parametrize("evaluation", [{"test_share": 0.3}, {"folds": 3}])
@pytest.mark.parametrize(
    ("check", "plant"),
    [
        ("shared spans", lambda r, n: {"left": f"the same span {n % 100}"}),
        ("cues left", lambda r, n: {"cue": "even so", "right": r["right"] + " Even  so" * (n % 10 == 0)}),
        ("shape alone", lambda r, n: {"right": r["right"] + "." * (r["label"] == "cause")}),
    ],
)
def test_a_planted_leak_is_found(run, make_pairs, evaluation, check, plant):
    records = [record | plant(record, n) for n, record in enumerate(make_pairs(600, signal=0))]
    assert [name for name, suspect in findings(run({"a": records}, evaluation)[0]).items() if suspect] == [check]


def test_a_learning_curve_grows_nested_training_sets_on_the_same_test_pairs(run, make_pairs):
    results, fitted = run({"a": make_pairs(1000, signal=0.8)}, {"learning_curve": [0.5, 0.02]})
    assert [row["fraction"] for row in results.learning_curve] == [0.02, 0.5, 1]
    assert fitted[1] < fitted[2] < fitted[0]
    assert len({row["pairs"] for row in results.learning_curve}) == 1
    assert results.learning_curve[0]["accuracy"] < results.learning_curve[2]["accuracy"]


def test_the_signature_follows_what_decides_the_numbers_and_nothing_else(write, make_pairs):
    def result(folder, records, stop="a", **top):
        write(f"{folder}/pairs.jsonl", records)
        write(f"{folder}/stop.txt", stop)
        config = (
            '[data.a]\npath = "pairs.jsonl"\n[model]\nencoders = ["words:stop_file=stop.txt"]\n[evaluation]\nfolds = 3'
        )
        return df.run(write(f"{folder}/{folder}.toml", config), settings={"jobs": 1} | top)

    records = make_pairs(200, signal=0.5)
    first, moved = result("one", records), result("two", records, jobs=2)
    assert (first.signature, first.rows) == (moved.signature, moved.rows)
    others = [
        result("one", records[1:]),
        result("one", records, seed=1),
        result("one", records, stop="b"),
        result("one", records, **{"model.encoders.vocabulary": 9}),
    ]
    assert len({each.signature for each in [first, *others]}) == 5


@pytest.mark.parametrize("name", ["registry.py", "weights.bin"])
def test_the_signature_follows_every_file_of_a_plugins_package(write, make_pairs, tmp_path, monkeypatch, name):
    write("signed/__init__.py", "class Words:\n    def encode(self, pairs):\n        return pairs.symbols()\n")
    monkeypatch.syspath_prepend(tmp_path)
    encoder = import_module("signed").Words()
    encoder.requires = {"token"}
    model = {"encoders": [encoder], "classifier": "majority"}
    tables = {"jobs": 1, "data": {"a": {"path": write("a.jsonl", make_pairs())}}, "model": model}

    def signature(content):
        write(f"signed/{name}", content)
        return df.run(tables).signature

    try:
        assert signature("1") == signature("1") != signature("2")
    finally:
        del sys.modules["signed"]


def test_cells_that_label_the_same_spans_differently_are_not_compared(run, make_pairs):
    maps = [{"a": "a", "b": "b", "c": "c"}, {"a": "a", "b": "b", "c": "b"}]
    results, _ = run({"a": make_pairs(labels="abc", signal=0)}, {"folds": 2}, {"data.a.labels": maps})
    assert not results.comparisons
    assert "the choice among them says little" in results.notes[-1]


@pytest.mark.parametrize("evaluation", [{"test_share": 0.3}, {"folds": 2}])
def test_no_seed_wins_a_sweep(run, make_pairs, evaluation):
    results, _ = run({"a": make_pairs(300, signal=0.3)}, evaluation, {"seed": [1, 0, 2, 3]})
    scores = [100 * row["accuracy"] for row in results.rows]
    assert results.chosen == 0 and max(scores) > scores[0] and not results.dev_rows
    assert f"{mean(scores):.1f} ± {stdev(scores):.1f}" in results.notes[-1]


def test_other_settings_are_chosen_by_their_mean_over_the_seeds(run, make_pairs):
    sweep = {"seed": [0, 1, 2], "model.classifier.smoothing": [100, 0.001, 1]}
    results, _ = run({"a": make_pairs(600, signal=0.3)}, sweep=sweep)
    means = [mean(row["accuracy"] for row in results.dev_rows[cell::3]) for cell in range(3)]
    assert results.chosen == means.index(max(means))


def test_a_note_says_when_the_model_lacks_many_test_labels(run, make_pairs):
    sets = {"a": make_pairs(), "b": make_pairs(90, ("cause", "reason", "result"), seed=1, prefix="b")}
    results, _ = run(sets, {"train": "a", "test": "b"})
    assert results.rows[0]["unknown_labels"].keys() == {"reason", "result"}
    assert "have a label that the model lacks" in results.notes[-1]
