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
