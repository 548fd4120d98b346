import shutil

import numpy as np
import pytest

import discoframe as df
from discoframe_plugins.classifiers.cloze import Cloze
from discoframe_plugins.huggingface.frozen import shared

PAIRS = [
    {"left": "The road was closed .", "right": "The bridge had collapsed .", "label": "cause"},
    {"left": "It rained all night", "right": "the streets were wet", "label": "cause"},
    {"left": "I wanted to come.", "right": "I could not find the time.", "label": "contrast"},
    {"left": "The hotel looks old from outside", "right": "Its rooms are very modern", "label": "contrast"},
]


def pack(write, **words):
    tables = [f'[[connectives]]\nlabel = "{label}"\nwords = {own}\n' for label, own in words.items()]
    return str(write("pack.toml", "".join(tables)))


def shown(model, texts, length=96, template="{left}, {cue} {right}."):
    from tokenizers import Tokenizer

    backbone, _ = shared(model, "fastest", True, with_head=True)
    decode = Tokenizer.from_str(backbone.sequencer.description).decode
    return [decode(each.tokens.ids.tolist(), False) for each in backbone.gap_writer(template, length)(texts)]


def test_it_tells_cause_from_contrast_with_no_training_and_says_which_words_fit(cli, write, roberta):
    records = cli("predict", "cloze", write("pairs.jsonl", PAIRS), "--explain").records
    assert [record["predicted"] for record in records] == [row["label"] for row in PAIRS]
    assert [record["reasons"][0]["feature"] for record in records[1:3]] == ["so", "but"]
    assert cli("evaluate", "cloze", "pairs.jsonl", "--format", "json").records[0]["accuracy"] == 1


def test_the_text_that_the_model_reads(roberta):
    texts = df.Texts(["We left"] * 3, ["The ice broke", "London froze", "I saw <mask>"])
    assert shown(roberta, texts)[:2] == ["<s>We left,<mask> the ice broke.</s>", "<s>We left,<mask> London froze.</s>"]
    backbone, _ = shared(roberta, "fastest", True, with_head=True)
    assert (backbone.gap_writer("{left} {cue} {right}", 96)(texts)[2].tokens.ids == backbone.mask).sum() == 1


def test_the_spans_come_before_their_neighbours_when_room_is_short(roberta):
    texts = df.Texts(["We left"], ["it froze"], ["One two three four five six."], ["Seven eight nine ten more words."])
    assert shown(roberta, texts, 16) == ["<s> four five six. We left,<mask> it froze. Seven eight nine</s>"]


def test_a_pack_gives_any_labels_and_cues_of_several_tokens(roberta, write):
    patterns = pack(write, example=["for example"], time=["after"])
    model = df.load(f"cloze:patterns={patterns}")
    pairs = [("Many birds cannot fly", "penguins and ostriches"), ("She went home", "the meeting ended")]
    assert [each.label for each in model.predict(pairs)] == ["example", "time"]
    with pytest.raises(df.DiscoFrameError, match=r'no cue of the label "example"\. Raise cue_tokens'):
        df.load(f"cloze:patterns={patterns},cue_tokens=1").predict(pairs)


def test_a_pairs_own_cue_counts_only_if_it_is_given(roberta):
    pairs = [PAIRS[1] | {"cue": "although"}, PAIRS[1] | {"cue": "unheard of"}]
    assert [each.label for each in df.load("cloze").predict(pairs)] == ["cause", "cause"]
    assert [each.label for each in df.load("cloze:cue=true").predict(pairs)] == ["contrast", "cause"]


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert", "electra", "modernbert"])
def test_its_shares_are_those_of_the_whole_language_model(make_encoder, write, kind):
    import torch
    import transformers

    folder = make_encoder(kind, head=True)
    classifier = Cloze(model=str(folder), patterns=(pack(write, one=["a", "b"], two=["c"]),), precision="float32")
    found = classifier.predict([df.Texts(["x y z w", "x"], ["k", "m"])])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    with torch.no_grad():
        ids = torch.tensor([tokenizer.encode("x, [MASK] m.")])
        logits = transformers.AutoModelForMaskedLM.from_pretrained(folder)(ids).logits[0, 3]
    shares = logits[tokenizer.convert_tokens_to_ids(["a", "b", "c"])].softmax(0)
    np.testing.assert_allclose(found[1], [shares[0] + shares[1], shares[2]], atol=1e-5)


def test_what_it_cannot_work_with_is_named(tiny, make_encoder, write):
    texts, masked = [df.Texts(["a"], ["b"])], str(make_encoder(head=True))
    with pytest.raises(df.DiscoFrameError, match="no head that fills in a masked word"):
        df.load(f"cloze:model={tiny}").predict([("a", "b")])
    with pytest.raises(df.DiscoFrameError, match="model for the patterns' language"):
        Cloze(model=masked, patterns=(pack(write, one=["a"], two=["因为"]),)).predict(texts)
    with pytest.raises(df.DiscoFrameError, match="two labels or more"):
        df.load(f"cloze:model={masked},patterns={pack(write, one=['a'])}")
    with pytest.raises(df.DiscoFrameError, match="in that order"):
        df.load(f"cloze:model={masked},template=nothing")


def test_an_experiment_scores_it_beside_a_trained_classifier(roberta, write, make_pairs):
    tables = {
        "data": {"train": {"path": write("a.jsonl", make_pairs(40))}, "test": {"path": write("b.jsonl", PAIRS)}},
        "evaluation": {"train": "train", "test": ["test"]},
        "sweep": {"model.classifier": ["majority", "cloze"]},
        "jobs": 1,
    }
    assert [row["accuracy"] for row in df.run(tables).rows] == [0.5, 1]


@pytest.mark.parametrize("classifier", ["linear", "sklearn"])
def test_the_encoder_learns_from_few_pairs_what_their_words_do_not_tell(roberta, classifier):
    things = ["shop", "school", "museum"]
    causes = ["a pipe had burst", "there was a fire", "the roof fell in", "of a strike"]
    contrasts = ["nobody minded", "it will open soon", "we still had fun", "others stayed open"]
    rows = [
        {"left": f"The {thing} was closed", "right": right, "label": label}
        for label, own in (("cause", causes), ("contrast", contrasts))
        for right in own
        for thing in things
    ]
    new = [("The zoo was shut", right) for right in ("a storm had hit it", "that did not stop us")]
    model = df.train(rows, encoders=["cloze"], classifier=classifier, jobs=1)
    assert [each.label for each in model.predict(new)] == ["cause", "contrast"]


def test_the_encoder_computes_each_pair_once_for_all_places_and_knows_its_model(
    make_encoder, make_pairs, tmp_path, monkeypatch
):
    folder, rows = make_encoder(layers=2), make_pairs(30)
    encoders = [{"use": "cloze", "model": str(folder), "at": at} for at in ("gap", "starts", "spans")]
    df.train(rows, encoders=encoders[:1], jobs=1)
    monkeypatch.setattr("discoframe_plugins.encoders.cloze.shared", None)
    model = df.train(rows, encoders=encoders, jobs=1)
    assert len(model.classifier.numbers) == 5 * 32
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(df.load(tmp_path / "model").probabilities(rows), model.probabilities(rows))
    shutil.copytree(make_encoder(layers=2, seed=1), folder, dirs_exist_ok=True)
    with pytest.raises(df.DiscoFrameError, match="not the one that this model was trained with"):
        df.load(tmp_path / "model")
