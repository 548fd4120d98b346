import math
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import numpy as np
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.annotators.lcseg import LcsegAnnotator
from discoframe_plugins.annotators.lcseg.cohesion import chains, cohesion, depths
from discoframe_plugins.annotators.lcseg.terms import NO_TERM, lexicon

BAKING = [
    "Knead the dough until the flour is absorbed.",
    "The bread rises as the yeast feeds on sugar.",
    "Heat the oven before you shape the loaf.",
    "Butter makes the crust of the bread tender.",
    "A baker weighs flour and water with care.",
    "Bake the loaf until the crust turns brown.",
    "Fresh yeast gives the dough a better flavour.",
]
COMETS = [
    "A comet grows a tail as it nears the sun.",
    "The nucleus is made of ice and dust.",
    "Astronomers follow each orbit through a telescope.",
    "Solar wind pushes the tail away from the sun.",
    "Some comets return after a very long orbit.",
    "Gas and dust form a coma around the nucleus.",
]


def lines(sentences, count):
    return list(islice(cycle(sentences), count))


def topics(sentences, **options):
    document = df.Document.from_sentences("d", sentences)
    return next(df.annotate(document, "topic", annotators={"use": "lcseg", **options}, jobs=1)).layers["topic"]


def test_two_subjects_with_no_blank_line_between_are_two_topics(cli, write):
    path = write("text.txt", "\n".join(lines(BAKING, 40) + lines(COMETS, 40)))
    [document] = cli("annotate", path, "--layer", "topic", "--jobs", 1).records
    assert [sentence["topic"] for sentence in document["sentences"]] == [0] * 40 + [1] * 40


@pytest.mark.parametrize("length", [1, 3, 7])
def test_identical_paragraphs_are_one_topic(cli, write, length):
    path = write("text.txt", "\n\n".join([" ".join(BAKING[:length])] * 20))
    [document] = cli("annotate", path, "--layer", "topic", "--jobs", 1).records
    assert [sentence["topic"] for sentence in document["sentences"]] == [0] * 20 * length


@pytest.mark.parametrize("sentences", [[], ["Rain."], ["Rain.", "Sun."], ["...", "", "42", "🙂", "İ 雨"]])
@pytest.mark.parametrize("length", [None, 1])
def test_a_short_or_wordless_text_is_one_topic(sentences, length):
    assert topics(sentences, length=length) == [0] * len(sentences)


def test_a_target_length_takes_the_deepest_valleys():
    ships = ["Ships dock by the river."] * 8
    text = ["Ships dock at the quay."] * 8 + ships + ["Owls hunt mice."] * 8
    assert topics(text, length=12) == [0] * 16 + [1] * 8
    assert topics(text, length=8) == [0] * 8 + [1] * 8 + [2] * 8
    assert topics(text, length=100) == [0] * 24


def test_the_stemmer_and_stop_words_serve_another_language():
    text = ["Die Katze.", "Die Katzen.", "Die Katze.", "Die Häuser.", "Das Haus.", "Des Hauses."]
    assert topics(text, stemmer="german", stop_words=["Die"]) == [0, 0, 0, 1, 1, 1]
    assert topics(text) == [0] * 6


def test_an_unknown_stemmer_is_refused(cli, write):
    ran = cli("annotate", write("text.txt", "Rain."), "--layer", "topic", "--annotator", "lcseg:stemmer=portr")
    assert "porter" in ran.error


def test_a_pickled_annotator_serves_several_threads():
    annotator = pickle.loads(pickle.dumps(LcsegAnnotator()))
    documents = [df.Document.from_sentences("d", lines(BAKING, 28) + lines(COMETS, n)) for n in range(24, 40)]
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda document: annotator.annotate_document(document, {"topic"}), documents))
    assert [each["topic"] for each in found] == [[0] * 28 + [1] * n for n in range(24, 40)]


PIECES = ["Bak", "bak", "ing", "ed", "e", "The", "the", "é", " ", " ", "-", "’", "7", "🙂"]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1))
def test_terms_are_equal_where_the_stems_of_content_words_are(sentences):
    stem = Stemmer.Stemmer("porter").stemWord
    words = [re.findall(r"[^\W\d]{2,}", sentence.lower()) for sentence in sentences]
    stems = [None if word == "the" else stem(word) for each in words for word in each]
    terms, ends = lexicon("porter", ("the",)).terms(df.Document.from_sentences("d", sentences))
    assert ends.tolist() == np.cumsum(list(map(len, words))).tolist()
    assert [term == NO_TERM for term in terms] == [each is None for each in stems]
    assert len(set(zip(terms, stems, strict=True))) == len(set(terms)) == len(set(stems))


def plain_cohesion(sentences, hiatus, window):
    found = []
    for term in {term for sentence in sentences for term in sentence} - {0}:
        runs = []
        for place in [i for i, sentence in enumerate(sentences) for each in sentence if each == term]:
            if not runs or place - runs[-1][-1] - 1 >= hiatus:
                runs.append([])
            runs[-1].append(place)
        found += [run for run in runs if run[0] < run[-1]]

    def vector(first, last):
        weights = [len(run) * math.log(len(sentences) / (run[-1] - run[0] + 1)) for run in found]
        return np.array(weights) * [run[0] <= last and first <= run[-1] for run in found]

    sides = [(vector(gap - window + 1, gap), vector(gap + 1, gap + window)) for gap in range(len(sentences) - 1)]
    return [a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1) for a, b in sides]


@given(
    st.lists(st.lists(st.integers(0, 12), max_size=4), min_size=2, max_size=25), st.integers(1, 5), st.integers(1, 3)
)
def test_the_kernels_equal_the_plain_definition(sentences, hiatus, window):
    terms = np.array([term for sentence in sentences for term in sentence], np.int64)
    found = chains(terms, np.cumsum(list(map(len, sentences))), hiatus)
    assert cohesion(found, len(sentences), window) == pytest.approx(plain_cohesion(sentences, hiatus, window))


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([0.8, 0.6, 0.2, 0.4, 0.1, 0.9], [0, 0, 0.4, 0, 0.55, 0]),
        ([0.6, 0.0, 0.0, 0.0, 0.4], [0, 0, 0.5, 0, 0]),
        ([0.9, 0.5, 0.5, 0.1, 0.1], [0] * 5),
    ],
    ids=["valleys", "a flat floor is cut in its middle", "a slope is no valley"],
)
def test_depth_is_measured_from_the_peaks_on_both_sides(curve, expected):
    assert depths(np.array(curve)) == pytest.approx(expected)
