import json
import pickle
import resource
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

import numpy as np
import pytest
from attrs import frozen

import discoframe as df


@pytest.fixture
def saved(make_pairs, tmp_path):
    df.train(make_pairs(), classifier="naive-bayes", jobs=1).save(tmp_path / "model")
    return tmp_path / "model"


def test_a_loaded_model_predicts_the_same_from_many_threads(make_pairs, tmp_path):
    pairs = make_pairs()
    model = df.train(pairs, encoders=["stems", "shape"], classifier="naive-bayes", jobs=1)
    model.save(tmp_path / "model")
    loaded = df.load(tmp_path / "model")
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda pair: loaded.probabilities([pair])[0], pairs))
    np.testing.assert_allclose(found, model.probabilities(pairs), atol=1e-9)
    assert loaded.funnel == model.funnel


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: (model / "arrays.safetensors").unlink(),
        lambda model: (model / "arrays.safetensors").write_bytes(b""),
        lambda model: (model / "arrays.safetensors").write_bytes((model / "arrays.safetensors").read_bytes()[:-100]),
        lambda model: flip_a_byte(model / "arrays.safetensors"),
        lambda model: (model / "arrays.safetensors").write_bytes(pickle.dumps(np.zeros(3))),
        lambda model: (model / "model.json").write_text("{"),
        lambda model: (model / "model.json").write_text("{}"),
        lambda model: (model / "model.json").write_text((model / "model.json").read_text().replace("cause", "clause")),
    ],
)
def test_a_damaged_model_gets_one_message_and_earlier_output_stays(cli, saved, write, damage):
    damage(saved)
    write("pairs.jsonl", [{"left": "a", "right": "b"}])
    output = write("out.jsonl", "earlier")
    assert "is damaged" in cli("predict", saved, "pairs.jsonl", "-o", output).error
    assert output.read_text() == "earlier"


def test_a_model_of_a_later_format_asks_for_an_upgrade(saved):
    description = json.loads((saved / "model.json").read_text())
    (saved / "model.json").write_text(json.dumps(description | {"format": 99}))
    with pytest.raises(df.DiscoFrameError, match=r"format 99.*Upgrade"):
        df.load(saved)


def test_a_model_is_not_written_over_other_files(saved, write, tmp_path):
    thesis = write("papers/thesis.tex", "years of work")
    with pytest.raises(df.DiscoFrameError, match="is not a model"):
        df.load(saved).save(tmp_path / "papers")
    assert list(thesis.parent.iterdir()) == [thesis]


def test_what_would_need_pickle_is_refused(make_pairs, tmp_path):
    class Keeps:
        def fit(self, data):
            return self

        restore = fit

        def export(self):
            return {"things": np.array([{}], object)}

    registry = df.Registry(installed=False)
    registry.register("classifier", "keeps", Keeps)
    with pytest.raises(df.DiscoFrameError, match='"things" is neither'):
        df.train(make_pairs(), classifier="keeps", registry=registry).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_nothing_that_predicts_sees_the_answer():
    seen = []

    @frozen
    class Spy:
        replayable: ClassVar = True

        def apply(self, pairs):
            seen.extend(pairs)
            return pairs

        def encode(self, pairs):
            seen.extend(pairs)
            assert pairs.column("label") == pairs.column("cue") == [None] * len(pairs)
            return df.Symbols.from_pairs(([], []) for _ in pairs)

    extra = {"connective": "so", "other_labels": ["x"], "orig_label": "cause.reason"}
    text = "We left because it froze. It was late, but we walked."
    records = [record.to_dict() | extra for record in df.mine({"text": text}).records()]
    df.train(records, encoders=Spy(), filters=Spy(), classifier="majority").predict(records)
    assert len(seen) == 8
    hidden = ("label", "other_labels", "roles", "cue", "cue_ranges", "connective", "meta")
    assert not any(getattr(pair, name) for pair in seen for name in hidden)


def test_a_narrowing_filter_is_saved_and_replayed_and_a_dropping_one_is_not(make_pairs, tmp_path):
    @frozen
    class LastWord:
        replayable: ClassVar = True
        requires: ClassVar = {"token"}

        def apply(self, pairs):
            return [p.replace(left=p.left.narrow([(p.left.tokens[-1].start, p.left.tokens[-1].end)])) for p in pairs]

    registry = df.Registry(installed=False)
    registry.register("filter", "last-word", LastWord)
    model = df.train(make_pairs(), filters=["length:min=4", "last-word"], registry=registry)
    assert model.funnel[-1].dropped["a span has fewer than 4 words"] > 0
    model.save(tmp_path / "model")
    one, other = df.load(tmp_path / "model", registry=registry).predict([("a b c", "markcause"), ("c", "markcause")])
    assert one == other


def test_an_encoder_and_a_classifier_that_cannot_meet_are_refused_before_reading():
    class Numbers:
        view = df.Dense

        def encode(self, pairs):
            raise AssertionError

    with pytest.raises(df.DiscoFrameError, match=r"takes Symbols views.*gives Dense"):
        df.train("absent.jsonl", encoders=Numbers(), classifier="naive-bayes")


def test_a_model_that_does_not_fit_on_the_disk_gives_a_message(make_pairs, tmp_path):
    model, limits = df.train(make_pairs(), jobs=1), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(df.DiscoFrameError, match=r"cannot write .*model"):
            model.save(tmp_path / "model")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


def test_a_path_serves_for_a_model_and_is_refused_for_pairs_with_a_remedy(tmp_path):
    pairs = [("it froze", "we left", "cause"), ("it rained", "we swam", "contrast")]
    (model := df.train(pairs)).save(tmp_path / "saved")
    assert df.evaluate(tmp_path / "saved", pairs).accuracy == 1
    with pytest.raises(df.DiscoFrameError, match="read_pairs"):
        model.predict("pairs.jsonl")


def test_a_model_opens_whose_annotator_has_the_name_of_a_built_in(tmp_path):
    class Own:
        provides = frozenset({"token"})

        def annotate(self, sentences, layers):
            return [{"token": [(0, len(sentence.text))]} for sentence in sentences]

    (registry := df.Registry()).register("annotator", "basic", Own)
    pairs = [("it froze", "we left", "cause"), ("it rained", "we swam", "contrast")]
    df.train(pairs, encoders="words", annotators="code/basic", registry=registry).save(tmp_path / "saved")
    assert "it froze" in df.load(tmp_path / "saved", registry=registry).encodings[0].vocabulary
