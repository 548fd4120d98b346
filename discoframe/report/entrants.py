"""The systems that `compare` sets side by side: finished runs, and files of predictions."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from attrs import asdict, evolve, frozen

from discoframe.data.funnel import why_empty
from discoframe.data.labels import normal
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError
from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.parses import ParseComparison
from discoframe.evaluation.scores import score
from discoframe.evaluation.seeds import over_seeds, seed_scores
from discoframe.experiment.results import Results, Row
from discoframe.experiment.systems import differences, model_name, system_name
from discoframe.files import run_folder
from discoframe.report.tables import chosen_rows, confusions
from discoframe.stages.answers import MismatchError, predicted_documents, predicted_labels
from discoframe.stages.gold import GoldFiles, joined

T = TypeVar("T")


@frozen(eq=False)
class Entrant:
    """One system on one test set and task. Where its predictions are at hand, its scores come from them."""

    name: str
    system: str
    """A run's model and settings. A file has none."""
    scores: Row
    pairs: PairSet = PairSet()
    answers: Predictions | ParseComparison | None = None
    rescored: bool = False
    """Whether the scores differ from those that its run stored."""

    def with_predictions(self, pairs: PairSet, predictions: Predictions, seed: int = 0) -> Self:
        """There is a repeat for each seed."""
        seeds = over_seeds(seed_scores(predictions, len(predictions.gold)))
        scores = asdict(score(predictions, pairs, seed, subsets=False)) | seeds
        return evolve(self, scores=scores, pairs=pairs, answers=predictions)


class Contest(NamedTuple):
    test: str
    task: str
    entrants: list[Entrant]
    set: str | None = None
    """In a suite, the name that the test set has in every corpus."""


def stored_contests(paths: Sequence[Path]) -> list[Contest]:
    """Each run's chosen cell on each of its test sets and tasks."""
    if file := next((each for each in paths if not _is_run(each)), None):
        raise DiscoFrameError(
            f"{file} is not a run's folder. To score a file of predictions, name the labels with --gold."
        )
    contests: dict[tuple[str, str], Contest] = {}
    for path, (entrant, run) in zip(paths, _entrants(paths), strict=True):
        assert run
        if run.of_parsers:
            raise DiscoFrameError(f"{path} is a run of parsers. Name the documents that it was tested on with --gold.")
        for row in chosen_rows(run):
            contest = contests.setdefault(
                (row["test"], row["task"]), Contest(row["test"], row["task"], [], row.get("set"))
            )
            contest.entrants.append(_stored(evolve(entrant, scores=row), _files(path, run)[row["test"]], run))
    return list(contests.values())


def gold_contests(paths: Sequence[Path], gold: GoldFiles, column: str | None) -> list[Contest]:
    """Each system on the gold. A run gives the predictions of whichever of its test sets that is."""
    name, systems, entrants = " + ".join(gold.inputs), zip(paths, _entrants(paths), strict=True), []
    if gold.hold_documents:
        marked = list(chain.from_iterable(gold.documents()[0].values()))
        for path, (entrant, run) in systems:
            found = _fitting(path, run, lambda file: predicted_documents(file, gold, marked))
            by_seed = [ParseComparison.of(marked, each) for each in found]
            pooled = ParseComparison.pooled(by_seed)
            if not (measure := pooled.scores().measures.get(pooled.task)):
                raise DiscoFrameError(f"{name} marks nothing to score.")
            scores = asdict(measure) | over_seeds([{"f1": each.f1} for each in by_seed])
            entrants.append(evolve(entrant, scores=scores, answers=pooled))
        return [Contest(name, pooled.task, entrants)]
    if not len(pairs := joined(list(gold.pairs().values()))):
        raise DiscoFrameError(f"{name} has no labelled pairs.{why_empty(pairs.funnel)}")
    for path, (entrant, run) in systems:
        labels = _fitting(path, run, partial(predicted_labels, gold=gold, pairs=pairs, column=None if run else column))
        entrants.append(entrant.with_predictions(pairs, Predictions.named(pairs, labels)))
    return [Contest(name, "all labels", entrants)]


def _is_run(path: Path) -> bool:
    return not path.is_file() or path.name == run_folder.RESULTS


def _entrants(paths: Sequence[Path]) -> list[tuple[Entrant, Results | None]]:
    """Each with its name, and no scores yet. A run's system shows every setting in which the models differ."""
    runs = [Results.load(path) if _is_run(path) else None for path in paths]
    names = [run.name if run else path.name for path, run in zip(paths, runs, strict=True)]
    names = names if len(set(names)) == len(names) else list(map(str, paths))
    configs: list[Row] = [run.config | {"data": {}, "evaluation": {}} for run in runs if run]
    settings = iter(differences(configs) if configs else ())
    systems = [(system_name(next(settings)) or model_name(run.config["model"])) if run else "" for run in runs]
    return [(Entrant(name, system, {}), run) for name, system, run in zip(names, systems, runs, strict=True)]


def _files(path: Path, run: Results) -> dict[str, list[Path]]:
    """For each test set, the chosen cell's predictions with each seed."""
    folder, stored = path if path.is_dir() else path.parent, run_folder.stored_predictions(run.to_dict())
    return {test: [folder / name for name in names] for (cell, test), names in stored.items() if cell == run.chosen}


def _stored(entrant: Entrant, files: Sequence[Path], run: Results) -> Entrant:
    row = entrant.scores
    seeds = [[line for line in run_folder.read_predictions(file) if line["task"] == row["task"]] for file in files]
    if not seeds[0] or len(set(map(len, seeds))) > 1:
        return entrant
    pairs = PairSet.of(seeds[0])
    labels: list[Any] = [[line["predicted"] and normal(line["predicted"]) for line in own] for own in seeds]
    predictions = Predictions.named(pairs, labels, balanced=run.config["evaluation"]["pairwise"])
    entrant = entrant.with_predictions(pairs, predictions, run.config["seed"])
    return evolve(entrant, rescored=confusions(entrant.scores) != confusions(row))


def _fitting(path: Path, run: Results | None, read: Callable[[Path], T]) -> list[T]:
    """What `read` makes of a file, or of each seed's file of the run's first test set that fits the gold."""
    mismatches = []
    for files in _files(path, run).values() if run else [[path]]:
        try:
            return list(map(read, files))
        except MismatchError as error:
            mismatches.append(error)
    if len(mismatches) == 1:
        raise mismatches[0]
    raise DiscoFrameError(
        f"none of the test sets of {path} has the rows of the gold. Name one of its files of predictions."
    )
