import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.annotators.nltk.lemmas import load_lemmatiser
from discoframe_plugins.annotators.nltk.tagger import load_tagger

pytestmark = pytest.mark.usefixtures("tagger", "wordnet")

WORDS = "The dogs that run can n't flies saw 1999 3.5 well-known - , . Zoë İzmir 😀 xyzzying -START- back".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def plain(tagger):
    tag = nltk.PerceptronTagger().tag
    return lambda sentences: [[each for _, each in tag(words)] for words in sentences]


def tokens(text):
    [document] = df.annotate(df.Document("d", text), ["pos", "lemma"], jobs=1)
    return [token for sentence in document.sentences for token in sentence.tokens]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=8), max_size=5))
def test_a_batch_is_tagged_as_nltk_tags_each_sentence(plain, sentences):
    assert load_tagger().tag(sentences) == plain(sentences)


def test_gum_is_tagged_as_nltk_tags_it(plain, data):
    sentences = [s.words for d in df.read_documents(data / "gum" / "dev" / "conllu") for s in d.sentences]
    sentences = [words for words in sentences if all(word.isalnum() or word in ",.'s?" for word in words)]
    assert len(sentences) > 500
    assert load_tagger().tag(sentences * 7) == plain(sentences) * 7


def test_lemmas_follow_the_tags():
    found = tokens("The children weren't hoping for cheaper boxes from Paris.")
    assert " ".join(token.lemma for token in found) == "the child be not hope for cheap box from Paris ."


def test_typographic_marks_are_tagged_as_marks():
    found = {token.text: token.pos for token in tokens("She said “we don’t” — twice [sic].")}
    assert [found[mark] for mark in ("“", "n’t", "”", "—", "[")] == ["``", "RB", "''", ":", "-LRB-"]


@pytest.mark.parametrize(
    ("word", "tag", "lemma"),
    [
        ("saw", "VBD", "see"),
        ("saw", "NN", "saw"),
        ("found", "VB", "found"),
        ("has", "VBZ", "have"),
        ("uses", "NNS", "use"),
        ("lenses", "NNS", "lens"),
        ("marches", "NNS", "march"),
        ("soles", "NNS", "sole"),
        ("cookies", "NNS", "cookie"),
        ("bunches", "NNS", "bunch"),
        ("pixies", "NNS", "pixie"),
        ("dies", "NNS", "die"),
        ("corpses", "NNS", "corpse"),
        ("leaves", "NNS", "leaf"),
        ("bodies", "NNS", "body"),
        ("hopes", "VBZ", "hope"),
        ("watches", "VBZ", "watch"),
        ("installed", "VBD", "install"),
        ("'s", "VBZ", "be"),
        ("'s", "POS", "'s"),
        ("Blorfs", "NNS", "blorfs"),
        ("Dogs", None, "dogs"),
    ],
)
def test_a_word_is_reduced_only_as_its_tag_allows(word, tag, lemma):
    assert load_lemmatiser().lemma(word, tag) == lemma


def test_a_files_own_tags_decide_the_lemmas(write):
    path = write("a.ptb", "(S (PRP They) (VBP saw) (NN wood))")
    [document] = df.annotate(path, "lemma")
    assert document.sentence(0).layer("lemma") == ["they", "saw", "wood"]


def test_an_empty_text_has_no_tokens():
    assert tokens("") == []


def test_missing_data_names_the_commands_that_get_it(cli, write, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    error = cli("annotate", write("a.txt", "Dogs bark."), "--layer", "lemma").error
    assert "discoframe fetch nltk-tagger && discoframe fetch wordnet" in error
