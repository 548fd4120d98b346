"""Training a parser, from nothing or from an earlier one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
from attrs import evolve, frozen

import discoframe as df
from discoframe_plugins.huggingface.hardware import best_device, one_thread, seeded
from discoframe_plugins.parsers.neural import networks
from discoframe_plugins.parsers.neural.calibration import calibrate, uncalibrated
from discoframe_plugins.parsers.neural.fitted import FittedParser
from discoframe_plugins.parsers.neural.inventory import Inventory
from discoframe_plugins.parsers.neural.learning import learn
from discoframe_plugins.parsers.neural.running import Runner
from discoframe_plugins.parsers.neural.targets import AnnotatedText, Reading
from discoframe_plugins.parsers.neural.vocabulary import Vocabulary
from discoframe_plugins.parsers.neural.words import Words

THRESHOLDS = {"explicit": 0.3, "altlex": 0.35, "phrasal": 0.35, "implicit": 0.5}
"""The score from which a new model shows a relation of each type by default."""
LEAST_IMITATED = 0.06
"""Of a less likely relation, a network imitates only the opening."""


@frozen(kw_only=True)
class Schedule:
    rate: float
    last_rate: float = 0.0
    batch_words: int
    seed: int
    progress: Callable[[int, int, str], None]


def untrained(shape: Mapping[str, Any], vocabulary: Vocabulary | None) -> dict[str, Any]:
    """The state of a parser that has no weights yet."""
    state = {"shape": dict(shape), "calibration": uncalibrated().tolist(), "english_only": False}
    return state | {"thresholds": dict(THRESHOLDS)} | Inventory().export() | (vocabulary.export() if vocabulary else {})


def trained(
    start: df.State, inventory: Inventory, passes: Sequence[Sequence[Reading]], schedule: Schedule
) -> dict[str, Any]:
    """The state after learning from each pass in turn. The inventory may add to that of `start`."""
    device, pretrained = best_device(gpu=True), "model" in start["shape"]
    with seeded([schedule.seed], device), nullcontext() if pretrained else one_thread():
        network = networks.build(start)
        network.linker.add_senses(len(inventory.senses))
        if pretrained:
            network.encoder.speed_up(device)
        random = np.random.default_rng(schedule.seed)
        rates = schedule.rate, schedule.last_rate
        learn(network.to(device), passes, rates, schedule.batch_words, random, schedule.progress)
    state = {**start, **inventory.export(), **networks.weights(network)}
    if not pretrained:
        from discoframe_plugins.parsers.neural.exporting import graphs

        state |= graphs(network)
    return state


def with_calibration(state: df.State, documents: Iterable[df.Document]) -> dict[str, Any]:
    parser = FittedParser(state)
    documents = [document for document in documents if document.relations is not None]
    inventory = parser.inventory.extended(documents)
    texts = [AnnotatedText(document, inventory) for document in documents]
    found = ((text, parser.search(text.words, 0)[0]) for text in texts)
    return {**state, "calibration": calibrate(found, inventory, np.array(state["calibration"])).round(4).tolist()}


def imitations(runner: Runner, windows: Iterable[Words], senses: int) -> Iterator[Reading]:
    """What a network reads in each window, as targets for one that has so many senses."""
    for words in windows:
        reading = runner.read(words, 0, LEAST_IMITATED)
        padded = np.pad(reading.senses, ((0, 0), (0, max(senses - reading.senses.shape[1], 0))))
        yield evolve(reading, senses=padded)
