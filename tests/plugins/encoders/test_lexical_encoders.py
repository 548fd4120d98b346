import json
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import discoframe as df
from discoframe_plugins.encoders.similarity_classes import divided_concepts
from discoframe_plugins.wordnet.taxonomy import taxonomy

BROKER = df.Pair.of("A broker may approach 20 underwriters in New York.", "It took months, and wasn’t paid.")


@pytest.fixture
def resources(wordnet, tagger):
    """What the default annotators need."""


def encoded(pairs, encoder):
    [view] = df.encode(pairs, encoder, annotators=["first-sense"], jobs=1)
    return [" | ".join(map(" ".join, view[i])) for i in range(len(view))]


def trained(rows, encoder):
    pairs = [df.Pair.of(f"the {noun}", "it", label=label) for noun, label in rows]
    return df.train(pairs, encoders=[encoder], classifier="naive-bayes", annotators=["first-sense"], jobs=1)


def seen_as(model, *nouns):
    """What a model's encoder makes of nouns at prediction."""
    [batch] = df.PairSet.of([(f"the {noun}", "it") for noun in nouns]).annotated_by(model.recipe.plan).batches
    view = model.encodings[0].raw(batch)
    return [view[i][0][-1] for i in range(len(view))]


@pytest.mark.parametrize(
    ("encoder", "expected"),
    [
        ("words", "a broker may approach 20 underwriters in new york . | it took months , and was n't paid ."),
        ("words:punctuation=false,stop=english", "broker approach 20 underwriters new york | took months paid"),
        ("stems:punctuation=false", "a broker mai approach 20 underwrit in new york | it took month and wa n't paid"),
    ],
)
def test_words_and_stems_need_no_download(encoder, expected):
    assert encoded([BROKER], encoder) == [expected]


@pytest.mark.parametrize(
    ("encoder", "expected"),
    [
        ("lemmas", "a broker may approach 20 underwriter in new york . | it take month , and be not pay ."),
        ("content-lemmas", "broker approach NUM underwriter NE NE | take month pay"),
        ("pos-tags", "DT NN MD VB CD NNS IN NNP NNP . | PRP VBD NNS , CC VBD RB VBN ."),
    ],
)
def test_lemmas_and_tags_follow_the_papers_examples(resources, encoder, expected):
    assert encoded([BROKER], encoder) == [expected]


@pytest.mark.parametrize(
    ("encoder", "expected"),
    [
        ("senses", "a broker#n#1 | it be#v#1 enormous#a#1"),
        ("senses:punctuation=true", "a broker#n#1 . | it be#v#1 enormous#a#1 ."),
        ("senses:stop=english", "broker#n#1 | enormous#a#1"),
        ("hypernyms", "a businessperson#n#1 | it be#v#1 enormous#a#1"),
        ("hypernyms:level=2", "a capitalist#n#2 | it be#v#1 enormous#a#1"),
        ("hypernyms:level=3", "a person#n#1 | it be#v#1 enormous#a#1"),
        ("hypernyms:level=99", "a entity#n#1 | it be#v#1 enormous#a#1"),
    ],
)
def test_senses_climb_as_far_as_asked_and_as_they_can(resources, encoder, expected):
    assert encoded([df.Pair.of("A broker.", "It was enormous.")], encoder) == [expected]


@pytest.mark.parametrize("level", [1, 2, 10**9, "chosen"])
def test_climbing_from_restrain_ends(resources, level):
    [text] = encoded([df.Pair.of("Guards restrain the crowd.", "They restrain it.")], f"hypernyms:level={level}")
    assert text.split()[-2] in taxonomy().chain("restrain#v#1")
    assert text.split()[0] != "guard#n#1"


def test_a_name_climbs_to_the_class_that_it_is_an_instance_of(resources):
    assert encoded([df.Pair.of("Einstein", "it")], "hypernyms") == ["physicist#n#1 | it"]


def test_empty_spans_and_words_that_wordnet_lacks_pass_through(resources):
    pairs = [df.Pair.of("İ😀 zzyzx", "…", label="a"), df.Pair.of("", "", label="b")]
    assert encoded(pairs, "hypernyms:level=chosen,rare=1") == ["i̇ zzyzx | ", " | "]


@pytest.mark.parametrize("encoder", ["lemmas", "content-lemmas", "senses"])
def test_a_span_that_cuts_through_a_word_keeps_its_layers_in_step(resources, encoder):
    document = df.Document.from_sentences("d", ["Geese cost 3.50 today."])
    pair = df.Pair(df.Span.of(document, [(0, 13)]), df.Span.of(document, [(16, 21)]), doc="d")
    [text] = encoded([pair], encoder)
    assert text.split(" | ")[1].startswith("today") and len(text.split()) == 5


def test_the_vocabulary_follows_the_stop_list_and_breaks_ties_by_the_alphabet():
    assert encoded([df.Pair.of("a a a d d", "c c b b e")], "words:stop=1,vocabulary=2") == [
        "<unk> <unk> | c c b b <unk>"
    ]


ROWS = [("dog", "a"), ("dog", "a"), ("dog", "b"), ("broker", "b"), ("broker", "a"), ("violin", "b")]


@pytest.mark.parametrize(
    ("encoder", "expected"),
    [
        ("words:rare=0", ["dog", "broker", "violin", "INFR"]),
        ("senses:rare=1", ["dog#n#1", "broker#n#1", "INFR", "INFR"]),
        ("senses:rare=2", ["dog#n#1", "INFR", "INFR", "INFR"]),
        ("hypernyms:rare=1", ["dog#n#1", "broker#n#1", *["bowed_stringed_instrument#n#1"] * 2]),
        ("hypernyms:rare=2,level=3", ["dog#n#1", "person#n#1", *["musical_instrument#n#1"] * 2]),
    ],
)
def test_rarity_is_counted_in_training_and_saved_with_the_model(resources, tmp_path, encoder, expected):
    model = trained(ROWS, encoder)
    model.save(tmp_path / "model")
    for each in (model, df.load(tmp_path / "model")):
        assert seen_as(each, "dog", "broker", "violin", "cello", "cello", "cello", "cello")[:4] == expected


def test_a_concept_climbs_until_its_siblings_differ_in_their_labels(resources, tmp_path):
    rows = [("violin", "a"), ("cello", "a"), ("guitar", "a"), ("trombone", "b"), ("flute", "b")] * 10
    model = trained(rows, "hypernyms:level=chosen")
    model.save(tmp_path / "model")
    for each in (model, df.load(tmp_path / "model")):
        assert seen_as(each, "violin", "banjo", "oboe") == [*["stringed_instrument#n#1"] * 2, "wind_instrument#n#1"]
        assert [p.label for p in each.predict([("the banjo", "it"), ("the oboe", "it")])] == ["a", "b"]
    alike = [(noun, label) for noun, _ in rows for label in "ab"]
    assert seen_as(trained(alike, "hypernyms:level=chosen"), "violin", "oboe") == ["entity#n#1"] * 2


def plain_divided(tokens, significance):
    tables = defaultdict(lambda: defaultdict(Counter))
    for symbol, label in tokens:
        chain = taxonomy().chain(symbol)
        for child, concept in zip((None, *chain), chain, strict=False):
            tables[concept][child][label] += 1
    for concept, rows in tables.items():
        labels = sorted(set().union(*rows.values()))
        table = [[row[label] for label in labels] for row in rows.values()]
        if chi2_contingency(table, correction=False).pvalue < significance:
            yield concept


def test_the_chosen_classes_equal_those_of_scipys_test_table_by_table(wordnet):
    draw = random.Random(0)
    names = [*draw.sample(taxonomy().names, 120), "the", "person#n#1", "entity#n#1"]
    tokens = [(names[i], draw.choice([i % 3, draw.randrange(3)])) for i in draw.choices(range(len(names)), k=900)]
    batches = [
        df.Examples(
            inputs=df.Symbols.from_pairs(([], [symbol]) for symbol, _ in part),
            labels=np.array([label for _, label in part]),
            weights=np.ones(len(part)),
            groups=np.zeros(len(part), np.uint64),
            cues=[None] * len(part),
        )
        for part in (tokens[:500], tokens[500:])
    ]
    expected = set(plain_divided(tokens, 0.05))
    assert len(expected) > 5
    assert divided_concepts(batches, 4, 0.05) == expected


def test_stats_count_types_tokens_and_hapaxes(cli, write, tmp_path):
    path = write("a.jsonl", [{"left": "Dogs bark.", "right": "A dog barks."}])
    encoders = ["words", "stems:punctuation=false", "stems:rare=1"]
    ran = cli("encode", path, "--stats", "-o", "stats.jsonl", "--jobs", 1, *(f"--encoder={e}" for e in encoders))
    rows = map(json.loads, (tmp_path / "stats.jsonl").read_text().splitlines())
    assert [(row["types"], row["tokens"], row["hapaxes"]) for row in rows] == [(6, 7, 5), (3, 5, 1), (4, 7, 1)]
    assert all(encoder in ran.out for encoder in encoders)
