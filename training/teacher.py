"""The accurate model: an adapter on a pretrained encoder."""

from collections.abc import Sequence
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
    return kept(work / "teacher.pickle", lambda: _from_everything(kept(work / "teacher-gum.pickle", _from_gum)))


def accurate(work: Path) -> df.State:
    return kept(work / "accurate.pickle", lambda: _finished(teacher(work)))


def _from_gum() -> df.State:
    shape = {name: _SETTINGS[name] for name in ("model", "width", "layers", "fixed_layers", "rank")}
    documents = annotated.gum_documents(natural=False) + annotated.gum_documents(natural=True)
    return _trained(fitting.untrained(shape, None), [documents] * _SETTINGS["gum_passes"], _SETTINGS["rate"])


def _from_everything(start: df.State) -> df.State:
    numbers = range(_SETTINGS["mixed_passes"])
    passes = [annotated.mixture(number, _SETTINGS["frame_fillings"], last_stage=False) for number in numbers]
    return _trained(start, passes, _SETTINGS["mixed_rate"])


def _finished(start: df.State) -> df.State:
    documents = annotated.mixture(_SETTINGS["mixed_passes"], _SETTINGS["last_frame_fillings"], last_stage=True)
    return _trained(start, [documents], _SETTINGS["last_rate"])


def _trained(start: df.State, passes: Sequence[Sequence[df.Document]], rate: float) -> df.State:
    inventory = Inventory.restore(start).extended(document for documents in passes for document in documents)
    random = np.random.default_rng(CONFIG["seed"])
    targets = [
        [t for each in documents for t in AnnotatedText(each, inventory).targets(random)] for documents in passes
    ]
    schedule = fitting.Schedule(
        rate=rate, batch_words=_SETTINGS["batch_words"], seed=CONFIG["seed"], progress=show_progress
    )
    return fitting.trained(start, inventory, targets, schedule)
