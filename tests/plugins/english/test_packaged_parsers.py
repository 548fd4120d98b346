import json
import sys
import tomllib
from pathlib import Path

import pytest

import discoframe as df

ROOT = Path(__file__).parents[3]
FOLDER = ROOT / "plugins" / "discoframe_plugins" / "english"
CONFIG = tomllib.loads((ROOT / "training" / "config.toml").read_text("utf-8"))

CAUSES = [
    ("The outage was caused by an expired certificate.", "an expired certificate", "The outage"),
    ("The harvest was poor. This was caused by a late frost.", "a late frost", "The harvest was poor"),
    ("The concert was moved due to the heat.", "the heat", "The concert was moved"),
    ("A loose cable led to the false alarms.", "A loose cable", "the false alarms"),
    ("The queue was the result of a staffing error.", "a staffing error", "The queue"),
    ("The boiler burst, causing a small flood.", "The boiler burst", "a small flood"),
    ("The shop was shut, which is why we came home.", "The shop was shut", "we came home"),
    ("He left not because he was tired but because he was bored.", "he was bored", "He left"),
]
NO_CAUSES = [
    "She stayed home, but not because she was ill.",
    "The crash was not caused by the weather.",
    "There is no evidence that the dye causes rashes.",
    "The train is due to arrive at six.",
    "They gave their savings to a good cause.",
]


@pytest.fixture(scope="module", params=["default", "accurate"])
def model(request):
    if request.param == "accurate":
        pytest.importorskip("transformers", reason="the transformers extra is not installed")
        from discoframe_plugins.huggingface.hub import locate

        if not locate(CONFIG["teacher"]["model"]):
            pytest.skip(f"run: discoframe fetch huggingface:model={CONFIG['teacher']['model']}")
    return df.load(request.param)


def by_role(text, model, label="cause"):
    found = df.analyze(text, model=model, labels=label)
    return [dict(zip(each.roles, (each.left, each.right), strict=True)) for each in found]


@pytest.mark.parametrize(("text", "cause", "effect"), CAUSES)
def test_a_cause_is_found_however_it_is_worded(model, text, cause, effect):
    assert by_role(text, model) == [{"cause": cause, "effect": effect}]


@pytest.mark.parametrize("text", NO_CAUSES)
def test_a_denied_cause_or_a_look_alike_is_not_shown(model, text):
    assert by_role(text, model) == []


def test_conditions_include_inversion_and_unless(model):
    text = "Had we known the price, we would have stayed away. The gate stays shut unless the guard opens it."
    assert by_role(text, model, "condition") == [
        {"condition": "we known the price", "outcome": "we would have stayed away"},
        {"outcome": "The gate stays shut", "exception": "the guard opens it"},
    ]


def test_units_cover_the_text(model):
    text = "We left because it froze. The bus was late."
    assert [text[a:b] for a, b in df.analyze(text, model=model).units] == [
        "We left",
        "because it froze.",
        "The bus was late.",
    ]


def test_another_language_gets_a_note_and_no_relations(cli, write):
    ran = cli("analyze", write("a.txt", "Wir blieben zu Hause, weil es regnete. Also war der Tag verloren."))
    assert (ran.code, ran.out.strip(), ran.err.strip()) == (0, "No relations found.", "note: the text is not English.")


def test_corrections_are_learnt_and_the_rest_is_kept(cli, write):
    pytest.importorskip("onnx", reason="the transformers extra is not installed")
    faults = ["high vibration", "low suction", "overspeed", "high current", "low oil level", "seal leakage", "overload"]
    machines = ["Pump 3", "The compressor", "Fan 12", "The turbine", "Unit B"]
    corrected = [
        {
            "text": f"{machine} tripped on {fault}.",
            "relations": [
                {"left": f"{machine} tripped", "cue": "on", "right": fault, "type": "phrasal"}
                | {"label": "trip", "roles": ["event", "fault"]}
            ],
        }
        for machine in machines
        for fault in faults
    ]
    assert cli("train", write("corrected.jsonl", corrected), "--from", "default", "-o", "mine").code == 0
    mine = df.load("mine")
    assert by_role("The blower tripped on high temperature.", mine, "trip") == [
        {"event": "The blower tripped", "fault": "high temperature"}
    ]
    assert [by_role(text, mine) for text, _, _ in CAUSES] == [[{"cause": c, "effect": e}] for _, c, e in CAUSES]


@pytest.mark.parametrize(("name", "megabytes"), [("default", 12), ("accurate", 20)])
def test_each_is_small(name, megabytes):
    assert sum(path.stat().st_size for path in (FOLDER / name).iterdir()) < megabytes * 10**6


@pytest.mark.parametrize(("name", "table"), [("default", "student"), ("accurate", "teacher")])
def test_each_has_the_shape_that_the_config_gives(name, table):
    shape = json.loads((FOLDER / name / "model.json").read_bytes())["model"]["parser"]["state"]["shape"]
    assert shape.items() <= CONFIG[table].items()


def test_the_card_names_every_source():
    card = (FOLDER / "MODEL_CARD.md").read_text("utf-8")
    sources = [
        *CONFIG["gum"]["documents"],
        *CONFIG["raw"]["shares"],
        CONFIG["teacher"]["model"],
        CONFIG["student"]["vectors"],
    ]
    assert [source for source in sources if f"`{source}`" not in card] == []


def test_the_accurate_model_names_the_extra_that_it_lacks(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    ran = cli("analyze", write("a.txt", "We left because it froze."), "--model", "accurate", "-j", "1")
    assert 'this model needs torch. Run: pip install "discoframe[transformers]"' in ran.error
