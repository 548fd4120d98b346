import pytest

import discoframe as df

pytestmark = pytest.mark.usefixtures("tagger", "wordnet")


def test_spans_of_every_label_keep_their_nouns_and_verbs():
    pairs = [df.Pair.of("The old dog barked at Zoë", "a tall man ran away", label=x) for x in ("cause", "no-relation")]
    assert [(p.left.text, p.right.text) for p in df.filter(pairs, "pos")] == [("dog barked Zoë", "man ran")] * 2


def test_ranges_still_index_the_document():
    text = "The old  dogs barked because a tall man ran."
    [pair] = df.mine(df.Document("d", text), filters="pos")
    assert [text[start:end] for start, end in pair.left.ranges + pair.right.ranges] == ["dogs barked", "man ran"]


def test_other_tags_can_be_chosen():
    [pair] = df.filter([df.Pair.of("The old dog barked", "a tall man ran")], "pos:tags=JJ")
    assert (pair.left.text, pair.right.text) == ("old", "tall")


def test_a_pair_with_an_emptied_span_is_dropped_and_counted():
    pairs = df.filter([df.Pair.of("The dog barked", "very loudly")], "pos")
    assert (len(pairs), pairs.funnel[-1].dropped) == (0, {"a span has no word with a wanted tag": 1})


def test_a_saved_model_replays_the_filter_and_answers_for_every_pair(tmp_path):
    pairs = [df.Pair.of(f"the {n} old dogs barked", "the men ran", label="cause") for n in range(10)]
    pairs += [df.Pair.of(f"the {n} young cats slept", "the birds sang", label="contrast") for n in range(10)]
    df.train(pairs, filters="pos", encoders="words", classifier="naive-bayes:cutoff=1").save(tmp_path / "model")
    asked = [("dogs barked", "men ran"), ("the very young dogs barked", "the men ran quickly"), ("oh", "very")]
    bare, padded, _ = df.load(tmp_path / "model").predict(asked)
    assert (bare.label, bare.scores) == ("cause", padded.scores)


def test_nouns_and_verbs_are_kept_whatever_a_treebanks_own_tags_are(write, cli):
    words = "Wir/PRON/PPER blieben/VERB/VVFIN ,/PUNCT/$, weil/SCONJ/KOUS Jo/PROPN/NE krank/ADJ/ADJD war/AUX/VAFIN"
    rows = [
        [str(n), form, "_", *tags, *"_____"] for n, w in enumerate(words.split(), 1) for form, *tags in [w.split("/")]
    ]
    write("de.conllu", "".join("\t".join(row) + "\n" for row in rows))
    write("de.toml", 'language = "de"\n[[patterns]]\npattern = "BOS W1 , weil W2 EOS"\nlabel = "cause"\n')
    cli("annotate", "de.conllu", "--layer", "pos", "-o", "de.jsonl")
    for name in ("de.conllu", "de.jsonl"):
        [pair] = cli("mine", name, "--miner", "cues:patterns=de.toml", "--filter", "pos").records
        assert (pair["left"], pair["right"]) == ("blieben", "Jo war")
    [pair] = cli("mine", "de.conllu", "--miner", "cues:patterns=de.toml", "--filter", "pos:tags=[VV,ADJD]").records
    assert (pair["left"], pair["right"]) == ("blieben", "krank")
