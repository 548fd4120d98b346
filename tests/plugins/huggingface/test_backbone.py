import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df

torch = pytest.importorskip("torch", reason="the transformers extra is not installed")
transformers = pytest.importorskip("transformers", reason="the transformers extra is not installed")

from discoframe_plugins.huggingface import hub, sequences  # noqa: E402
from discoframe_plugins.huggingface.backbone import Backbone  # noqa: E402
from discoframe_plugins.huggingface.hardware import CPU, seeded  # noqa: E402

LEFT, RIGHT = ["The road iced over.", "No", "Café 😀 İ"], ["The bus came late, as it always does.", "so", "yes"]


@pytest.mark.parametrize("sides", [[LEFT], [LEFT, RIGHT]])
def test_vectors_equal_those_of_transformers_for_each_text_alone(minilm, sides):
    folder = hub.find(minilm)
    tokenizer, network = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModel.from_pretrained(folder),
    )
    with torch.no_grad():
        states = [network(**tokenizer(*texts, return_tensors="pt"))[0][0] for texts in zip(*sides, strict=True)]
    backbone = Backbone.load(folder, CPU)
    tokens = backbone.tokenise(sides, 128)
    np.testing.assert_allclose(backbone.vectors(tokens, False), [each.mean(0) for each in states], atol=1e-4)
    np.testing.assert_allclose(backbone.vectors(tokens, False, "first"), [each[0] for each in states], atol=1e-4)


def test_a_layout_with_two_separators_equals_the_tokenizers_own():
    words = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "a", "b", "Ġ", "<", "/", "s", ">"]
    tokenizer = transformers.RobertaTokenizer({word: number for number, word in enumerate(words)}, [])
    sequencer = sequences.Sequencer(tokenizer.backend_tokenizer.to_str())
    plain, separator_as_text = sequencer([["a b", "</s>"], ["bb a", "a"]], 128)
    assert plain.ids.tolist() == tokenizer("a b", "bb a")["input_ids"]
    assert separator_as_text.ids.tolist() == [0, 8, 9, 10, 11, 2, 2, 5, 2]


@given(st.lists(st.integers(0, 40), min_size=1, max_size=2), st.integers(4, 50))
def test_shortening_fills_the_room_and_keeps_the_edges_of_both_spans(lengths, room):
    spans = [list(range(length)) for length in lengths]
    cut = sequences.shortened(spans, room)
    assert min(room - 1, sum(lengths)) <= sum(map(len, cut)) <= room
    for whole, short in zip(spans, cut, strict=True):
        assert (short[:1], short[-1:]) == (whole[:1], whole[-1:]) and short == sorted(set(short))
        assert len(short) >= min(len(whole), room // 2)


def test_batches_hold_every_row_once_with_little_padding():
    random = np.random.default_rng(0)
    lengths = random.geometric(1 / 40, 5000).clip(max=128)
    first, second = (sequences.shuffled_batches(lengths, 32, random) for _ in range(2))
    for batches in (first, sequences.sorted_batches(lengths, 1024)):
        assert sorted(np.concatenate(batches)) == list(range(5000))
        assert sum(len(rows) * lengths[rows].max() for rows in batches) < 1.1 * lengths.sum()
    assert len(first) == 157 and not set(map(frozenset, first)) & set(map(frozenset, second))


def test_dropout_drops_its_share_and_keeps_the_mean():
    ones = torch.ones(300, 333, requires_grad=True)
    with seeded([0]):
        dropped, again = torch.nn.Dropout(0.2)(ones), torch.nn.functional.dropout(ones, 0.2)
        assert torch.equal(torch.nn.Dropout(0.2).eval()(ones), ones)
    dropped.sum().backward()
    assert dropped.unique().tolist() == [0, 1.25] and dropped.mean().item() == pytest.approx(1, abs=0.01)
    assert torch.equal(ones.grad, dropped) and not torch.equal(dropped, again)


def more_layers(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer"),
        (lambda folder: (folder / "model.safetensors").unlink(), "has no weights"),
        (lambda folder: (folder / "model.safetensors").write_text("cut"), "cannot be loaded"),
        (lambda folder: (folder / "config.json").write_text("{"), "cannot be loaded"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "t5"}'), "not one of the text encoders"),
        (more_layers, "the weights lack encoder.layer.1"),
    ],
)
def test_an_incomplete_encoder_is_refused_and_never_filled_in_at_random(tiny, tmp_path, damage, message):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    damage(folder)
    with pytest.raises(df.DiscoFrameError, match=message):
        Backbone.load(hub.find(str(folder)), CPU)


def sentencepiece_encoder(folder, kind, file):
    """A small encoder whose tokenizer is nothing but a SentencePiece model, as DeBERTa-v3's is."""
    import sentencepiece

    with (folder / file).open("wb") as stream:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([text.lower() for text in LEFT + RIGHT]),
            model_writer=stream,
            vocab_size=45,
            hard_vocab_limit=False,
            control_symbols=["[CLS]", "[SEP]", "[MASK]"],
            minloglevel=2,
        )
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(kind, vocab_size=60, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return sentencepiece.SentencePieceProcessor(str(folder / file))


@pytest.mark.parametrize(
    ("kind", "file"),
    [("deberta-v2", "spm.model"), ("albert", "spiece.model"), ("xlm-roberta", "sentencepiece.bpe.model")],
)
def test_an_encoder_with_only_a_sentencepiece_model_splits_words_as_that_model_does(tmp_path, kind, file):
    from tokenizers import Tokenizer

    text, original = "the bus came over late", sentencepiece_encoder(tmp_path, kind, file)
    backbone = Backbone.restore(Backbone.load(hub.find(str(tmp_path)), CPU).export(), CPU)
    [tokens] = backbone.tokenise([[text]], 128)
    pieces = map(Tokenizer.from_str(backbone.sequencer.description).id_to_token, tokens.ids[1:-1].tolist())
    assert list(pieces) == original.encode(text, out_type=str)
    assert np.isfinite(backbone.vectors([tokens], False)).all()


@pytest.mark.parametrize("library", ["sentencepiece", "protobuf"])
def test_a_sentencepiece_model_names_the_libraries_that_it_lacks(tmp_path, monkeypatch, library):
    sentencepiece_encoder(tmp_path, "deberta-v2", "spm.model")
    monkeypatch.setattr(f"transformers.utils.is_{library}_available", lambda: False)
    with pytest.raises(df.DiscoFrameError, match=r"needs sentencepiece and protobuf\. Run: pip install"):
        Backbone.load(tmp_path, CPU)
