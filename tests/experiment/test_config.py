import json
import tomllib
from pathlib import Path

import pytest

import discoframe as df
from discoframe.experiment.planning import plan_experiment
from discoframe.stages.layers import providers

CONFIG = """
[data.pairs]
path = "pairs.jsonl"

[model]
encoders = ["words", { use = "stems", vocabulary = 50 }]
classifier = "naive-bayes"
"""


@pytest.fixture
def config(write, make_pairs):
    write("study/pairs.jsonl", make_pairs())
    return write("study/e.toml", CONFIG)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("sed=1", 'has no key "sed". Did you mean "seed"?'),
        (
            "model.classifier.smooting=1",
            'model.classifier: naive-bayes has no option "smooting". Did you mean "smoothing"?',
        ),
        ("model.classifier=naive-bays", 'there is no classifier "naive-bays". Did you mean "naive-bayes"?'),
        ("model.classifier=stems", "That is the name of one of the encoders."),
        ("model.classifier.cutoff=2.9", "cutoff: expected a whole number, not 2.9."),
        ("model.classifier.smoothing=0", "smoothing must be at least"),
        ('evaluation.pairwise="false"', 'pairwise: expected true or false, not "false".'),
        ("model.encoders.vocabulary=5", "say which of the encoders is meant"),
        ("model.filters=length", "cannot be part of a model"),
        ("data.pairs.filters=topic", "whole documents"),
        ("data.pairs.path=absent.jsonl", "data.pairs.path: there is no file"),
        ("data.pairs.path=$NOT_SET_ANYWHERE/x", "NOT_SET_ANYWHERE is not set"),
        ("data.pairs.labels=cause-contrst", 'Did you mean "cause-contrast"?'),
        ("evaluation.test=pair", 'Did you mean "pairs"?'),
        ("evaluation.repeats=3", "repeats needs folds"),
        ("sweep.model.classifier.cutoff=[1,-1]", "cutoff must be at least 0"),
        ("sweep.model.classifier.cutoff=3", "must have a list"),
    ],
)
def test_a_mistake_is_named_before_any_data_is_read_and_earlier_output_stays(cli, config, write, setting, message):
    write("study/pairs.jsonl", "not JSON, which reading would find")
    earlier = write("out/results.json", "earlier")
    error = cli("run", config, "-o", "out", "--set", setting).error
    assert message in error and "e.toml" in error
    assert earlier.read_text() == "earlier"


def test_tuning_on_the_test_set_is_refused(cli, config):
    settings = ["data.b.path=pairs.jsonl", "evaluation.train=pairs", "evaluation.test=b", "evaluation.dev=b"]
    assert "the choice would be made on test" in cli("run", config, *(f"--set={each}" for each in settings)).error


def test_a_sweep_runs_every_combination_and_set_overrides_it(config):
    sweep = (
        '[sweep]\nmodel.encoders.stems.vocabulary = [5, "none"]\n"model.classifier.cutoff" = [1, 2]\nseed = [1, 2]\n'
    )
    config.write_text(CONFIG + sweep)
    results = df.run(config, settings={"seed": 7})
    assert [list(row["settings"].values()) for row in results.rows] == [[5, 1], [5, 2], ["none", 1], ["none", 2]]
    assert results.config["seed"] == 7


def test_set_reaches_into_a_swept_component(config):
    settings = {"sweep.model.classifier": ["naive-bayes", "naive-bayes:cutoff=2"], "model.classifier.smoothing": 3}
    assert df.run(config, settings=settings).config["model"]["classifier"]["smoothing"] == 3


def test_a_run_writes_its_files_and_its_defaulted_config_gives_the_same_numbers(cli, config):
    assert "accuracy" in cli("run", config).out
    folder = Path("runs/e")
    assert tomllib.loads((folder / "config.toml").read_text())["model"]["classifier"]["smoothing"] == 0.25
    assert cli("run", folder / "config.toml", "-o", "again").code == 0
    first, again = (json.loads((each / "results.json").read_text())["rows"] for each in (folder, Path("again")))
    assert first == again
    predictions = [json.loads(line) for line in (folder / "predictions/pairs.jsonl").read_text().splitlines()]
    assert [p["predicted"] for p in predictions] == [p.label for p in df.load(folder / "model").predict(predictions)]
    assert df.Results.load(folder).rows == first


def test_a_defaulted_config_finds_a_file_that_has_no_suffix(config, write):
    stop = write("study/stopwords", "the")
    [cell] = plan_experiment(config, {"model.encoders.words.stop_file": "stopwords"}).cells
    assert cell.defaulted({})["model"]["encoders"][0]["stop_file"] == str(stop)


def test_a_defaulted_config_takes_each_layer_from_the_same_annotator(config):
    def planned(experiment, settings=None):
        [cell] = plan_experiment(experiment, settings, dry_run=True).cells
        return cell.defaulted({}), {layer: each.name for layer, each in providers(cell.layer_plans("pairs")).items()}

    defaulted, layers = planned(config, {"data.pairs.filters": ["syntax", "pos"]})
    assert layers == planned(defaulted)[1] == {"token": "basic", "tree": "stanza", "pos": "nltk"}


def test_a_dry_run_shows_the_cells_and_all_that_is_missing_and_writes_nothing(cli, config):
    ran = cli("run", config, "--dry-run", "--set", "data.pairs.path=absent/", "--set", "sweep.seed=[1,2,3]")
    assert ran.code == 2
    assert "3 cells" in ran.out and "Missing: data.pairs.path" in ran.out and "token (basic)" in ran.out
    assert cli("run", config, "--dry-run").code == 0
    assert not Path("runs").exists()


def test_no_mined_pairs_and_a_single_label_each_get_one_message(cli, config, write):
    mining = ["--set", "data.pairs.path=text.txt", "--set", "data.pairs.miners=cues", "--set", "evaluation.folds=2"]
    write("study/text.txt", "Gates open early.")
    assert "no pairs were mined from 1 document" in cli("run", config, *mining).error
    write("study/text.txt", "We left because it froze.")
    assert 'every training pair has the label "cause"' in cli("run", config, *mining).error
    assert 'every training pair has the label "cause"' in cli("run", config, *mining[:4]).error
