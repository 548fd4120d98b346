"""The teacher's reading of unannotated text, for the student to learn from."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random

import annotated
import causal
import numpy as np
import raw
import torch
import written
from attrs import evolve
from pages import pages
from sources import CONFIG, with_sentences
from stages import kept

import discoframe as df
from discoframe_plugins.parsers.neural import networks
from discoframe_plugins.parsers.neural.fitting import LEAST_IMITATED
from discoframe_plugins.parsers.neural.heads import Network
from discoframe_plugins.parsers.neural.targets import Reading
from discoframe_plugins.parsers.neural.words import Words, split_words, training_windows

_SETTINGS = CONFIG["raw"]
_BATCH_WORDS = 600


def labelled(work: Path, teacher: df.State) -> list[Reading]:
    """Each shard is a stage of its own."""
    network = cache(partial(networks.for_reading, teacher))

    def shard(number: int) -> list[Reading]:
        return list(_readings(network(), _windows(number)))

    shards = [kept(work / f"labelled-{n:02}.pickle", partial(shard, n)) for n in range(_SETTINGS["shards"])]
    return [reading for each in shards for reading in each]


def _windows(number: int) -> list[Words]:
    """Short texts and rare wordings are scarce in the passages, so each shard has single sentences too."""
    random, cutting = Random(f"{CONFIG['seed']} shard {number}"), np.random.default_rng([CONFIG["seed"], number])
    examples = random.sample([*written.sentences(), *written.connectives(), *written.filled_frames(5, random)], 120)
    examples += random.sample(_causal_sentences(), _SETTINGS["causal_sentences"])
    examples += _semeval()[number :: _SETTINGS["semeval_parts"]]
    passages = raw.passages(_SETTINGS["shares"], _SETTINGS["shard_words"], random, part=number)
    documents = with_sentences([*passages, *pages(examples, random)])
    return [words[part] for words in map(split_words, documents) for part in training_windows(words, cutting)]


@cache
def _causal_sentences() -> list[df.Document]:
    return list(raw.causal_sentences(_SETTINGS["shares"]))


@cache
def _semeval() -> list[df.Document]:
    sentences = (df.Document("semeval", text) for text, *_ in causal.semeval())
    return [sentence for sentence in sentences if not annotated.is_held_out(sentence)]


def _readings(network: Network, windows: Sequence[Words]) -> Iterator[Reading]:
    runner, waiting = networks.torch_runner(network), sorted(windows, key=len, reverse=True)
    while waiting:
        size = _BATCH_WORDS // len(waiting[0])
        batch, waiting = waiting[:size], waiting[size:]
        with torch.inference_mode():
            inputs = [torch.from_numpy(array).to(network.opens.weight.device) for array in runner.inputs(batch)]
            vectors, opens = network(*inputs)
        for words, own, chances in zip(batch, vectors.cpu().numpy(), opens.sigmoid().cpu().numpy(), strict=True):
            own, chances = own[: len(words)], chances[: len(words)].copy()
            reading = runner.follow(words, own, chances, 0, LEAST_IMITATED)
            yield evolve(reading, pointers=reading.pointers.astype(np.float16), vectors=own.astype(np.float16))
