"""Running trials in a new process, whose sets and dicts of strings have another order."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cloudpickle
from attrs import evolve

from discoframe.plugin.spec import describe
from discoframe.testing.trials import Trial
from discoframe.testing.values import Fault


def results_elsewhere(trials: Sequence[Trial]) -> list[list[Any] | Fault]:
    """Each trial's results, or why it gave none. One process serves them all, since starting it is the cost."""
    if not trials:
        return []
    environment = {
        "PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trials")
        path.write_bytes(pickle.dumps(list(map(_packed, trials))))
        command = [sys.executable, "-c", f"from {__name__} import serve; serve()", str(path)]
        ran = subprocess.run(command, env=os.environ | environment, capture_output=True, check=False)
        if ran.returncode:
            last = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            return [Fault(f"the new process ended with the code {ran.returncode}. {last}")] * len(trials)
        return list(pickle.loads(path.read_bytes()))


def serve() -> None:
    """The other process: it replaces the trials in the file by their results."""
    path = Path(sys.argv[1])
    path.write_bytes(cloudpickle.dumps(list(map(_result, pickle.loads(path.read_bytes())))))


def _packed(trial: Trial) -> bytes | Fault:
    try:
        return bytes(cloudpickle.dumps(evolve(trial)))
    except Exception as error:
        return Fault(f"it cannot be sent to a new process: {describe(error)}")


def _result(packed: bytes | Fault) -> list[Any] | Fault:
    try:
        return packed if isinstance(packed, Fault) else list(pickle.loads(packed).expected)
    except Exception as error:
        return Fault(f"in a new process: {describe(error)}")
