"""The default model: a small network that learns to read as the accurate model does, and from the annotations."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import annotated
import numpy as np
from labelling import labelled
from sources import CONFIG
from stages import kept, show_progress

import discoframe as df
from discoframe_plugins.parsers.neural import fitting
from discoframe_plugins.parsers.neural.inventory import Inventory
from discoframe_plugins.parsers.neural.targets import AnnotatedText, Reading
from discoframe_plugins.parsers.neural.vocabulary import Vocabulary

_SETTINGS = CONFIG["student"]


def student(work: Path, teacher: df.State) -> df.State:
    """Each stage has some passes, and starts at the rate where the last one ended."""
    inventory, imitated = Inventory.restore(teacher), cache(partial(labelled, work, teacher))

    def stage(start: df.State | None, number: int) -> df.State:
        first = number * _SETTINGS["stage_passes"]
        passes = [[*imitated(), *_annotated(first + n, inventory)] for n in range(_SETTINGS["stage_passes"])]
        rate, last_rate = [*_SETTINGS["rates"], 0.0][number : number + 2]
        schedule = fitting.Schedule(
            rate=rate,
            last_rate=last_rate,
            batch_words=_SETTINGS["batch_words"],
            seed=CONFIG["seed"] + number,
            progress=show_progress,
        )
        return fitting.trained(start or _untrained(passes[0]), inventory, passes, schedule)

    state = None
    for number in range(len(_SETTINGS["rates"])):
        state = kept(work / f"student-{number}.pickle", partial(stage, state, number))
    assert state
    return state


def _untrained(targets: Sequence[Reading]) -> df.State:
    vocabulary = Vocabulary.of([target.words for target in targets], _SETTINGS["vectors"])
    return fitting.untrained({name: _SETTINGS[name] for name in ("width", "layers")}, vocabulary)


def _annotated(number: int, inventory: Inventory) -> list[Reading]:
    random = np.random.default_rng([CONFIG["seed"], number])
    documents = annotated.mixture(number, _SETTINGS["frame_fillings"])
    return [target for each in documents for target in AnnotatedText(each, inventory).targets(random)]
