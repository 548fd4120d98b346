"""These tests walk the registry, so they take in any encoder or classifier that is added."""

import random

import numpy as np
import pytest
from xxhash import xxh3_128_digest

import discoframe as df
from discoframe.data.hashing import hashed
from discoframe.stages.train import EncodedPairs

REGISTRY = df.Registry(installed=False)
ENCODERS, CLASSIFIERS = ([entry.name for entry in REGISTRY.entries(kind)] for kind in ("encoder", "classifier"))
LEARNING = ["stems:vocabulary=9,stop=2", "senses:rare=3", "hypernyms:rare=3", "hypernyms:level=chosen"]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = {
    "transformer": {"model": MINILM, "epochs": 1, "batch": 64, "length": 16, "checkpoint": "none"},
    "llm": {"model": "m"},
}
"""Options for the components whose defaults are too large to test, or that have none."""

NOUNS = {
    "music": ["violin", "flute", "guitar", "cello", "drum", "harp", "organ", "trumpet"],
    "nature": ["dog", "goose", "horse", "oak", "rose", "trout", "wolf", "fern"],
}


def row(draw, doc, label):
    left, right = draw.sample(NOUNS[label], 2)
    verb = draw.choice(["saw", "heard", "found", "painted"])
    texts = {
        "left": f"Jo {verb} the {left}",
        "right": f"{draw.choice(['but', 'so'])} a {right} was {draw.randrange(1000)} metres off.",
    }
    return {"doc": doc, "label": label, "direction": draw.choice(["1<2", "1>2"]), **texts}


DRAW = random.Random(0)
ROWS = [row(DRAW, f"d{n % 9}", label) for n in range(27) for label in NOUNS]


@pytest.fixture(autouse=True)
def _annotators(wordnet, tagger):
    """What the default annotators need."""


@pytest.fixture(autouse=True)
def _own_server(server, monkeypatch):
    server.answer = lambda _: "music"
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")


def choice(name):
    return {"use": name, **SMALL[name]} if name in SMALL else name


def lacks_something(kind, name):
    """Whether a component cannot run here at all, for want of an extra, a download or a required option."""
    try:
        REGISTRY.build(kind, choice(name)).checked()
    except df.PluginError:
        raise
    except df.DiscoFrameError:
        return True
    return False


def view_of(encoder):
    return getattr(REGISTRY.build("encoder", encoder).instance, "view", df.Symbols)


def takes(classifier, encoder):
    accepted = getattr(REGISTRY.build("classifier", classifier).instance, "accepts", None)
    return accepted is None or view_of(encoder) in accepted


def needs(classifier):
    return set(getattr(REGISTRY.build("classifier", classifier).instance, "needs", ()))


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("encoder", [*ENCODERS, *LEARNING])
def test_an_encoder_runs_with_a_classifier_or_is_refused_with_the_reason(write, tmp_path, encoder, classifier):
    pairs = df.read_pairs(write("pairs.jsonl", ROWS))

    def train():
        return df.train(pairs, encoders=[encoder], classifier=choice(classifier), jobs=1)

    if lacks_something("encoder", encoder) or lacks_something("classifier", classifier):
        with pytest.raises(df.DiscoFrameError, match=r"install|fetch|option|Choose"):
            train()
    elif not takes(classifier, encoder):
        with pytest.raises(df.DiscoFrameError, match=f'"{classifier}" takes .* gives {view_of(encoder).__name__}'):
            train()
    elif needed := needs(classifier) - {view_of(encoder)}:
        with pytest.raises(df.DiscoFrameError, match=f'"{classifier}" needs a {needed.pop().__name__} view'):
            train()
    else:
        model = train()
        model.save(tmp_path / "model")
        new = [*pairs, df.Pair.of("A banjo fell", "İ😀"), df.Pair.of("", "")]
        probabilities = model.probabilities(new)
        assert probabilities.shape == (len(new), 2) and probabilities.min() >= 0
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
        np.testing.assert_allclose(df.load(tmp_path / "model").probabilities(new), probabilities, rtol=1e-6)


def state(fitted):
    exported = fitted.export() if hasattr(fitted, "export") else {}
    return {
        key: xxh3_128_digest(value.tobytes()) if isinstance(value, np.ndarray) else value
        for key, value in exported.items()
    }


@pytest.mark.parametrize("classifier", [each for each in CLASSIFIERS if REGISTRY.build("classifier", each).learns])
def test_nothing_in_a_test_fold_changes_what_is_fitted(write, monkeypatch, classifier):
    if lacks_something("classifier", classifier):
        pytest.skip(f"{classifier} cannot run with its defaults here")
    encoders = [e for e in [*ENCODERS, *LEARNING] if not lacks_something("encoder", e) and takes(classifier, e)]
    # `linear` takes at most 16 encoders. The other classifiers cover the rest.
    encoders = encoders[-16:] if classifier == "linear" else encoders
    real_fit = EncodedPairs.fit

    def fitted(rows):
        """All that each fold's model has learnt, by the documents that it was trained on."""
        models = {}

        def fit(encoded, recipe):
            model = real_fit(encoded, recipe)
            documents = {key for batch in encoded.stages[-1].batches for key in batch.groups.tolist()}
            encodings = [(state(each.fitted), list(each.vocabulary)) for each in model.encodings]
            models[frozenset(each["doc"] for each in rows if hashed(each["doc"]) in documents)] = (
                model.labels,
                encodings,
                state(model.classifier),
            )
            return model

        monkeypatch.setattr(EncodedPairs, "fit", fit)
        data = {"pairs": {"path": str(write("pairs.jsonl", rows))}}
        model = {"encoders": encoders, "classifier": choice(classifier)}
        df.run({"jobs": 1, "cache": False, "data": data, "model": model, "evaluation": {"folds": 3}})
        return models

    before = fitted(ROWS)
    trained_on, *others = before
    # The held-out pairs come first and get other words, known and new, and other labels, known and new.
    changed = [
        {**each, "left": f"Banjos {n} wolf wolf harp", "right": each["left"], "label": ("music", "new")[n % 2]}
        for n, each in enumerate(ROWS)
        if each["doc"] not in trained_on
    ]
    after = fitted(changed + [each for each in ROWS if each["doc"] in trained_on])
    # The others are those of two more folds, and the final model.
    assert len(others) == 3 and after.keys() == before.keys()
    assert after[trained_on] == before[trained_on]
    assert all(after[documents] != before[documents] for documents in others)
