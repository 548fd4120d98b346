import re
from typing import ClassVar

import pytest
from attrs import frozen

import discoframe as df

SEEN = []


@frozen
class Initials:
    """Tags each token with its first letter."""

    provides: ClassVar = {"pos"}
    requires: ClassVar = {"token"}
    version: str = "1"

    def annotate(self, sentences, layers):
        SEEN.extend(sentence.text for sentence in sentences)
        return [df.Drop("too odd") if "odd" in s.text else {"pos": [word[0] for word in s.words]} for s in sentences]


@frozen
class KeepTagged:
    requires: ClassVar = {"pos"}

    def apply(self, pairs):
        return [pair.replace(left=pair.left.keep_tokens(lambda token: token.pos == "l")) for pair in pairs]


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.setenv("DISCOFRAME_CACHE", str(tmp_path))

    def run(text, annotator):
        SEEN.clear()
        return df.mine({"text": text}, filters=["length", KeepTagged()], annotators=annotator, jobs=1)

    return run


def test_only_whole_sentences_that_surviving_pairs_touch_are_annotated_and_only_once(mine):
    text = "Gates open early. We left because it froze. Go, because it thawed. We left because it froze."
    assert [pair.left.text for pair in mine(text, Initials())] == ["left", "left"]
    assert SEEN == ["We left because it froze."]
    assert [pair.left.text for pair in mine(text, Initials())] == ["left", "left"]
    assert not SEEN
    mine(text, Initials(version="2"))
    assert len(SEEN) == 1


def test_a_sentence_that_cannot_be_annotated_drops_its_pair_with_the_reason(mine):
    pairs = mine("We left because it was odd. We left because it froze.", Initials())
    assert (len(pairs), dict(pairs.funnel[-1].dropped)) == (1, {"Initials: too odd": 1})


def test_a_layer_that_nothing_provides_is_refused_before_reading():
    class Needy(KeepTagged):
        requires: ClassVar = {"lema"}

    with pytest.raises(df.DiscoFrameError, match='Did you mean "lemma"'):
        df.mine("absent.txt", filters=Needy())


def test_topics_are_refused_on_stored_pairs():
    with pytest.raises(df.DiscoFrameError, match="whole documents"):
        df.filter([("a", "b")], "topic")


def test_annotated_documents_read_back_with_their_layers(cli, write):
    write("text.txt", "We can't sail. It froze.")
    assert cli("annotate", "text.txt", "--layer", "token", "-o", "out.jsonl").code == 0
    [document] = df.read_documents("out.jsonl")
    assert [sentence.words for sentence in document.sentences] == [
        ["We", "ca", "n't", "sail", "."],
        ["It", "froze", "."],
    ]


@frozen
class Splitter:
    """Makes a sentence of each part between two marks."""

    provides: ClassVar = {"sentence"}
    mark: str

    def annotate_document(self, document, layers):
        return {"sentence": [part.span() for part in re.finditer(f"[^{self.mark}]+", document.text)]}


@frozen
class FirstTwo:
    annotators: tuple

    def mine(self, document, seed):
        yield df.Pair(*[df.Span.of(document, [bounds]) for bounds in document.bounds[:2]], label="next")


def test_a_miner_may_name_its_annotators_and_the_users_choice_comes_first():
    text, miner = {"text": "a|b/c"}, FirstTwo((Splitter("|"),))
    assert [pair.left.text for pair in df.mine(text, miners=miner, jobs=1)] == ["a"]
    assert [pair.left.text for pair in df.mine(text, miners=miner, annotators=Splitter("/"), jobs=1)] == ["a|b"]
    with pytest.raises(df.DiscoFrameError, match="different annotators"):
        df.mine(text, miners=[miner, FirstTwo((Splitter("/"),))], jobs=1)


def test_universal_tags_come_with_a_treebanks_own_and_are_stored():
    class German:
        provides, requires = {"pos"}, {"token"}

        def annotate(self, sentences, layers):
            return [{"pos": ["PPER", "VVFIN"], "upos": ["PRON", "VERB"]} for _ in sentences]

    [document] = df.annotate(df.Document("d", "Es regnet"), "pos", annotators=German(), jobs=1)
    [sentence] = df.Document.from_dict(document.to_dict(), "d").sentences
    assert [(token.pos, token.upos) for token in sentence.tokens] == [("PPER", "PRON"), ("VVFIN", "VERB")]


class Own(df.Annotator):
    requires: ClassVar = {"sentence"}
    provides: ClassVar = {"shape": "token", "mood": "sentence", "turn": "document"}

    def annotate(self, sentences, layers):
        SEEN.extend(sentences)
        return [
            {"shape": ["X" if w.istitle() else "x" for w in s.words], "mood": {"n": len(s.text)}} for s in sentences
        ]

    def annotate_document(self, document, layers):
        return {"turn": list(range(len(document.bounds)))}


class Shapes(df.Encoder):
    requires: ClassVar = {"shape"}

    def encode(self, pairs):
        return pairs.symbols("shape")


@pytest.mark.parametrize("name", ["pairs.jsonl", "pairs.parquet"])
def test_a_plugins_own_layers_of_every_scope_survive_writing_and_reading(write, tmp_path, name):
    text = "It is late. We left Rome because it froze."
    [document] = df.annotate(df.Document("d", text), list(Own.provides), annotators=Own(), jobs=1)
    [again] = df.read_documents(write("documents.jsonl", [document.to_dict()]))
    assert again.layers == document.layers and again.layers["turn"] == [0, 1]
    df.mine(again, jobs=1).save(tmp_path / name)
    [pair] = pairs = df.read_pairs(tmp_path / name)
    assert (pair.context[0].layer("mood"), pair.context[0].layer("turn")) == ({"n": 30}, 1)
    SEEN.clear()
    assert df.encode(pairs, Shapes(), annotators=Own(), jobs=1)[0][0] == (["X", "x", "X"], ["x", "x"]) and not SEEN


def test_a_plugins_document_layer_is_found_while_mining_and_refused_on_stored_pairs():
    class Later(df.Filter):
        requires: ClassVar = {"turn"}

        def apply(self, pairs):
            return [pair if pair.context[0].layer("turn") else df.Drop("first") for pair in pairs]

    text = {"text": "We left because it froze. We ran because it thawed."}
    assert df.mine(text, filters=Later(), annotators=Own(), jobs=1).column("left") == ["We ran"]
    with pytest.raises(df.DiscoFrameError, match="whole documents"):
        df.filter([("a", "b")], Later(), annotators=Own())


@pytest.mark.parametrize("provides", [{"pos": "document"}, {"mood": "word"}, {"start": "sentence"}])
def test_a_layer_with_a_wrong_scope_or_a_reserved_name_is_refused(provides):
    with pytest.raises(df.PluginError, match="cannot"):
        df.annotate({"text": "a"}, annotators=type("Odd", (Own,), {"provides": provides}))
