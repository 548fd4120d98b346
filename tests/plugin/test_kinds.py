"""The contract of each kind is enforced: when a component is built, and by a type checker."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from attrs import frozen

import discoframe as df
from discoframe.testing import assert_passes

MISSPELT = """
import discoframe as df

class Clipping(BASE):
    replayble = True

    def apply(self, pairs):
        return pairs

@df.hookimpl
def discoframe_filters():
    return {"clipping": Clipping}
"""
TYPED = """
from collections.abc import Iterator, Sequence
from typing import ClassVar

import discoframe as df

class Right(df.Filter):
    requires: ClassVar = {"topic"}

    @property
    def version(self) -> str:
        return "1"

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair]:
        yield from pairs

class Wrong(df.Filter):
    replayable = "yes"

    def apply(self, pairs: Sequence[df.Pair], seed: int) -> Iterator[df.Pair]:
        yield from pairs
"""


@pytest.mark.parametrize("base", ["df.Filter", "object"])
def test_a_misspelt_attribute_fails_the_check_with_the_right_name(cli, write, base):
    ran = cli("plugins", "check", "clipping", "--plugin", write("own.py", MISSPELT.replace("BASE", base)))
    assert ran.code == 1 and 'Did you mean "replayable"?' in ran.out


@pytest.mark.parametrize(("wrong", "right"), [("veiw", "view"), ("require", "requires"), ("VERSION", "version")])
def test_a_near_miss_is_refused_when_the_component_is_built(wrong, right):
    with pytest.raises(df.PluginError, match=f'Did you mean "{right}"'):
        df.encode([("a", "b")], type("Own", (), {wrong: "x", "encode": lambda self, pairs: pairs.symbols()}))


def test_mypy_rejects_a_method_with_the_wrong_signature_and_an_attribute_of_the_wrong_type(write):
    command = [sys.executable, "-m", "mypy", "--strict", write("own.py", TYPED)]
    output = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True).stdout
    faulty = [TYPED.splitlines()[int(line.split(":")[1]) - 1] for line in output.splitlines() if ": error:" in line]
    assert [line.split()[:2] for line in faulty] == [["replayable", "="], ["def", "apply(self,"]], output
    assert "seed: int" in faulty[1]


def test_every_built_in_derives_from_its_kind():
    for entry in df.Registry(installed=False).entries():
        if kind := getattr(df, entry.kind.capitalize(), None):
            assert issubclass(entry.load(), kind), entry.name


def test_a_subclass_may_set_an_attribute_of_its_kind_on_the_instance():
    class Own(df.Encoder):
        def __init__(self):
            self.requires = {"token"}

        def encode(self, pairs):
            return pairs.symbols()

    assert df.encode([("a b", "c")], Own(), jobs=1)[0][0] == (["a", "b"], ["c"])


@frozen
class Negation(df.Classifier):
    labels, encoders, accepts = ("Contrast", "cause"), ("text",), (df.Texts,)

    def predict(self, views):
        return np.array([[0.9, 0.1] if "not" in text.lower().split() else [0.2, 0.8] for text in views[0].right])


def test_a_classifier_that_needs_no_training_stands_in_for_a_model(write, tmp_path):
    registry = df.Registry()
    registry.register("classifier", "negation", Negation)
    pairs = [(f"a {n}", f"{['not', 'so'][n % 2]} {n}", ["contrast", "cause"][n % 2]) for n in range(80)]
    assert df.evaluate("negation", pairs, jobs=1, registry=registry).accuracy == 1
    df.load("negation", registry=registry).save(tmp_path / "model")
    assert df.load(tmp_path / "model", registry=registry).predict([("a", "not b")])[0].label == "contrast"
    df.PairSet.of(pairs).save(tmp_path / "a.jsonl")
    tables = {"jobs": 1, "data": {"a": {"path": tmp_path / "a.jsonl"}}, "evaluation": {"folds": 2}}
    results = df.run(tables | {"sweep": {"model.classifier": ["majority", "negation"]}}, registry=registry)
    assert results.rows[1]["accuracy"] == 1 and results.chosen == 1
    assert_passes("negation", registry=registry)
    with pytest.raises(df.DiscoFrameError, match="must be trained first"):
        df.load("linear")


@frozen
class Shipped:
    graph: bytes

    def predict(self, views):
        return np.tile(np.frombuffer(self.graph), (len(views[0]), 1))

    def export(self):
        return {"graph.bin": self.graph}


class Shipping(df.Classifier):
    def fit(self, data):
        return Shipped(np.array([0.25, 0.75]).tobytes())

    def restore(self, state):
        return Shipped(state["graph.bin"])


def test_a_model_may_hold_files_which_its_checksum_covers_and_its_successor_removes(make_pairs, tmp_path):
    registry, folder = df.Registry(), tmp_path / "model"
    registry.register("classifier", "shipping", Shipping)
    df.train(make_pairs(20), classifier="shipping", jobs=1, registry=registry).save(folder)
    assert df.load(folder, registry=registry).probabilities([("a", "b")]).tolist() == [[0.25, 0.75]]
    (folder / "classifier.graph.bin").write_bytes(bytes(16))
    with pytest.raises(df.DiscoFrameError, match="checksum"):
        df.load(folder, registry=registry)
    df.train(make_pairs(20), classifier="majority", jobs=1).save(folder)
    assert sorted(path.name for path in folder.iterdir()) == ["arrays.safetensors", "model.json"]


def test_a_plugins_manifest_cannot_change_the_defaults(write):
    registry = df.Registry([write("registry.toml", 'api = 1\n[defaults]\nclassifier = "majority"')])
    assert "cannot change [defaults]" in registry.broken["registry.toml"]


def test_bytes_inside_an_exported_value_are_refused(make_pairs, monkeypatch, tmp_path):
    monkeypatch.setattr(Shipped, "export", lambda self: {"tokenizer": {"vocabulary": b"abc"}})
    registry = df.Registry()
    registry.register("classifier", "shipping", Shipping)
    with pytest.raises(df.DiscoFrameError, match='"tokenizer" is neither'):
        df.train(make_pairs(), classifier="shipping", registry=registry).save(tmp_path / "model")


def test_a_parsers_labels_and_types_get_the_one_spelling():
    class Capitals(df.Parser):
        labels, types = ("Cause",), ("Implicit",)

        def parse(self, documents, threshold):
            for each in documents:
                found = df.Relation.at(each.text, [(0, 2)], [(3, 5)], label="Cause", type="Implicit", score=1.0)
                yield each.replace(relations=(found,))

    registry = df.Registry()
    registry.register("parser", "capitals", Capitals)
    [relation] = df.analyze("ab cd", model="capitals", labels="cause", types="implicit", registry=registry)
    assert (relation.label, relation.type) == ("cause", "implicit")


def test_an_own_layer_may_hold_numpy_values():
    class Mood(df.Annotator):
        provides = frozenset({"mood"})

        def annotate(self, sentences, layers):
            return [{"mood": np.float32(0.5)} for _ in sentences]

    [document] = df.annotate({"text": "We left."}, "mood", annotators=Mood(), jobs=1)
    assert [type(value) for value in document.layers["mood"]] == [float]
