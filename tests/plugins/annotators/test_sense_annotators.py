import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.annotators.senses.overlap import context_scores
from discoframe_plugins.wordnet.glosses import BREAK, Glosses

ANNOTATORS = ["gloss-overlap", "first-sense"]


def senses(annotator, *sentences):
    """Each sentence is written as word/tag or word/tag/lemma."""
    tokens = [[[*token.split("/"), None] for token in sentence.split()] for sentence in sentences]
    placed = [df.Document.from_sentences("", [token[0] for token in each]) for each in tokens]
    layers = {name: [[token[i] for token in each] for each in tokens] for i, name in ((1, "pos"), (2, "lemma"))}
    document = df.Document.from_sentences("d", [p.text for p in placed], token=[p.bounds for p in placed], **layers)
    [annotated] = df.annotate(document, "sense", annotators=[annotator], jobs=1)
    return annotated.layers["sense"]


@pytest.mark.parametrize("annotator", ANNOTATORS)
def test_a_satellite_adjective_gets_a_sense(cli, write, wordnet, tagger, annotator):
    path = write("a.txt", "The hall was enormous.")
    [document] = cli("annotate", path, "--layer", "sense", "--annotator", annotator, "--jobs", 1).records
    found = [token["sense"] for token in document["sentences"][0]["tokens"]]
    assert (found[0], found[3], found[4]) == (None, "enormous#a#1", None)
    assert found[1].startswith("hall#n#") and found[2].startswith("be#v#")


def test_the_lemma_is_looked_up_in_its_word_class_and_then_the_form(wordnet, tagger):
    sentence = "Geese/NNS/goose flew/VERB/fly can/MD/can Brokers/NNS/broker broker/VB zzyzx/NN İ😀/NN tired/JJ/tire"
    assert senses("first-sense", sentence) == [
        ["goose#n#1", "fly#v#1", None, "broker#n#1", "broker#v#1", None, None, "tired#a#1"]
    ]


def test_context_chooses_a_later_sense_past_words_without_senses(wordnet, tagger):
    assert senses("gloss-overlap:prior=0", "pine/NN with/IN its/PRP$ cone/NN")[0][3] == "cone#n#3"
    assert senses("gloss-overlap", "deposit/VB money/NN in/IN the/DT bank/NN")[0][4] == "bank#n#2"


def test_a_strong_prior_or_no_context_gives_the_first_sense(wordnet, tagger):
    assert senses("gloss-overlap:prior=100", "money/NN in/IN the/DT bank/NN")[0][3] == "bank#n#1"
    assert senses("gloss-overlap:prior=0", "pine/NN", "cone/NN", "the/DT") == [["pine#n#1"], ["cone#n#1"], [None]]
    assert senses("gloss-overlap", "of/IN the/DT") == [[None, None]]


def plain_overlap(a, b):
    a, b, score = list(a), list(b), 0
    for n in range(min(len(a), len(b)), 0, -1):
        for i in range(len(a) - n + 1):
            for j in range(len(b) - n + 1):
                if a[i : i + n] == b[j : j + n] and BREAK not in a[i : i + n]:
                    a[i : i + n] = b[j : j + n] = [BREAK] * n
                    score += n * n
    return score


def plain_scores(words, sentences, left, right):
    def related(w, sense, v, other):
        earlier, later = (sense, other) if w < v else (other, sense)
        return sum(plain_overlap(a, b) for a in earlier for b in later)

    for w, candidates in enumerate(words):
        near = [v for v in range(len(words)) if v != w and -left <= v - w <= right and sentences[v] == sentences[w]]
        yield [sum(max(related(w, sense, v, other) for other in words[v]) for v in near) for sense in candidates]


GLOSS = st.lists(st.sampled_from([BREAK, 0, 0, 1, 1, 2, 16384]), max_size=12).map(lambda words: [*words, BREAK])
WORDS = st.lists(st.lists(st.lists(GLOSS, min_size=1, max_size=3), min_size=1, max_size=3), min_size=1, max_size=5)


@given(WORDS, st.integers(0, 5), st.integers(2, 5))
def test_the_kernel_equals_plain_longest_first_overlap(words, split, window):
    concepts = [concept for word in words for concept in word]
    offsets = np.cumsum([0, *map(len, words)])
    sentences = (np.arange(len(words)) >= split).astype(np.int64)
    sides = window // 2, (window - 1) // 2
    found = context_scores(Glosses.of(concepts), np.arange(len(concepts)), offsets, sentences, *sides)
    for own, plain in zip(np.split(found, offsets[1:-1]), plain_scores(words, sentences, *sides), strict=True):
        assert len(plain) == 1 or own.tolist() == plain
