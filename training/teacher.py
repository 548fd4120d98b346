"""The accurate model: an adapter on a pretrained encoder."""

from functools import partial
from pathlib import Path

import annotated
import numpy as np
from sources import CONFIG
from stages import kept, show_progress

import discoframe as df
from discoframe_plugins.parsers.neural import fitting
from discoframe_plugins.parsers.neural.inventory import Inventory
from discoframe_plugins.parsers.neural.targets import AnnotatedText

_SETTINGS = CONFIG["teacher"]


def teacher(work: Path) -> df.State:
    """Each pass is a stage of its own."""
    shape = {name: _SETTINGS[name] for name in ("model", "width", "layers", "fixed_layers", "rank")}
    state: df.State = fitting.untrained(shape, None)
    for number in range(len(_SETTINGS["rates"])):
        state = kept(work / f"teacher-{number}.pickle", partial(_after_pass, state, number))
    return state


def _after_pass(start: df.State, number: int) -> df.State:
    documents = annotated.mixture(number, _SETTINGS["frame_fillings"]) if number else annotated.articles(number)
    inventory, seed = Inventory.restore(start).extended(documents), CONFIG["seed"] + number
    random = np.random.default_rng(seed)
    targets = [target for each in documents for target in AnnotatedText(each, inventory).targets(random)]
    rate, last_rate = [*_SETTINGS["rates"], 0.0][number : number + 2]
    schedule = fitting.Schedule(
        rate=rate, last_rate=last_rate, batch_words=_SETTINGS["batch_words"], seed=seed, progress=show_progress
    )
    return fitting.trained(start, inventory, [targets], schedule)
