"""The schema of an experiment's config file."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from attrs import evolve, field, fields_dict, frozen

from discoframe.errors import DiscoFrameError, located, suggest
from discoframe.evaluation.significance import Metric
from discoframe.plugin.options import convert, option, structure
from discoframe.stages.recipe import Prior

Side = Literal["train", "dev", "test"]


@frozen(kw_only=True)
class DataTable:
    """A `[data.NAME]` table."""

    path: tuple[str, ...] = field(metadata={"help": "Files, folders or globs, relative to the config file."})
    reader: Any = option(None, "The reader, where the suffix should not choose it.")
    miners: tuple[Any, ...] = option((), "Miners. With any, the files are raw text; with none, labelled pairs.")
    types: tuple[str, ...] = option((), "Keep only these relation types, such as `implicit`.")
    labels: str | dict[str, Any] | None = option(None, "A label map: its name, its path, or a table.")
    filters: tuple[Any, ...] = option((), "Filters that build this set, in order. They are not saved in the model.")
    per_label: int | dict[str, int] | None = option(
        None, "A seeded sample of equal size, at most this many a label; or a table of sizes by label.", minimum=1
    )
    borrow: dict[str, str] | None = option(None, "Labels whose pairs come from another set's held-out part.")
    part: Side | None = option(None, "Use only the documents on this side of the split.")
    weight: float = option(1.0, "How much each of its pairs counts in training.", minimum=1e-6)
    skip_bad_files: bool = option(False, "Count a file that cannot be read, and go on.")
    neighbours: int = option(0, "How many sentences each mined pair takes along from either side.", minimum=0)

    @property
    def sample_size(self) -> int | tuple[tuple[str, int], ...] | None:
        return tuple(self.per_label.items()) if isinstance(self.per_label, dict) else self.per_label


@frozen(kw_only=True)
class ModelTable:
    """The `[model]` table."""

    filters: tuple[Any, ...] = option((), "Filters that only narrow spans. They are saved, and replayed on every pair.")
    encoders: tuple[Any, ...] | None = option(
        None, "Encoders, which all feed the classifier. By default, those that suit it."
    )
    classifier: Any = option(None, "The classifier. The default is in `registry.toml`.")
    prior: Prior | None = option(
        None, "The labels' shares where the model will be used, if they differ from those in training."
    )
    parser: Any = option(
        None, "A parser, in place of all those. The data sets are then documents with relations or units."
    )
    start: str | None = option(None, "A parser's model to go on from, such as `default`.")
    threshold: float | None = option(None, "The least score of a parser's relation that counts.", minimum=0, maximum=1)

    @property
    def parses(self) -> bool:
        return self.parser is not None or self.start is not None


@frozen(kw_only=True)
class EvaluationTable:
    """The `[evaluation]` table."""

    train: tuple[str, ...] = option(
        (), "The sets to train on, mixed. Folds, filter comparisons and training sizes concern the first."
    )
    pretrain: tuple[str, ...] = option((), "Sets to train on before those, for a classifier that can go on.")
    pretrain_on: Literal["label", "cue"] = option("label", "What that first stage learns to predict.")
    test: tuple[str, ...] = option((), "The sets to report on. The training set, the default, gives a held-out part.")
    dev: tuple[str, ...] = option(
        (), "The sets that tuning may see, as one. A sweep's default is a part of each training set."
    )
    test_share: float = option(0.1, "The share of documents held out for testing.", minimum=0.001, maximum=0.9)
    dev_share: float = option(
        0.1,
        "The share of documents held out for tuning. With 0, a sweep compares and does not choose.",
        minimum=0,
        maximum=0.9,
    )
    pairwise: bool = option(False, "Fit and test a balanced two-way model for each pair of labels.")
    folds: int | None = option(None, "Cross-validate the training set in this many folds, by document.", minimum=2)
    repeats: int = option(1, "How many times to cross-validate, with other folds each time.", minimum=1)
    seeds: int = option(1, "Fit each model with so many seeds, on the same split.", minimum=1, maximum=100)
    by: tuple[str, ...] = option((), "Columns to break the chosen cell's accuracy down by, such as `orig_label`.")
    metric: Metric = option("accuracy", "What chooses among a sweep's cells. For a parser it is `f1`.")
    train_fraction: float = option(1.0, "Train on this share of each label.", minimum=0.0001, maximum=1)
    learning_curve: tuple[float, ...] = option((), "Also test the chosen cell at these shares of its training pairs.")
    equal_size: bool = option(True, "When a sweep compares filters, cut every cell's training set to the smallest.")
    shared_documents: bool = option(False, "Let training pairs come from the documents of a labelled test set.")
    remove_leaks: bool = option(
        True, "Drop training pairs that overlap held-out ones. Turn it off for an official split."
    )


@frozen(kw_only=True)
class Experiment:
    """The top of the file."""

    name: str = option("experiment", "The run's name. By default, that of the file.")
    seed: int = option(0, "Decides every split, sample and random choice.", minimum=0, maximum=2**32 - 1)
    annotators: tuple[Any, ...] = option((), "Annotators to prefer for the layers that they provide.")
    executor: Any = option(None, "Where shards and folds run.")
    jobs: int | None = option(None, "The number of workers. By default, one for each core.", minimum=1)
    cache: bool = option(True, "Keep finished shards, folds and models in the cache, and use those that are there.")
    plugins: tuple[str, ...] = option((), "Local plugin files, relative to the config file.")
    data: Any = field(factory=dict, metadata={"help": "The data sets, a table each."})
    model: Any = field(factory=dict, metadata={"help": "What is fitted."})
    evaluation: Any = field(factory=dict, metadata={"help": "What is trained on, and what is tested."})
    sweep: Any = field(
        factory=dict, metadata={"help": "A list of values for each key that is to vary. Every combination runs."}
    )
    suite: Any = field(factory=dict, metadata={"help": "The corpora on each of which the experiment is repeated."})


@frozen
class Config:
    """One cell's settings, checked, with the sets' roles filled in."""

    experiment: Experiment
    data: Mapping[str, DataTable]
    model: ModelTable
    evaluation: EvaluationTable

    @property
    def train(self) -> str:
        """The first training set."""
        return self.evaluation.train[0]

    @property
    def seeds(self) -> list[int]:
        """Those that models are fitted with."""
        return [(self.experiment.seed + number) % 2**32 for number in range(self.evaluation.seeds)]

    @property
    def other_training(self) -> tuple[str, ...]:
        """The sets that are mixed with the first, or that come before it."""
        return tuple(dict.fromkeys(self.evaluation.train[1:] + self.evaluation.pretrain))


def parse_config(tables: Mapping[str, Any]) -> Config:
    experiment = structure(Experiment, tables, "an experiment", "key")
    with located("data"):
        sets = convert(experiment.data, dict[str, Any])
        if not sets or "path" in sets:
            raise DiscoFrameError('name each data set in a table of its own, such as [data.corpus] with path = "...".')
    data = {name: _table(DataTable, values, f"data.{name}") for name, values in sets.items()}
    evaluation = _table(EvaluationTable, experiment.evaluation, "evaluation")
    with located("evaluation"):
        evaluation = _with_roles(evaluation, list(data))
    for name, each in data.items():
        with located(f"data.{name}.borrow"):
            for lender in (each.borrow or {}).values():
                _check_name(lender, [other for other in data if not data[other].borrow])
        if isinstance(each.per_label, dict) and min(each.per_label.values(), default=0) < 1:
            raise DiscoFrameError(f"data.{name}.per_label: each size must be at least 1.")
    model = _table(ModelTable, experiment.model, "model")
    if model.parses:
        _refuse_keys("model", model, ("filters", "encoders", "classifier", "prior"))
        of_pairs = ("pretrain", "pairwise", "train_fraction", "learning_curve", "repeats", "by")
        _refuse_keys("evaluation", evaluation, of_pairs)
        for name, each in data.items():
            _refuse_keys(f"data.{name}", each, ("miners", "filters", "per_label", "borrow", "weight", "neighbours"))
    elif evaluation.metric == "f1" or model.threshold is not None:
        raise DiscoFrameError('model.threshold and the metric "f1" are for a parser. Name one as model.parser.')
    return Config(experiment, data, model, evolve(evaluation, metric="f1") if model.parses else evaluation)


def _refuse_keys(place: str, table: Any, names: Sequence[str]) -> None:
    for name in names:
        if getattr(table, name) != fields_dict(type(table))[name].default:
            raise DiscoFrameError(f"{place}.{name}: a parser has no use for it. Leave it out.")


def with_default_dev(configs: Sequence[Config]) -> list[Config]:
    """Cells that name no dev set are tuned on a part of each training set that they all have, or else of their own."""
    common = set.intersection(*(set(config.evaluation.train) for config in configs))

    def tuned(config: Config) -> Config:
        if config.evaluation.dev or config.evaluation.folds or not config.evaluation.dev_share:
            return config
        sets = [name for name in config.evaluation.train if name in common or not common]
        dev = tuple([name for name in sets if not config.data[name].part] or sets)
        return evolve(config, evaluation=evolve(config.evaluation, dev=dev))

    return list(map(tuned, configs))


def expand(path: str) -> str:
    expanded = os.path.expandvars(path)
    if unset := re.search(r"\$\{?([A-Za-z_]\w*)", expanded):
        raise DiscoFrameError(f'the environment variable {unset[1]} is not set, and "{path}" uses it.')
    return expanded


def _table(cls: type[Any], values: object, key: str) -> Any:
    with located(key):
        return structure(cls, convert(values, dict[str, Any]), "the table", "key")


def _with_roles(evaluation: EvaluationTable, names: list[str]) -> EvaluationTable:
    if not evaluation.train and len(names) > 1:
        raise DiscoFrameError(f'say which set to train on, as in train = "{names[0]}".')
    mixed = tuple(dict.fromkeys(evaluation.train)) or (names[0],)
    train = mixed[0]
    test = tuple(dict.fromkeys(evaluation.test)) or (train,)
    for name in (*mixed, *evaluation.pretrain, *test, *evaluation.dev):
        _check_name(name, names)
    for dev in set(evaluation.dev).intersection(test).difference(mixed):
        raise DiscoFrameError(
            f'"{dev}" is both dev and test, so the choice would be made on test. '
            "Leave out dev, and tuning will use a part of the training set."
        )
    if evaluation.folds and (evaluation.dev or test != (train,)):
        raise DiscoFrameError("folds cross-validates the training set alone. Leave out test and dev, or folds.")
    if not all(0 < fraction <= 1 for fraction in evaluation.learning_curve):
        raise DiscoFrameError("learning_curve takes shares above 0 and up to 1, such as [0.1, 0.3].")
    if train in evaluation.pretrain:
        raise DiscoFrameError(f'"{train}" is the training set. To pre-train on it too, give it a second name.')
    if evaluation.repeats > 1 and not evaluation.folds:
        raise DiscoFrameError("repeats needs folds.")
    if evaluation.test_share + evaluation.dev_share >= 1:
        raise DiscoFrameError("test_share and dev_share leave nothing to train on.")
    return evolve(evaluation, train=mixed, test=test)


def _check_name(name: str, names: list[str]) -> None:
    if name not in names:
        raise DiscoFrameError(f'there is no data set "{name}" to use here. {suggest(name, names)}')
