"""Running experiments."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from discoframe.experiment.planning import plan_experiment
from discoframe.experiment.results import Results
from discoframe.experiment.runner import run_plan
from discoframe.plugin.registry import Registry
from discoframe.report.folder import check_destination, write_run
from discoframe.stages.inputs import PathLike


def run(
    experiment: PathLike | Mapping[str, Any],
    output: PathLike | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> Results:
    """Run a config file, or the same tables as a dict. `settings` sets dotted keys, as `--set` does.

    Files are written only if `output` names a folder.
    """
    plan = plan_experiment(experiment, settings, registry)
    if output is not None:
        check_destination(plan, Path(output))
    results = run_plan(plan)
    if output is not None:
        write_run(results, Path(output))
    return results
