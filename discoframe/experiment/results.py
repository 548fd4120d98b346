"""An experiment's results, as `results.json` holds them."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec
from attrs import asdict, field, frozen

from discoframe.data.funnel import Stage
from discoframe.experiment.outcome import Outcome
from discoframe.experiment.planning import Plan
from discoframe.pipeline.model import Model

FORMAT = 1
FILE = "results.json"


@frozen(eq=False, kw_only=True, repr=False)
class Results:
    name: str
    rows: list[dict[str, Any]]
    """A row for each cell, test set and task."""
    dev_rows: list[dict[str, Any]]
    """The same on the development part, if there is one."""
    cells: list[dict[str, Any]]
    """Each cell's `settings` and `funnel`."""
    chosen: int
    """The cell that did best on dev or, under cross-validation, within the training set."""
    config: dict[str, Any]
    """The chosen cell's config, with every default filled in."""
    sweep: dict[str, list[Any]]
    model: Model | None = None
    """The chosen cell's model, fitted on all training data."""
    outcomes: Sequence[Outcome] = field(factory=tuple)

    def __repr__(self) -> str:
        return f"<Results of {self.name}: {len(self.cells)} cells, {len(self.rows)} rows>"

    @property
    def funnel(self) -> list[Stage]:
        """The chosen cell's funnel."""
        return [Stage.from_dict(stage) for stage in self.cells[self.chosen]["funnel"]]

    def to_dict(self) -> dict[str, Any]:
        stored = asdict(self, recurse=False, filter=lambda key, _: key.name not in ("model", "outcomes"))
        return {"format": FORMAT, "discoframe": version("discoframe"), **stored}


def summarise(
    plan: Plan, outcomes: Sequence[Outcome], chosen: int, funnels: Sequence[list[Stage]], model: Model
) -> Results:
    def rows(part: str) -> list[dict[str, Any]]:
        return [_row(plan, outcome) for outcome in outcomes if outcome.target.part == part]

    cells = [
        {"cell": cell.number, "settings": cell.settings, "funnel": funnel}
        for cell, funnel in zip(plan.cells, funnels, strict=True)
    ]
    return Results(
        name=plan.name,
        rows=rows("test"),
        dev_rows=rows("dev"),
        cells=plain(cells),
        chosen=chosen,
        config=plain(plan.cells[chosen].defaulted()),
        sweep=plain(plan.sweep),
        model=model,
        outcomes=outcomes,
    )


def plain(value: Any) -> Any:
    """As JSON values."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=repr))


def _row(plan: Plan, outcome: Outcome) -> dict[str, Any]:
    row = {
        "cell": outcome.cell,
        "settings": plan.cells[outcome.cell].settings,
        "test": outcome.target.name,
        "task": outcome.task.name,
        "trained_on": outcome.trained_on,
        **asdict(outcome.judged.scores()),
    }
    return dict(plain(row))
