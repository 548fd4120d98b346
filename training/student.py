"""The default model: a small network that learns to read as the accurate model does, and from the annotations."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

import annotated
import numpy as np
import raw
import written
from attrs import evolve
from pages import pages
from sources import CONFIG, with_sentences
from stages import kept, show_progress

import discoframe as df
from discoframe_plugins.parsers.neural import fitting, networks
from discoframe_plugins.parsers.neural.exporting import graphs
from discoframe_plugins.parsers.neural.inventory import Inventory
from discoframe_plugins.parsers.neural.running import Runner, onnx_step
from discoframe_plugins.parsers.neural.targets import AnnotatedText, Reading
from discoframe_plugins.parsers.neural.vocabulary import Vocabulary
from discoframe_plugins.parsers.neural.words import split_words, training_windows

_SETTINGS = CONFIG["student"]


def student(work: Path, teacher: df.State) -> df.State:
    def main_stage() -> df.State:
        return _trained(labelled(work, teacher), Inventory.restore(teacher))

    return kept(
        work / "default.pickle", lambda: _mended(kept(work / "student.pickle", main_stage), labelled(work, teacher))
    )


def labelled(work: Path, teacher: df.State) -> list[Reading]:
    """The teacher's reading of the raw text, a shard at a time."""
    shards, runner = CONFIG["raw"]["shards"], cache(lambda: _quick_runner(teacher))

    def shard(number: int) -> list[Reading]:
        # Short texts and rare wordings are scarce in the raw text.
        random = Random(f"{CONFIG['seed']} shard {number}")
        examples = random.sample([*written.sentences(), *written.connectives(), *written.filled_frames(5, random)], 200)
        documents = with_sentences([*_passages()[number::shards], *pages(examples, random)])
        cutting = np.random.default_rng([CONFIG["seed"], number])
        windows = [words[part] for words in map(split_words, documents) for part in training_windows(words, cutting)]
        return list(map(_compact, fitting.imitations(runner(), windows, len(teacher["senses"]))))

    return [each for n in range(shards) for each in kept(work / f"labelled-{n:02}.pickle", lambda n=n: shard(n))]  # type: ignore[misc]


@cache
def _passages() -> list[df.Document]:
    settings = CONFIG["raw"]
    return raw.passages(settings["shares"], settings["shards"] * settings["shard_words"], Random(CONFIG["seed"]))


def _quick_runner(teacher: df.State) -> Runner:
    """With 8-bit weights, the teacher reads 1.7 times as fast.

    The last matrix of each layer stays exact: its inputs have outliers, and rounding them changes many answers.
    """
    network = networks.build(teacher)
    network.encoder.merge_adapter()
    reader, pointer = graphs(network, exact=r"layer\.\d+/output/dense|^(?!.*/layer\.\d)").values()
    return Runner(network.encoder.inputs, onnx_step(reader), onnx_step(pointer))


def _compact(reading: Reading) -> Reading:
    assert reading.vectors is not None
    return evolve(reading, pointers=reading.pointers.astype(np.float16), vectors=reading.vectors.astype(np.float16))


def _trained(imitated: Sequence[Reading], inventory: Inventory) -> df.State:
    random = np.random.default_rng(CONFIG["seed"])
    passes = []
    for number in range(_SETTINGS["passes"]):
        documents = annotated.mixture(number, _SETTINGS["frame_fillings"], last_stage=True)
        passes.append([*imitated, *(t for each in documents for t in AnnotatedText(each, inventory).targets(random))])
    vocabulary = Vocabulary.of([target.words for target in passes[0]], _SETTINGS["vectors"])
    start = fitting.untrained({name: _SETTINGS[name] for name in ("width", "layers")}, vocabulary)
    schedule = fitting.Schedule(
        rate=_SETTINGS["rate"], batch_words=_SETTINGS["batch_words"], seed=CONFIG["seed"], progress=show_progress
    )
    return fitting.trained(start, inventory, passes, schedule)


def _mended(start: df.State, imitated: Sequence[Reading]) -> df.State:
    """A short pass that adds the frames of mending.txt to a part of what it has learnt from."""
    choices, random = Random(CONFIG["seed"]), np.random.default_rng(CONFIG["seed"])
    documents = annotated.mixture(_SETTINGS["passes"], _SETTINGS["frame_fillings"] // 3, last_stage=True)
    documents += with_sentences(
        pages(written.filled_frames(_SETTINGS["mending_fillings"], choices, name="mending.txt"), choices)
    )
    inventory = Inventory.restore(start)
    targets = [*imitated[::2], *(t for each in documents for t in AnnotatedText(each, inventory).targets(random))]
    schedule = fitting.Schedule(
        rate=_SETTINGS["mending_rate"],
        batch_words=_SETTINGS["batch_words"],
        seed=CONFIG["seed"],
        progress=show_progress,
    )
    return fitting.trained(start, inventory, [targets], schedule)
