"""An experiment's results, as `results.json` holds them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec
from attrs import asdict, field, frozen

from discoframe.data.frames import frame, html_table
from discoframe.data.funnel import Stage
from discoframe.errors import DiscoFrameError
from discoframe.experiment.comparison import Comparison, compare_with, same_pairs
from discoframe.experiment.fits import Target
from discoframe.experiment.sweep import show
from discoframe.experiment.systems import model_name, system_name
from discoframe.files import run_folder
from discoframe.stages.model import Model

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, Any]


@frozen(eq=False, kw_only=True, repr=False)
class Results:
    """All but `model`, `models` and `outcomes` are JSON values. Scores are shares from 0 to 1."""

    name: str
    signature: str
    """Runs with the same signature give the same numbers."""
    versions: dict[str, str]
    rows: list[Row]
    """A row for each cell, test set and task, with the fields of `Scores`, or of `ParserScores` and a `Measure`."""
    dev_rows: list[Row]
    """The same on the development part, if there is one."""
    comparisons: list[Row]
    """Each cell's difference from the first, with its p-value: for each task, and for their mean."""
    cells: list[Row]
    """Each cell's swept `settings`, those that are `implied` by them, and its `funnel`."""
    chosen: int
    """The cell that did best on dev or, under cross-validation, within the training set."""
    config: dict[str, Any]
    """The chosen cell's config, with every default filled in."""
    sweep: dict[str, list[Any]]
    means: list[Row] = field(factory=list)
    """In a suite, whose rows also name their `corpus` and `set`: each cell's mean over the corpora, and its `p`."""
    learning_curve: list[Row] = field(factory=list)
    """The chosen cell's rows at each `fraction` of its training pairs."""
    audit: list[Row] = field(factory=list)
    """The leak audit of the chosen cell."""
    samples: list[Row] = field(factory=list)
    """A few training pairs for each cue."""
    features: dict[str, list[Row]] = field(factory=dict)
    """The final model's most telling features for each label, if its classifier can say. `words` spells stems out."""
    notes: list[str]
    model: Model | Any = None
    """The chosen cell's `Model` or `ParserModel`, fitted on all training data."""
    models: dict[str, Model | Any] = field(factory=dict)
    """In place of `model`, that of each corpus, where a suite trains one for each."""
    outcomes: Sequence[Any] = field(factory=tuple)
    """What each cell predicted for each set."""

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """The results in a run's folder, without the model."""
        try:
            return cls(**run_folder.read_results(Path(folder)))
        except TypeError as error:
            raise run_folder.damaged(Path(folder), error) from None

    def __repr__(self) -> str:
        return f"<Results of {self.name}: {len(self.cells)} cells, {len(self.rows)} rows>"

    def _repr_html_(self) -> str:
        rows = [row for row in self._flat() if row["cell"] == self.chosen]
        return html_table(f"{self.name}: {self.system(self.chosen)}", rows)

    @property
    def funnel(self) -> list[Stage]:
        """The chosen cell's funnel."""
        return [Stage.from_dict(stage) for stage in self.cells[self.chosen]["funnel"]]

    @property
    def of_parsers(self) -> bool:
        """Whether its rows score parsers, and not models of pairs."""
        return "parser" in self.config["model"]

    @property
    def is_choice(self) -> bool:
        """Whether any data decided on the `chosen` cell. If none did, it is the first."""
        return bool(self.dev_rows or self.config["evaluation"]["folds"])

    def settings(self, cell: int) -> Row:
        """Every setting in which the cells differ, as this one has it."""
        return {**self.cells[cell]["settings"], **self.cells[cell].get("implied", {})}

    def system(self, cell: int) -> str:
        """A cell's name: its `settings` or, with no sweep, its components."""
        return system_name(self.settings(cell)) if len(self.cells) > 1 else model_name(self.config["model"])

    def compare(self, cell: int, other: int, test: str | None = None) -> Comparison:
        """How far `cell` is above `other` in the mean over the tasks of a test set, by default the first.

        The p-value is from the same paired test as `comparisons`, and is not corrected.
        """
        evaluation = self.config["evaluation"]
        if self.of_parsers:
            raise DiscoFrameError("parsers are compared with the first cell only: see `comparisons`.")
        target = Target(test or self.rows[0]["test"], "test")
        sides = [[each for each in self.outcomes if (each.cell, each.target) == (n, target)] for n in (cell, other)]
        if not same_pairs(*sides):
            raise DiscoFrameError(
                f'these results hold no predictions of cells {cell} and {other} on the same pairs of "{target.name}".'
            )
        return compare_with(sides[:1], sides[1], evaluation["metric"], evaluation["folds"], self.config["seed"])[0]

    def to_frame(self) -> "DataFrame":
        """A pandas data frame with a line for each of `rows`, and a column for each swept key."""
        return frame(self._flat())

    def to_dict(self) -> dict[str, Any]:
        stored = asdict(self, recurse=False, filter=lambda key, _: key.name not in ("model", "models", "outcomes"))
        return {"format": run_folder.FORMAT, **stored}

    def _flat(self) -> list[Row]:
        main, rest = (
            ("f1", ("precision", "recall")) if self.of_parsers else ("accuracy", ("macro_f1", "majority", "kappa"))
        )
        return [
            {"cell": row["cell"]}
            | {key: value if isinstance(value, int | float) else show(value) for key, value in row["settings"].items()}
            | {key: row[key] for key in ("corpus",) if key in row}
            | {key: row[key] for key in ("test", "task", "documents" if self.of_parsers else "pairs", main)}
            | dict(zip((f"{main}_low", f"{main}_high"), row[f"{main}_interval"] or (None, None), strict=True))
            | {key: row[key] for key in (f"{main}_sd", *rest, "p") if key in row}
            for row in self.rows
        ]


def plain(value: Any) -> Any:
    """As JSON values."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=repr))
