import pytest

import discoframe as df


def found(pack, text):
    miner = df.Registry().build("miner", f"cues:patterns={pack}").instance
    document = next(df.annotate(df.Document("d", text), "sentence", jobs=1))
    return [f"{p.label}: {p.left} | {p.right}" for p in miner.mine(document, 0) if isinstance(p, df.Pair)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We left because it froze.", "cause: We left | it froze"),
        ("We knocked, but nobody came.", "contrast: We knocked | nobody came"),
        ("If it rains, then we stay in.", "condition: it rains | we stay in"),
        ("The dam will hold only if the rain stops.", "condition: The dam will hold | the rain stops"),
        ("Jo says if it rains, we stay in.", "condition: it rains | we stay in"),
        ("Some birds walk. For example, emus never fly.", "elaboration: Some birds walk | emus never fly"),
        ("Some birds walk. Emus, for instance, never fly.", "elaboration: Some birds walk | Emus never fly"),
        ("We sold the mill, which had stood idle.", "elaboration: We sold the mill | had stood idle"),
    ],
)
def test_marcu_and_echihabi_s_four_relations_are_found(text, expected):
    assert found("marcu-echihabi", text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "She asked the porter if the train had left.",
        "I wonder if the train has left.",
        "He ran as if wolves were after him.",
        "We will go even if it rains.",
        "Add salt if needed.",
        "We know which train has left.",
    ],
)
def test_other_uses_of_if_and_which_are_passed_over(text):
    assert found("marcu-echihabi", text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We knocked, but nobody came.", "contrast: We knocked | nobody came"),
        ("We left because it froze.", "explanation: We left | it froze"),
        ("We stayed in. After all, it was late.", "explanation: We stayed in | it was late"),
        ("Because it froze, we left.", "result: it froze | we left"),
        ("It froze. As a result, we left.", "result: It froze | we left"),
        ("The till was empty. In short, we were broke.", "summary: The till was empty | we were broke"),
        ("The roof leaks. Moreover, the door sticks.", "continuation: The roof leaks | the door sticks"),
    ],
)
def test_the_five_sdrt_relations_are_found(text, expected):
    assert found("sdrt", text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "The guests came. In short order the cake was gone.",
        "The roof leaks. In addition to that leak, the door sticks.",
        "The guests came. After all the speeches, we ate.",
    ],
)
def test_sdrt_markers_inside_longer_phrases_are_passed_over(text):
    assert found("sdrt", text) == []
