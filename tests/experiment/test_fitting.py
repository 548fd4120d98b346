"""An annotator's failures are counted, stop the job if they are most of the data, and are never cached."""

import inspect
import os

import pytest
from attrs import frozen

import discoframe as df
from discoframe.data import pairset


@frozen
class Flaky(df.Annotator):
    """Gives each word as its lemma, but fails on a sentence that starts with a letter which the environment names."""

    provides = frozenset({"lemma", "tree"})
    requires = frozenset({"token"})
    version = "1"

    def annotate(self, sentences, layers):
        failing = tuple(os.environ["FAILING"])
        return [
            df.Drop("no memory") if s.text.startswith(failing) else {"lemma": s.words, "tree": ""} for s in sentences
        ]


class ReadsTrees(df.Encoder):
    requires = frozenset({"tree"})

    def encode(self, pairs):
        return df.Symbols.from_pairs((pair.left.text.split(), pair.right.text.split()) for pair in pairs)


class NarrowsByLemma(df.Filter):
    requires, replayable = frozenset({"lemma"}), True

    def apply(self, pairs):
        return pairs


@pytest.fixture
def registry(tmp_path, monkeypatch):
    monkeypatch.setenv("DISCOFRAME_CACHE", str(tmp_path))
    monkeypatch.setenv("FAILING", "b")
    registry = df.Registry()
    registry.register("annotator", "flaky", Flaky)
    return registry


def failures(funnel):
    return sum(stage.dropped["flaky: no memory"] for stage in funnel)


def failing(records):
    return sum(record["left"][0] == "b" or record["right"][0] == "b" for record in records)


@pytest.mark.parametrize(
    "model", [{"encoders": "lemmas"}, {"encoders": ReadsTrees()}, {"encoders": "words", "filters": NarrowsByLemma()}]
)
def test_training_counts_the_failures_and_stops_if_they_are_most(registry, make_pairs, monkeypatch, model):
    records, options = make_pairs(200), {**model, "annotators": "flaky", "jobs": 1, "registry": registry}
    assert failures(df.train(records, **options).funnel) == failing(records) > 0
    monkeypatch.setenv("FAILING", "bcdfglm")
    with pytest.raises(df.DiscoFrameError, match=r"of 200 pairs could not be annotated .*flaky: no memory"):
        df.train(make_pairs(200, seed=1), **options)


def test_predicting_and_evaluating_do_so_too(registry, make_pairs, monkeypatch, cli, write):
    source = "import discoframe as df\n" + inspect.getsource(Flaky).removeprefix("@frozen\n")
    write("own.py", f"import os\n{source}\n@df.hookimpl\ndef discoframe_annotators():\n return {{'flaky': Flaky}}")
    df.train(make_pairs(200), encoders="lemmas", annotators="flaky", jobs=1, registry=registry).save("model")
    write("few.jsonl", records := make_pairs(100, seed=1))
    write("most.jsonl", [record | {"left": f"b{n}"} for n, record in enumerate(records)])
    for command in ("predict", "evaluate"):
        assert f"{failing(records)} flaky: no memory" in cli(command, "model", "few.jsonl", "--plugin", "own.py").err
        assert "could not be annotated" in cli(command, "model", "most.jsonl", "--plugin", "own.py").error


@pytest.mark.parametrize("evaluation", [{"test_share": 0.3}, {"folds": 2}])
@pytest.mark.parametrize("shard_rows", [40, 100_000], ids=["on disk", "in memory"])
def test_a_run_counts_the_failures_and_keeps_no_fit_that_had_one(
    registry, write, make_pairs, monkeypatch, evaluation, shard_rows
):
    monkeypatch.setattr(pairset, "SHARD_ROWS", shard_rows)
    tables = {
        "annotators": ["flaky"],
        "data": {"a": {"path": write("a.jsonl", records := make_pairs(240))}},
        "model": {"encoders": ["lemmas"], "classifier": "majority"},
        "evaluation": evaluation,
    }

    def run(jobs):
        funnel = df.run(tables | {"jobs": jobs}, registry=registry).funnel
        return failures(funnel), len(list(df.cache_folder().glob("models/*")))

    assert run(2 if shard_rows == 40 else 1) == (failing(records) * evaluation.get("folds", 1), 0)
    monkeypatch.setenv("FAILING", "")
    assert run(1) == (0, 1)
