"""The checks. Each returns if the component passes, and raises `Fault` or any other exception if it does not."""

import gzip
import os
import pickle
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import cloudpickle
import msgspec

from discoframe.data.pair import Drop
from discoframe.errors import DiscoFrameError
from discoframe.plugin.options import structure, values_of
from discoframe.stages.saving import SavedComponent, SavedModel
from discoframe.testing.pair_trials import FilterTrial, PairTrial, blinded
from discoframe.testing.sample import NAMES, Name
from discoframe.testing.trials import Trial
from discoframe.testing.values import Skip, plain, require, require_same

Check: TypeAlias = Callable[[Any], None]


def options(trial: Trial) -> None:
    """Configs and models store a component as its name and its options."""
    instance = trial.component.instance
    if trial.component.api.unsaveable:
        raise Skip("it says that it cannot be saved.")
    values = values_of(instance)
    rebuilt = structure(type(instance), msgspec.json.decode(msgspec.json.encode(values)), trial.component.name)
    require_same(plain(values), plain(values_of(rebuilt)), "rebuilt from its options")


def ordinary_input(trial: Trial) -> None:
    trial.run(trial.inputs("ordinary"))


def unusual_input(name: Name, trial: Trial) -> None:
    """Such input must do both when it is new to the component, and when it is part of the training pairs."""
    trial.run(trial.inputs(name), trial.fit([trial.batch(trial.inputs("ordinary"))]))
    trial.run(trial.inputs("ordinary", name))


def inputs_unchanged(trial: Trial) -> None:
    batch = trial.batch(trial.inputs(*NAMES))
    before = plain(batch)
    trial.apply(trial.fit([batch]), batch)
    require_same(before, plain(batch), "it changed its input")


def declared_layers(trial: Trial) -> None:
    found = trial.run(trial.inputs(*NAMES, layers=trial.declared))
    require_same(trial.expected, found, "given only the layers that it `requires`")


def ranges_in_bounds(trial: Trial) -> None:
    results = trial.apply(trial.fitted, trial.batch(trial.inputs(*NAMES)))
    for given, result in zip(trial.inputs(*NAMES), results, strict=True):
        trial.in_bounds(given, result)


def repeatable(trial: Trial) -> None:
    require_same(trial.expected, trial.run(trial.inputs(*NAMES)), "run a second time")


def any_batching(trial: Trial) -> None:
    if not trial.one_by_one:
        raise Skip("it works on whole shards, whose bounds depend on the input alone.")
    alone = [trial.run([each], trial.fitted)[0] for each in reversed(trial.inputs(*NAMES))]
    require_same(trial.expected, alone[::-1], "given its inputs one at a time")
    if isinstance(trial, PairTrial) and trial.component.learns:
        inputs = trial.inputs(*NAMES)
        fitted = trial.fit([trial.batch(inputs[start : start + 7]) for start in range(0, len(inputs), 7)])
        require_same(trial.expected, trial.run(inputs, fitted), "fitted on several batches")


def pickling(trial: Trial) -> None:
    """Components travel to workers, and what they learn travels back."""
    expected = trial.expected
    copy = pickle.loads(cloudpickle.dumps(trial.fitted))
    require_same(expected, trial.run(trial.inputs(*NAMES), copy), "after pickling")


def probabilities(trial: Trial) -> None:
    for row in trial.expected:
        require(min(row) >= 0 and abs(sum(row) - 1) < 1e-4, f"the scores {row} must be at least 0, and sum to 1.")


def saving(trial: Trial) -> None:
    component = trial.component
    if not trial.component.learns:
        raise Skip("it learns nothing.")
    if reason := component.api.unsaveable:
        raise Skip(f"it says that it cannot be saved: {reason}")
    expected = trial.expected
    files = SavedModel.of([], labels=(), encoders=[SavedComponent.of(component, trial.fitted)]).pack()
    [saved] = SavedModel.unpack(files.__getitem__, Path()).encoders
    restored = component.api.restore(saved.state or {})
    require_same(expected, trial.run(trial.inputs(*NAMES), restored), "after saving and loading")


def replaying(trial: FilterTrial) -> None:
    if not trial.component.api.replayable:
        raise Skip("it is not `replayable`.")

    def spans(batch: Any) -> list[Any]:
        pairs = zip(batch.inputs, trial.apply(trial.fitted, batch), strict=True)
        kept = [pair if isinstance(result, Drop) else result for pair, result in pairs]
        return [[pair.left.text, pair.right.text] for pair in kept]

    batch = trial.batch(trial.inputs(*NAMES))
    require_same(spans(batch), spans(blinded(batch)), "as part of a model, where it sees no label and no cue")


def sample_files(trial: Trial) -> None:
    for path, items in zip(trial.inputs(), trial.apply(trial.fitted, trial.inputs()), strict=True):
        require(not all(isinstance(item, Drop) for item in items), f"it found nothing in {path}.")


def empty_file(trial: Trial) -> None:
    _read_or_refused(trial, b"")
    _read_or_refused(trial, b"\n")


def non_ascii_file(trial: Trial) -> None:
    _read_or_refused(trial, trial.samples["non-ascii"].documents[0].text.encode())


def damaged_file(trial: Trial) -> None:
    for path in trial.inputs():
        data = path.read_bytes()
        for quarter in (1, 2, 3):
            _read_or_refused(trial, data[: len(data) * quarter // 4], path.name)


def compressed_file(trial: Trial) -> None:
    """A reader that opens `source.path` itself would fail on compressed files and pipes."""
    for path in trial.inputs():
        if path.suffix != ".gz":
            data = path.read_bytes()
            expected = _read(trial, data, path.name)
            require_same(expected, _read(trial, gzip.compress(data), f"{path.name}.gz"), "from a compressed file")


def running_tasks(trial: Trial) -> None:
    with trial.component.instance.start(2) as executor:
        futures = [executor.submit(pow, number, 2) for number in range(5)]
        failing = executor.submit(os.fspath, None)
        require_same([0, 1, 4, 9, 16], [future.result(120) for future in futures], "as results of its tasks")
        require(isinstance(failing.exception(120), TypeError), "a task's exception must come back as it was raised.")


def location(trial: Trial) -> None:
    found = trial.component.instance.location()
    require(
        found is None or (isinstance(found, Path) and found.exists()), f"{found!r} is not None or a Path that exists."
    )


def _read(trial: Trial, data: bytes, name: str) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        return trial.run([path])


def _read_or_refused(trial: Trial, data: bytes, name: str | None = None) -> None:
    suffixes = trial.component.entry.spec.suffixes if trial.component.entry else ()
    for each in [name] if name else [f"sample{suffix}" for suffix in suffixes or ("",)]:
        with suppress(DiscoFrameError):
            _read(trial, data, each)


_ANY_INPUT: dict[str, Check] = {
    "options": options,
    "ordinary input": ordinary_input,
    "empty input": partial(unusual_input, "empty"),
    "non-ASCII input": partial(unusual_input, "non-ascii"),
    "inputs unchanged": inputs_unchanged,
    "repeatable": repeatable,
}
_LAYERS = {"declared layers": declared_layers}
_RANGES = {"ranges in bounds": ranges_in_bounds}
_SAME_RESULT = {"any batching": any_batching, "pickling": pickling}

CHECKS: Mapping[str, Mapping[str, Check]] = {
    "reader": {
        "options": options,
        "ordinary input": sample_files,
        "empty input": empty_file,
        "non-ASCII input": non_ascii_file,
        "repeatable": repeatable,
        "damaged input": damaged_file,
        "compressed input": compressed_file,
        **_RANGES,
        **_SAME_RESULT,
    },
    "annotator": {**_ANY_INPUT, **_LAYERS, **_RANGES, **_SAME_RESULT},
    "miner": {**_ANY_INPUT, **_LAYERS, **_RANGES, **_SAME_RESULT},
    "filter": {**_ANY_INPUT, **_LAYERS, **_RANGES, **_SAME_RESULT, "replaying": replaying},
    "encoder": {**_ANY_INPUT, **_LAYERS, **_SAME_RESULT, "saving": saving},
    "classifier": {**_ANY_INPUT, **_SAME_RESULT, "probabilities": probabilities, "saving": saving},
    "parser": {**_ANY_INPUT, **_LAYERS, **_RANGES, **_SAME_RESULT, "saving": saving},
    "executor": {"options": options, "running tasks": running_tasks},
    "resource": {"options": options, "location": location},
}
"""The checks of each kind, by name. Those with `repeatable` are also run under another hash seed."""
