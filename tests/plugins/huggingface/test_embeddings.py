import shutil

import numpy as np
import pytest

import discoframe as df
from discoframe_plugins.encoders.embeddings import EmbeddingEncoder


def encode(pairs, model, **options):
    batch = df.PairSet.of([*pairs, ("", "")]).batches[0][:-1]
    fitted = EmbeddingEncoder(model=str(model), gpu=False, **options).fit(df.Training(batches=[], labels=()))
    return fitted.encode(batch).values


@pytest.fixture
def computed(monkeypatch):
    """The number of sequences in each call of the network."""
    from discoframe_plugins.huggingface.backbone import Backbone

    sizes, real = [], Backbone.vectors
    monkeypatch.setattr(
        Backbone, "vectors", lambda self, rows, *more: sizes.append(len(rows)) or real(self, rows, *more)
    )
    return sizes


def test_spans_that_mean_the_same_are_close(minilm):
    values = encode([("The bus was late", "Our coach got delayed"), ("The bus was late", "Cats eat fish")], minilm)
    left, right, product, distance = np.split(values, 4, axis=1)
    np.testing.assert_allclose(np.linalg.norm(left, axis=1), 1, rtol=1e-5)
    assert np.array_equal(product, left * right) and np.array_equal(distance, abs(left - right))
    assert product[0].sum() > product[1].sum() + 0.3


def test_each_text_is_computed_once_wherever_the_encoder_lies(tiny, tmp_path, computed):
    first = encode([("a", "b"), ("b", "a")], tiny)
    again = encode([("c", "a"), ("a", "b")], shutil.copytree(tiny, tmp_path / "copy"))
    assert computed == [2, 1] and np.array_equal(again[1], first[0])


def test_other_settings_and_other_weights_do_not_share_vectors(tiny, make_encoder):
    pairs = [("a b c d e f g h i j", "k")]
    settings = [{}, {"pooling": "first"}, {"length": 8}, {"precision": "bfloat16"}, {"joint": True}]
    results = [encode(pairs, tiny, **each) for each in settings] + [encode(pairs, make_encoder(seed=1))]
    assert len({each.tobytes() for each in results}) == len(results)


def test_the_edges_of_a_span_count_only_verbatim(tiny):
    pairs = [("we left", "it froze"), ("We left .", "It froze .")]
    assert np.array_equal(*encode(pairs, tiny)) and not np.array_equal(*encode(pairs, tiny, verbatim=True))


@pytest.mark.parametrize(("joint", "width"), [(False, 128), (True, 32)])
def test_no_pairs_and_empty_spans_have_the_same_columns(tiny, joint, width):
    assert encode([], tiny, joint=joint).shape == (0, width)
    values = encode([("", ""), ("İ😀", "")], tiny, joint=joint)
    assert values.shape == (2, width) and np.isfinite(values).all()


def test_a_saved_model_refuses_an_encoder_that_has_changed(make_encoder, make_pairs, tmp_path):
    folder = make_encoder()
    encoders = [{"use": "embeddings", "model": folder}]
    model = df.train(make_pairs(30), encoders=encoders, classifier="boosting:rounds=5", jobs=1)
    model.save(tmp_path / "model")
    new = make_pairs(5, seed=1)
    np.testing.assert_array_equal(df.load(tmp_path / "model").probabilities(new), model.probabilities(new))
    shutil.copy(make_encoder(seed=1) / "model.safetensors", folder)
    with pytest.raises(df.DiscoFrameError, match="not the one that this model was trained with"):
        df.load(tmp_path / "model")


def test_a_damaged_cache_is_named(tiny, cache):
    encode([("a", "b")], tiny)
    (cache / "index.sqlite").write_text("not a database" * 100)
    with pytest.raises(df.DiscoFrameError, match=r"the cache of embeddings in .* cannot be used.*cache clear"):
        encode([("a", "b")], tiny)
