import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

import discoframe as df

spacy = pytest.importorskip("spacy", reason="the spacy extra is not installed")
TEXT = "Notes\n\nThe geese left because it froze. They didn't\nreturn."


@pytest.fixture(scope="module")
def nlp():
    """The entry point is loaded as spaCy loads it, also where the checkout has not been installed again."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    EntryPoint("discoframe", project["entry-points"]["spacy_factories"]["discoframe"], "spacy_factories").load()
    nlp = spacy.blank("en")
    nlp.add_pipe("discoframe", config={"labels": ["cause"], "types": "explicit"})
    return nlp


@pytest.fixture
def english():
    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("run: python -m spacy download en_core_web_sm")


def test_the_component_gives_spans_by_role(nlp):
    doc, empty = nlp.pipe([TEXT, ""])
    [relation] = doc._.relations
    assert (relation.label, relation.cue.text, empty._.relations) == ("contingency.cause", "because", [])
    assert {role: span.text for role, span in relation.roles.items()} == {
        "effect": "The geese left",
        "cause": "it froze",
    }
    assert [span.label_ for span in doc.spans["discoframe"]] == ["effect", "cause", "cue"]


def test_a_pipeline_and_its_docs_can_be_stored(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    stored = spacy.load(tmp_path)(TEXT + " If it rains, we stay.").to_bytes()
    assert [each.right.text for each in spacy.tokens.Doc(nlp.vocab).from_bytes(stored)._.relations] == ["it froze"]


def test_the_annotator_gives_sentences_tags_and_lemmas(english):
    [document] = df.annotate(df.Document("d", TEXT), ["pos", "lemma"], annotators="spacy", jobs=1)
    _, first, second = document.sentences
    assert (first.text, second.words) == ("The geese left because it froze.", ["They", "did", "n't", "return", "."])
    assert [(token.pos, token.lemma) for token in second.tokens[1:3]] == [("VBD", "do"), ("RB", "not")]
    assert all(TEXT[token.start : token.end] == token.text for token in second.tokens)


def test_the_annotator_keeps_the_tokens_that_are_given(english):
    given = df.Document.from_sentences("d", ["New York froze"], token=[[(0, 8), (9, 14)]])
    [document] = df.annotate(given, "pos", annotators="spacy", jobs=1)
    assert [(token.text, token.pos) for token in document.sentence(0).tokens] == [("New York", "NNP"), ("froze", "VBD")]


def test_a_pipeline_that_is_missing_or_has_no_tagger_is_named(tmp_path):
    with pytest.raises(df.DiscoFrameError, match="spacy download xx_absent"):
        df.annotate(df.Document("d", TEXT), annotators="spacy:model=xx_absent")
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(df.DiscoFrameError, match="gives no pos"):
        list(df.annotate(df.Document("d", TEXT), "pos", annotators={"use": "spacy", "model": str(tmp_path)}, jobs=1))
