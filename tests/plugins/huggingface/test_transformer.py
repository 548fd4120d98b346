import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
from attrs import evolve

import discoframe as df
from discoframe_plugins.classifiers.transformer.classifier import Transformer

LABELS = ("cause", "contrast")


def examples(rows, labels=LABELS):
    return df.Examples(
        inputs=[df.Texts([row["left"] for row in rows], [row["right"] for row in rows])],
        labels=np.array([labels.index(row["label"]) for row in rows]),
        weights=np.array([row.get("weight", 1.0) for row in rows]),
        groups=np.arange(len(rows), dtype=np.uint64),
        cues=[row.get("cue") for row in rows],
    )


def training(rows, labels=LABELS, dev=(), **more):
    return df.Training(batches=[examples(rows, labels)], labels=labels, dev=[examples(dev)] if dev else (), **more)


def accuracy(fitted, rows):
    test = examples(rows)
    return np.mean(fitted.predict(test.inputs).argmax(axis=1) == test.labels)


def flipped(rows):
    return [row | {"label": LABELS[row["label"] == "cause"]} for row in rows]


def contents(fitted):
    return {key: value.tobytes() if isinstance(value, np.ndarray) else value for key, value in fitted.export().items()}


@pytest.fixture
def quick(tiny):
    return Transformer(model=str(tiny), rate=0.01, epochs=6, batch=16, gpu=False)


@pytest.fixture
def steps(monkeypatch):
    """Counts the optimiser's steps, and interrupts the one that `stop_at` numbers."""
    from torch.optim.optimizer import register_optimizer_step_pre_hook

    class Steps:
        taken, stop_at = 0, None

    def hook(*_):
        if Steps.taken == Steps.stop_at:
            raise KeyboardInterrupt
        Steps.taken += 1

    with register_optimizer_step_pre_hook(hook):
        yield Steps


def test_a_pretrained_encoder_carries_what_it_learnt_to_words_it_never_saw(cli, write, minilm):
    words = {
        "music": ["violin", "flute", "guitar", "cello", "drum", "harp", "piano", "trumpet"],
        "animal": ["dog", "goose", "horse", "rabbit", "sheep", "trout", "wolf", "tiger"],
    }
    rows = [
        {"left": f"Jo {verb} it", "right": f"a {word}", "label": label}
        for number in range(8)
        for label, own in words.items()
        for word in [own[number]]
        for verb in ("saw", "heard", "found")
    ]
    options = ["--encoder", "text", "--classifier", f"transformer:model={minilm},epochs=2,batch=9,checkpoint=none"]
    assert cli("train", write("train.jsonl", rows[:36]), "-o", "model", *options).code == 0
    records = cli("predict", "model", write("new.jsonl", rows[36:])).records
    assert [record["predicted"] for record in records] == [row["label"] for row in rows[36:]]


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert", "electra", "modernbert"])
def test_a_saved_model_predicts_the_same_once_its_encoder_is_gone(make_encoder, make_pairs, tmp_path, capfd, kind):
    folder = make_encoder(kind)
    capfd.readouterr()
    classifier = {"use": "transformer", "model": folder, "epochs": 1}
    model = df.train(make_pairs(40), encoders=["text"], classifier=classifier, jobs=1)
    model.save(tmp_path / "model")
    shutil.rmtree(folder)
    new = [("bcd", "markcause"), ("", ""), ("İ😀", "[SEP]"), ("far too long " * 500, "and so is this " * 500)]
    np.testing.assert_array_equal(df.load(tmp_path / "model").probabilities(new), model.probabilities(new))
    assert sorted(file.name for file in (tmp_path / "model").iterdir()) == ["arrays.safetensors", "model.json"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_it_learns_in_either_precision(quick, make_pairs, precision):
    assert accuracy(evolve(quick, precision=precision).fit(training(make_pairs(200))), make_pairs(seed=1)) > 0.95


@pytest.mark.parametrize("options", [{"cloze": True}, {"rank": 8}, {"cloze": True, "rank": 8, "precision": "bfloat16"}])
def test_it_learns_at_the_gap_and_through_adapters(quick, make_pairs, options):
    fitted = evolve(quick, epochs=10, **options).fit(training(make_pairs(200)))
    assert accuracy(pickle.loads(pickle.dumps(fitted)), make_pairs(seed=1)) > 0.95


def test_adapters_change_only_the_matrices_of_their_layers_and_resume(quick, make_encoder, make_pairs, steps):
    whole, data = evolve(quick, model=str(make_encoder(layers=2)), epochs=2), training(make_pairs(40))
    adapted, before = evolve(whole, rank=2, fixed_layers=1, checkpoint=0), contents(evolve(whole, rate=0).fit(data))
    steps.stop_at = steps.taken + 4
    with pytest.raises(KeyboardInterrupt):
        adapted.fit(data)
    steps.stop_at = None
    after = contents(adapted.fit(data))
    changed = [key for key in after if key.startswith("encoder.") and after[key] != before[key]]
    assert len(changed) == 6 and all(".1." in key and key.endswith(".weight") for key in changed)
    assert after.keys() == before.keys() and after == contents(evolve(adapted, checkpoint=None).fit(data))


def test_the_neighbouring_sentences_reach_the_network(quick, make_pairs):
    rows = [
        row | {"left": "b", "right": "c", "neighbours": {"before": ["d", f"mark{row['label']}"]}}
        for row in make_pairs(300)
    ]
    model = df.train(rows[:200], encoders=["text:context=1"], classifier=evolve(quick, cloze=True), jobs=1)
    assert df.evaluate(model, rows[200:], jobs=1).accuracy > 0.95
    with pytest.raises(df.DiscoFrameError, match="only with cloze=true"):
        df.train(rows, encoders=["text:context=1"], classifier=quick, jobs=1)


def test_the_end_of_the_right_span_counts_however_long_both_are(quick, make_pairs):
    def lengthened(rows):
        return [row | {"left": row["left"] * 9, "right": "bcd fgl " * 30 + row["right"]} for row in rows]

    fitted = evolve(quick, length=16).fit(training(lengthened(make_pairs(200))))
    assert accuracy(fitted, lengthened(make_pairs(100, seed=1))) > 0.95


def test_probabilities_are_calibrated_where_the_text_tells_nothing(quick, make_pairs):
    fitted = evolve(quick, epochs=1, rate=0.03).fit(training(make_pairs(60), dev=make_pairs(300, signal=0, seed=2)))
    noise = examples(make_pairs(200, signal=0, seed=1)).inputs
    assert fitted.predict(noise).max(axis=1).mean() < 0.56 < evolve(fitted, scale=1.0).predict(noise).max(axis=1).mean()


def test_training_stops_when_dev_gets_no_better_and_keeps_the_best_epoch(quick, make_pairs, steps):
    dev, shown = flipped(make_pairs(100, seed=1)), []
    data = training(make_pairs(160), dev=dev, progress=lambda done, total, _: shown.append(done / total))
    fitted = evolve(quick, epochs=20, rate=5e-4, precision="float32").fit(data)
    best = int(np.argmin(fitted.losses))
    assert len(fitted.losses) == best + 1 + quick.patience < 20
    assert steps.taken == 10 * len(fitted.losses) == shown.index(1) == len(shown) - 1
    test = examples(dev)
    loss = -np.log(fitted.predict(test.inputs)[np.arange(len(dev)), test.labels]).mean()
    assert loss == pytest.approx(fitted.losses[best], abs=1e-7) and loss != pytest.approx(fitted.losses[-1], abs=1e-6)


def test_the_heavier_of_two_contradicting_sets_wins(quick, make_pairs):
    rows = make_pairs(200)
    light = [row | {"weight": 0.02} for row in flipped(rows + rows)]
    assert accuracy(quick.fit(training(rows + light)), make_pairs(seed=1)) > 0.9


def test_a_symbols_view_reaches_the_network(quick, make_pairs):
    rows = [row | {"direction": "1<2" if row["label"] == "cause" else "1>2"} for row in make_pairs(400, signal=0)]
    for row in rows:
        row |= {"left": row["left"][:4], "right": row["right"][:4]}
    model = df.train(rows[:300], encoders=["text", "direction"], classifier=evolve(quick, epochs=8), jobs=1)
    assert df.evaluate(model, rows[300:], jobs=1).accuracy > 0.95


def test_symbols_without_text_are_refused(quick, make_pairs):
    with pytest.raises(df.DiscoFrameError, match="needs a Texts view"):
        df.train(make_pairs(20), encoders=["words"], classifier=quick, jobs=1)


def test_connectives_teach_the_encoder_and_are_no_part_of_the_model(quick, make_pairs):
    rows, other = make_pairs(200), Random(0)
    cued = [row | {"cue": row["label"], "label": other.choice(LABELS)} for row in rows]

    def separation(cue_weight):
        fitted = evolve(quick, cue_weight=cue_weight, epochs=1, batch=4).fit(training(cued))
        assert len(fitted.head) == 2
        return np.linalg.norm(np.subtract(*fitted.vectors(df.Texts(["b", "b"], ["markcause", "markcontrast"]))))

    assert separation(1.0) > 2 * separation(0.0)


def test_a_later_stage_goes_on_from_the_earlier_and_leaves_it_whole(quick, make_pairs):
    first = quick.fit(training(make_pairs(200)))
    before, still = contents(first), evolve(quick, rate=0, epochs=1)
    same = still.fit(training(make_pairs(50, seed=2), start=first))
    assert np.array_equal(same.head, first.head) and accuracy(same, make_pairs(seed=1)) > 0.95
    for labels in [("a", "b"), ("a", "b", "c")]:
        renamed = still.fit(training(make_pairs(50, labels), labels, start=first))
        assert len(renamed.head) == len(labels) and not np.array_equal(renamed.head[:2], first.head)
        assert all(value == before[key] for key, value in contents(renamed).items() if key.startswith("encoder."))
    assert contents(quick.fit(training(make_pairs(50, seed=2), start=first))) != before == contents(first)


def test_a_label_keeps_its_row_of_the_head_among_other_labels(quick, make_pairs):
    first, labels = evolve(quick, epochs=1).fit(training(make_pairs(50))), ("a", "b", "cause")
    later = evolve(quick, rate=0, epochs=1).fit(training(make_pairs(50, labels), labels, start=first))
    assert np.array_equal(later.head[2], first.head[0])


def test_later_stages_have_their_own_epochs_and_share_the_first(quick, make_pairs, steps):
    for epochs in (2, 3):
        classifier = evolve(quick, epochs=1, later_epochs=epochs)
        classifier.fit(training(make_pairs(9, seed=1), start=classifier.fit(training(make_pairs(9)))))
    assert steps.taken == 1 + 2 + 3


@pytest.mark.parametrize("kind", ["bert", "roberta", "modernbert"])
def test_fixed_layers_stay_as_they_were_through_an_interruption(quick, make_encoder, make_pairs, steps, kind):
    whole, data = evolve(quick, model=str(make_encoder(kind, layers=2)), epochs=2), training(make_pairs(40))
    fixed, before = evolve(whole, fixed_layers=1, checkpoint=0), contents(evolve(whole, rate=0).fit(data))
    steps.stop_at = steps.taken + 4
    with pytest.raises(KeyboardInterrupt):
        fixed.fit(data)
    steps.stop_at = None
    after = contents(fixed.fit(data))
    changed = [key for key in after if key.startswith("encoder.") and after[key] != before[key]]
    assert any(".1." in key for key in changed) and not any(".0." in key or "embeddings" in key for key in changed)
    assert after == contents(evolve(fixed, checkpoint=None).fit(data))
    with pytest.raises(df.DiscoFrameError, match="fixed_layers is 2, and the encoder has 2 layers"):
        evolve(whole, fixed_layers=2).fit(data)


def test_the_version_follows_the_encoders_files_and_not_its_place(quick, tiny, make_encoder, tmp_path):
    assert evolve(quick, model=str(shutil.copytree(tiny, tmp_path / "copy"))).version == quick.version
    assert evolve(quick, model=str(make_encoder(seed=1))).version != quick.version


@pytest.mark.parametrize("stop_at", [2, 4, 9])
def test_an_interrupted_training_resumes_and_ends_as_an_unbroken_one(quick, make_pairs, steps, stop_at):
    data, resumable = training(make_pairs(64)), evolve(quick, epochs=3, checkpoint=0)
    unbroken = evolve(resumable, checkpoint=None).fit(data)
    whole, steps.taken, steps.stop_at = steps.taken, 0, stop_at
    with pytest.raises(KeyboardInterrupt):
        resumable.fit(data)
    steps.stop_at = None
    assert contents(resumable.fit(data)) == contents(unbroken)
    assert contents(resumable.fit(data)) == contents(unbroken)
    assert steps.taken == whole == 12


def test_a_checkpoint_serves_only_the_same_data_options_and_encoder(quick, make_pairs, make_encoder, steps, cache):
    rows, quick = make_pairs(9), evolve(quick, epochs=1)
    first = quick.fit(training(rows))
    others = [
        (quick, training(rows, seed=1)),
        (quick, training(rows, start=first)),
        (quick, training(rows, dev=rows[:2])),
        (quick, training(flipped(rows))),
        (quick, training([rows[0] | {"left": "new"}, *rows[1:]])),
        (quick, training([rows[0] | {"weight": 2.0}, *rows[1:]])),
        (evolve(quick, rate=1e-3), training(rows)),
        (evolve(quick, model=str(make_encoder(seed=1))), training(rows)),
    ]
    for classifier, data in others:
        quick.fit(training(rows))
        classifier.fit(data)
    assert steps.taken == 1 + len(others)
    assert len(list((cache / "fine-tuning").iterdir())) == 8


def test_a_checkpoint_that_is_cut_short_or_cannot_be_written_costs_no_training(quick, make_pairs, cache):
    data = training(make_pairs(20))
    expected = contents(quick.fit(data))
    [file] = (cache / "fine-tuning").iterdir()
    file.write_bytes(file.read_bytes()[:-100])
    assert contents(quick.fit(data)) == expected
    shutil.rmtree(cache)
    cache.write_text("a file in the way")
    with pytest.warns(UserWarning, match="cannot write a checkpoint"):
        assert contents(quick.fit(data)) == expected


def test_predictions_do_not_depend_on_batch_thread_or_process(quick, make_pairs):
    rows = make_pairs(40)
    fitted = evolve(quick, precision="auto").fit(training(rows))
    together = fitted.predict(examples(rows).inputs)
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda row: fitted.predict(examples([row]).inputs)[0], rows))
    np.testing.assert_allclose(alone, together, atol=1e-5)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(examples(rows).inputs), together)
    assert fitted.predict([df.Texts([], [])]).shape == (0, 2)


def test_training_neither_reads_nor_moves_the_callers_random_state(quick, make_pairs):
    import torch

    data, quick = training(make_pairs(20)), evolve(quick, checkpoint=None)
    first = contents(quick.fit(data))
    state = torch.manual_seed(123).get_state()
    assert contents(quick.fit(data)) == first
    assert torch.equal(torch.get_rng_state(), state)


def test_a_rate_that_diverges_is_reported(quick, make_pairs):
    with pytest.raises(df.DiscoFrameError, match=r"diverged.*rate below"):
        evolve(quick, rate=1e30).fit(training(make_pairs(60)))


def test_code_that_an_encoder_names_is_never_run(quick, tiny, make_pairs, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((folder / "config.json").read_text()) | {"auto_map": {"AutoModel": "own.Model"}}
    quick, data = evolve(quick, model=str(folder), epochs=1), training(make_pairs(9))
    (folder / "config.json").write_text(json.dumps(config))
    state = quick.fit(data).export()
    assert "auto_map" not in state["config"] and str(tmp_path) not in json.dumps(state["config"])
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "own"}))
    for attempt in (lambda: quick.fit(data), lambda: quick.restore(state | {"config": config | {"model_type": "own"}})):
        with pytest.raises(df.DiscoFrameError, match="own code is never run"):
            attempt()
    assert not (tmp_path / "ran").exists()


def test_it_learns_on_a_device_without_foreach_kernels_such_as_apples_gpus(quick, make_pairs, monkeypatch):
    for module in ("torch.utils._foreach_utils", "torch.nn.utils.clip_grad"):
        monkeypatch.setattr(f"{module}._device_has_foreach_support", lambda device: False)
    assert accuracy(quick.fit(training(make_pairs(200))), make_pairs(50, seed=1)) > 0.9
