import socket
import subprocess
import sys
import threading
import time
from urllib.error import URLError
from urllib.request import urlopen

import pytest

import discoframe as df
from discoframe import testing
from discoframe_plugins.classifiers.llm.prompts import AnswerReader

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(autouse=True)
def _own_settings(tmp_path, monkeypatch):
    pytest.importorskip("openai", reason="the llm extra is not installed")
    monkeypatch.setenv("DISCOFRAME_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


def predicted(ran):
    return [record["predicted"] for record in ran.records]


def test_it_labels_pairs_with_no_training_and_a_rerun_asks_nothing(cli, write, server, make_pairs):
    rows = make_pairs(12)
    write("pairs.jsonl", rows + rows[:3])
    for _ in range(2):
        assert predicted(cli("predict", server.llm, "pairs.jsonl")) == [row["label"] for row in rows + rows[:3]]
        assert len(server.requests) == 12
    assert server.requests[0]["temperature"] == 0
    cli("predict", server.llm.replace("model=m", "model=n"), "pairs.jsonl")
    assert len(server.requests) == 24


def test_requests_are_under_way_together(server, make_pairs):
    together = threading.Barrier(4, timeout=20)
    server.answer = lambda _: "cause" if together.wait() < 4 else ""
    assert {each.label for each in df.load(server.llm + ",concurrency=4").predict(make_pairs(8))} == {"cause"}


def test_a_busy_server_is_asked_again(server):
    answers = iter([429, 503, "contrast"])
    server.answer = lambda _: next(answers)
    assert df.load(server.llm).predict([("a", "b")])[0].label == "contrast"


@pytest.mark.parametrize("bad", [400, 500, b"<html>", b"{}", None, "I cannot say.", "cause or contrast"])
def test_one_bad_answer_loses_no_other(server, bad, recwarn):
    server.answer = lambda question: bad if "Odd" in question else "cause"
    model, pairs = df.load(server.llm + ",retries=1"), [("a", "b"), ("odd", "one"), ("c", "d")]
    assert [each.label for each in model.predict(pairs)] == ["cause", None, "cause"]
    failed = isinstance(bad, int | bytes)
    assert any("1 of 3 requests failed" in str(each.message) for each in recwarn) == failed
    server.answer, asked = (lambda _: "contrast"), len(server.requests)
    assert [each.label for each in model.predict(pairs)] == ["cause", "contrast" if failed else None, "cause"]
    assert len(server.requests) == asked + failed


@pytest.mark.parametrize("status", [401, 404, 500])
def test_a_server_that_answers_nothing_stops_the_work_early(cli, write, server, make_pairs, status):
    server.answer = lambda _: status
    ran = cli("predict", server.llm + ",retries=0,concurrency=1", write("pairs.jsonl", make_pairs(500)))
    assert "gives no answers" in ran.error and len(server.requests) < 100


def test_training_puts_examples_and_descriptions_in_the_prompt(server, make_pairs, tmp_path, monkeypatch):
    rows = [row | {"cue": "so"} for row in make_pairs(30)]
    options = {"model": "m", "url": server.url, "descriptions": {"Cause": "one brings the other about"}}
    df.train(rows, classifier={"use": "llm", "api_key": "hidden-key", "cue": True, **options}, jobs=1).save(
        tmp_path / "m"
    )
    assert not server.requests and "hidden-key" not in (tmp_path / "m" / "model.json").read_text()
    monkeypatch.setenv("DISCOFRAME_LLM_API_KEY", "other-key")
    assert df.load(tmp_path / "m").predict([{"left": "a", "right": "b markcause", "cue": "so"}])[0].label == "cause"
    [request] = server.requests
    system, *examples, question = (message["content"] for message in request["messages"])
    assert "- cause: one brings the other about\n- contrast\n" in system and request["key"] == "Bearer other-key"
    assert sorted(examples[1::2]) == ["cause", "cause", "contrast", "contrast"]
    assert all(f"mark{label}" in text for text, label in zip(examples[::2], examples[1::2], strict=True))
    assert question == "First span: A\nSecond span: B markcause\nMarked by: so"


def test_the_usual_key_goes_only_to_the_usual_server(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "usual-key")
    df.load(server.llm).predict([("a", "b")])
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    df.load("llm:model=m,labels=[cause,contrast]").predict([("c", "d")])
    assert [request["key"] for request in server.requests] == ["Bearer none", "Bearer usual-key"]


def test_what_is_missing_is_named(cli, write, server, make_pairs):
    write("pairs.jsonl", make_pairs(3))
    assert 'unless its option "labels" is set' in cli("predict", f"llm:model=m,url={server.url}", "pairs.jsonl").error
    assert "name of a model" in cli("predict", f"llm:url={server.url},labels=[a,b]", "pairs.jsonl").error
    assert 'Did you mean "cause"' in cli("predict", server.llm + ',descriptions={caus="x"}', "pairs.jsonl").error


@pytest.mark.parametrize(
    ("answer", "position"),
    [
        ("**Contingency.Cause**", 0),
        ("cause", 0),
        ("This is not a cause. It is a contrast.", 1),
        ("<think>cause? contrast?</think>no relation", 2),
        ("Neither contrast nor cause is clear.\nAnswer: no-relation", 2),
        ("because", None),
        ("", None),
    ],
)
def test_reading_an_answer(answer, position):
    assert AnswerReader(["contingency.cause", "contrast", "no-relation"]).position(answer) == position


def test_it_passes_the_contract_kit(server):
    testing.assert_passes({"use": "llm", "model": "m", "url": server.url})


def test_a_real_model_on_a_real_server(tmp_path):
    hub = pytest.importorskip("discoframe_plugins.huggingface.hub")
    if not (folder := hub.locate(SMALL_MODEL)):
        pytest.skip(f"run: discoframe fetch huggingface:model={SMALL_MODEL}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(folder), "--host", "127.0.0.1"]
    with (tmp_path / "log").open("w") as log, subprocess.Popen([*command, "--port", str(port)], stderr=log) as process:
        try:
            while not _is_up(port):
                assert process.poll() is None, (tmp_path / "log").read_text()
                time.sleep(0.2)
            rows = [
                {"left": f"Jo has a {word}", "right": f"the {word} is nice", "label": label}
                for label, words in {"animal": ["dog", "cat", "horse"], "fruit": ["pear", "plum", "lemon"]}.items()
                for word in words
            ]
            options = {"model": str(folder), "url": f"http://127.0.0.1:{port}/v1", "concurrency": 1, "examples": 3}
            request = {"temperature": 0, "max_tokens": 3}
            model = df.train(rows, classifier={"use": "llm", "request": request, **options}, jobs=1)
            assert [each.label for each in model.predict([rows[0], rows[3]])] == ["animal", "fruit"]
        finally:
            process.kill()


def _is_up(port):
    try:
        return urlopen(f"http://127.0.0.1:{port}/health").status == 200
    except URLError:
        return False
