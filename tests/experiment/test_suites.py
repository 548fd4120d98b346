import csv
import json
from pathlib import Path
from statistics import mean, stdev

import numpy as np
import pytest
from attrs import frozen

import discoframe as df

CONFIG = """
jobs = 1
[data.train]
path = "{corpus}/train.jsonl"
[data.dev]
path = "{corpus}/dev.jsonl"
[model]
classifier = "naive-bayes"
encoders = [{ use = "stems", stemmer = "{language}" }]
[evaluation]
train = "train"
test = "dev"
[suite.corpora]
"a.one" = { language = "english" }
two = { language = "spanish", model.classifier.smoothing = 2 }
"""
SWEEP = ("--set", 'sweep.model.classifier=["majority","linear"]')


@pytest.fixture
def suite(write, make_pairs):
    for seed, (corpus, size, labels) in enumerate([("a.one", 100, ("x", "y")), ("two", 300, ("p", "q", "r"))]):
        write(f"{corpus}/train.jsonl", make_pairs(400, labels, 0.6, seed=seed, prefix=f"{corpus}t"))
        write(f"{corpus}/dev.jsonl", make_pairs(size, labels, 0.6, seed=seed + 5, prefix=f"{corpus}d"))
    return write("e.toml", CONFIG)


def table(path):
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines()))


def accuracy(path):
    return mean(row["label"] == row["predicted"] for row in map(json.loads, Path(path).read_text().splitlines()))


def test_each_corpus_gets_the_model_and_score_of_a_run_of_its_own(cli, suite):
    out = cli("run", suite, "-o", "run").out
    results, scores = df.Results.load("run"), []
    for corpus, stemmer, options in [("a.one", "english", ""), ("two", "spanish", ":smoothing=2")]:
        alone = df.train(
            f"{corpus}/train.jsonl", encoders=f"stems:stemmer={stemmer}", classifier=f"naive-bayes{options}"
        )
        pairs, model = df.read_pairs(f"{corpus}/dev.jsonl"), df.load(f"run/models/{corpus}")
        assert np.allclose(model.probabilities(pairs), alone.probabilities(pairs))
        assert model.recipe.encoders[0].options["stemmer"] == stemmer
        scores.append(accuracy(f"run/predictions/{corpus}_dev.jsonl"))
    rows = table("run/tables/suite.csv")
    assert [row["corpus"] for row in rows] == ["a.one", "two", "mean"]
    expected = [100 * each for each in (*scores, mean(scores))]
    assert [float(row["stems → naive-bayes"]) for row in rows] == pytest.approx(expected, abs=0.006)
    assert f"{expected[2]:.1f}" in out and "\\textbf{mean}" in Path("run/tables/suite.tex").read_text()
    assert "Corpora by systems" in Path("run/report.html").read_text("utf-8")
    assert results.to_frame().corpus.tolist() == ["a.one", "two"]

    assert cli("run", "run/config.toml", "-o", "run").code == 0
    assert df.Results.load("run").means == results.means
    assert cli("run", suite, "-o", "run", "--set", 'suite.corpora={two={language="porter"}}').code == 0
    assert [each.name for each in sorted(Path("run").glob("[mp]*/*"))] == ["two", "two_dev.jsonl"]


def test_one_system_is_chosen_for_all_corpora_and_the_mean_has_a_paired_test(cli, suite):
    out = " ".join(cli("run", suite, "-o", "run", *SWEEP).out.split())
    results = df.Results.load("run")
    size = sum(row["pairs"] for row in results.dev_rows if row["cell"] == 1)
    assert f'linear was chosen on the tuning data: {size} pairs held out of "train" in all the corpora' in out
    first, second = results.means
    assert second["difference"] == pytest.approx(second["accuracy"] - first["accuracy"]) and second["p"] < 0.001
    assert all(float(row["p"]) < 0.05 < float(row["linear"]) for row in table("run/tables/suite.csv"))


def test_with_no_dev_share_every_system_learns_from_all_and_keeps_its_predictions(cli, suite):
    assert "no system was chosen" in " ".join(
        cli("run", suite, "-o", "run", *SWEEP, "--set", "evaluation.dev_share=0").out.split()
    )
    rows = [row for row in df.Results.load("run").rows if row["corpus"] == "two"]
    assert [row["trained_on"] for row in rows] == [400, 400]
    files = ["run/predictions/two_dev.jsonl", "run/predictions/cell-1/two_dev.jsonl"]
    assert list(map(accuracy, files)) == pytest.approx([row["accuracy"] for row in rows])
    assert cli("run", suite, "-o", "run").code == 0 and not Path(files[1]).exists()


def test_two_suites_are_compared_on_each_corpus_and_in_the_mean(cli, suite):
    for name in ("majority", "linear"):
        assert cli("run", suite, "-o", name, "--set", f'sweep.model.classifier=["{name}"]').code == 0
    *_, first, second = csv.DictReader(cli("compare", "majority", "linear", "--format", "csv").out.splitlines())
    assert (first["task"], first["system"], second["system"]) == ("mean of the corpora", "majority", "linear")
    assert float(second["accuracy"]) == pytest.approx(100 * df.Results.load("linear").means[0]["accuracy"], abs=0.006)
    assert float(second["p"]) < 0.001


def test_one_model_learns_from_all_corpora_and_is_scored_on_each(cli, suite):
    assert "may differ only in their data" in cli("run", suite, "--set", "suite.train=all").error
    settings = {"suite": {"train": "all", "corpora": ["a.one", "two"]}, "model.encoders": "stems"}
    suite.write_text(CONFIG.replace("{language}", "porter").partition("[suite")[0])
    results = df.run(suite, "run", settings=settings)
    assert df.load("run/model").labels == ("p", "q", "r", "x", "y")
    assert [(row["corpus"], row["trained_on"], row["pairs"]) for row in results.rows] == [
        ("a.one", 800, 100),
        ("two", 800, 300),
    ]
    assert results.means[0]["accuracy"] == pytest.approx(mean(row["accuracy"] for row in results.rows))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"a.one" =', "a.one =", "put a name that has dots in quotes"),
        ('language = "spanish", ', "", 'it has no "language"'),
        ('"{language}"', '"porter"', 'no setting uses "language"'),
        ("{corpus}", "two", "every corpus has the same data"),
        ("two = {", "three = {", "three/train.jsonl"),
        ("model.classifier.smoothing = 2", "jobs = 2", "no corpus can set it"),
    ],
)
def test_a_mistake_in_a_suite_is_named(cli, suite, old, new, message):
    suite.write_text(CONFIG.replace(old, new))
    assert message in cli("run", suite).error


@frozen
class Guessing:
    """Its seed decides its answers."""

    seed: int = 0

    def fit(self, data):
        return Guessing(data.seed)

    def restore(self, state):
        return self

    def predict(self, views):
        return np.random.default_rng(self.seed).dirichlet([1, 1], len(views[0]))


@pytest.mark.parametrize("evaluation", [{"test_share": 0.3}, {"folds": 3}])
def test_seeds_refit_on_one_split_and_each_keeps_its_predictions(cli, write, make_pairs, evaluation):
    tables = {
        "jobs": 1,
        "data": {"a": {"path": write("a.jsonl", make_pairs(300))}},
        "model": {"classifier": Guessing()},
    }
    [once] = df.run(tables | {"evaluation": evaluation}).rows
    [row] = df.run(tables | {"evaluation": evaluation | {"seeds": 3}}, "run").rows
    files = [Path("run/predictions", each, "a.jsonl") for each in ("", "repeat-1", "repeat-2")]
    scores = list(map(accuracy, files))
    assert len({tuple(df.read_pairs(each).column("left")) for each in files}) == 1 < len(set(scores))
    assert (row["accuracy"], row["accuracy_sd"]) == pytest.approx((mean(scores), stdev(scores)))
    assert row["seeds"][0] == pytest.approx({name: once[name] for name in ("accuracy", "macro_f1")})
    assert row["macro_f1"] == pytest.approx(mean(each["macro_f1"] for each in row["seeds"]))
    assert f"{100 * mean(scores):.1f} $\\pm$ {100 * stdev(scores):.1f}" in Path("run/tables/results.tex").read_text()
    assert float(table("run/tables/results.csv")[0]["accuracy SD"]) == pytest.approx(100 * stdev(scores), abs=0.006)


def test_seeds_of_a_model_that_ignores_them_add_no_evidence(write, make_pairs):
    tables = {"jobs": 1, "data": {"a": {"path": write("a.jsonl", make_pairs(300, signal=0.2))}}}
    tables["sweep"] = {"model.classifier": ["majority", "naive-bayes"]}
    for evaluation in ({"folds": 3}, {"test_share": 0.3}):
        one, three = (df.run(tables | {"evaluation": evaluation | {"seeds": n}}).rows[1] for n in (1, 3))
        assert (three["p"], *three["accuracy_interval"]) == pytest.approx((one["p"], *one["accuracy_interval"]))


def test_a_run_breaks_its_scores_down_by_a_column(write, make_pairs):
    rows = [row | {"genre": "news" if "mark" in row["right"] else "chat"} for row in make_pairs(600, signal=0.5)]
    tables = {"jobs": 1, "data": {"a": {"path": write("a.jsonl", rows)}}, "model": {"classifier": "linear"}}
    [row] = df.run(tables | {"evaluation": {"by": "genre", "test_share": 0.3}}).rows
    assert row["by_column"]["genre"]["news"]["accuracy"] > 0.8 > row["by_column"]["genre"]["chat"]["accuracy"]
    with pytest.raises(df.DiscoFrameError, match=r'column "genra"\. Did you mean "genre"'):
        df.run(tables | {"evaluation": {"by": "genra"}})
