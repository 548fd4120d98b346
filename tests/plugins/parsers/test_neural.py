from random import Random

import pytest

import discoframe as df
from discoframe_plugins.parsers.neural.parser import NeuralParser

pytest.importorskip("onnx", reason="the transformers extra is not installed")

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
NOUNS = ["mira", "tolo", "senu", "kapi", "doru", "weli", "nasu", "bela"]


def made_up(count, seed, cue="zum", label="cause"):
    """In this language, `zum` stands between an effect and its cause, and `ok` between two words of one clause."""
    random, documents = Random(seed), []
    for number in range(count):
        text, bounds, relations, units = "", [], [], []
        for _ in range(random.randint(1, 5)):
            left, right = (" ".join(random.choices(NOUNS, k=random.randint(1, 4))) for _ in "lr")
            word, start = random.choice([cue, cue, "ok"]), len(text)
            text += f"{left} {word} {right}. "
            middle, end = start + len(left) + 1, len(text) - 1
            bounds.append((start, end))
            units += [(start, middle - 1), (middle, end)] if word == cue else [(start, end)]
            if word == cue:
                places = [(start, middle - 1)], [(end - 1 - len(right), end - 1)], [(middle, middle + len(cue))]
                relations.append(df.Relation.at(text, *places, label=label, type="explicit", roles=("effect", "cause")))
        documents.append(df.Document(str(number), text, {"sentence": bounds}, 0, tuple(relations), tuple(units)))
    return documents


def brief(documents):
    return [[(r.ranges, r.label, r.type, r.cue, r.roles) for r in each.relations] for each in documents]


def parsed(parser, documents):
    return list(parser.parse([each.replace(relations=None, units=None) for each in documents], None))


def fit(documents, start=None, **options):
    return NeuralParser(**options).fit(df.ParserTraining(documents=documents, start=start))


@pytest.fixture(scope="module")
def small():
    return fit(made_up(150, seed=0), width=48, layers=1, passes=40, rate=0.01)


def test_the_small_network_learns_cues_spans_roles_and_units_in_any_language(small):
    unseen = made_up(20, seed=1)
    found = parsed(small, unseen)
    assert (small.labels, small.types) == (("cause",), ("explicit",))
    assert brief(found) == brief(unseen)
    assert [each.units for each in found] == [each.units for each in unseen]


def test_a_restored_parser_gives_the_same_scores_and_holds_no_running_text(small):
    documents, state = made_up(5, seed=2), small.export()
    assert parsed(NeuralParser().restore(state), documents) == parsed(small, documents)
    assert not any(b" zum " in value for value in state.values() if isinstance(value, bytes))


def test_going_on_adds_a_label(small):
    both = made_up(60, seed=3) + made_up(60, seed=4, cue="pero", label="contrast")
    parser, unseen = fit(both, start=small, passes=30, rate=0.01), made_up(10, seed=5, cue="pero", label="contrast")
    assert parser.labels == ("cause", "contrast")
    assert [[r.label for r in each.relations] for each in parsed(parser, unseen)] == [
        [r.label for r in each.relations] for each in unseen
    ]


def test_a_corpus_teaches_nothing_against_the_types_that_it_does_not_mark(small):
    silent = [each.replace(relations=(), units=None, annotated=("implicit",)) for each in made_up(300, seed=6)]
    unseen, marked = made_up(10, seed=7), made_up(30, seed=8)
    assert brief(parsed(fit(silent + marked, start=small, passes=5), unseen)) == brief(unseen)
    denying = [each.replace(annotated=()) for each in silent]
    assert not any(brief(parsed(fit(denying + marked, start=small, passes=5), unseen)))


def test_units_alone_can_be_learnt():
    parser = fit([each.replace(relations=None) for each in made_up(100, seed=0)], width=24, layers=1, rate=0.02)
    unseen = made_up(10, seed=1)
    assert [(each.units, each.relations) for each in parsed(parser, unseen)] == [(each.units, ()) for each in unseen]


def test_on_a_pretrained_encoder_only_an_adapter_is_saved():
    from discoframe_plugins.huggingface.hub import locate

    if not locate(MINILM):
        pytest.skip(f"run: discoframe fetch huggingface:model={MINILM}")
    parser = fit(made_up(60, seed=0), model=MINILM, layers=1, rank=4, width=48, passes=15, rate=0.006)
    state, unseen = parser.export(), made_up(5, seed=1)
    assert sum(getattr(value, "nbytes", 0) for value in state.values()) < 500_000
    found = parsed(NeuralParser().restore(state), unseen)
    assert [[r.ranges.cue for r in d.relations] for d in found] == [[r.ranges.cue for r in d.relations] for d in unseen]


def test_documents_without_annotations_are_refused():
    with pytest.raises(df.DiscoFrameError, match="no document has a labelled relation"):
        fit([each.replace(relations=(), units=None) for each in made_up(3, seed=0)])
