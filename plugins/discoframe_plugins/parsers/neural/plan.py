"""From a user's documents and options to what the network learns from, and for how long."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from math import ceil

import numpy as np
from attrs import evolve

import discoframe as df
from discoframe_plugins.parsers.neural import fitting, rehearsal
from discoframe_plugins.parsers.neural.fitted import FittedParser
from discoframe_plugins.parsers.neural.inventory import Inventory
from discoframe_plugins.parsers.neural.language import only_english
from discoframe_plugins.parsers.neural.options import Options
from discoframe_plugins.parsers.neural.targets import AnnotatedText, Reading
from discoframe_plugins.parsers.neural.vocabulary import Vocabulary

_HELD_OUT = 10
"""Without a dev set, one document in so many calibrates the scores, if that makes two or more."""
_FEWEST_STEPS, _MOST_PASSES = 120, 40
_LEAST_START = 0.4
"""From this probability, a new small network starts a unit or a bare connective. Its F1 is lower at a half."""
_FEWEST_REHEARSED = 1000
"""Words in each pass, however few the user's are."""


def fit(options: Options, data: df.ParserTraining) -> df.State:
    random = np.random.default_rng(data.seed)
    documents, dev = _split([d for d in data.documents if d.is_marked], data.dev, random)
    inventory = (data.start.inventory if data.start else Inventory()).extended([*documents, *dev])
    texts = [AnnotatedText(document, inventory) for document in documents]
    words = sum(len(text.words) for text in texts)
    if not words or not (inventory.types or inventory.units or inventory.connectives):
        raise df.DiscoFrameError(
            'no document has a labelled relation with its "ranges", or any units or connectives, to learn from.'
        )

    start = data.start.export() if data.start else _untrained(options, texts)
    pretrained = "model" in start["shape"]
    batch_words = 300 if pretrained or "affixes" in start else 600
    enough = min(ceil(_FEWEST_STEPS * batch_words / words / (1 + 3 * pretrained)), _MOST_PASSES // (1 + 3 * pretrained))
    count = options.passes or max(5 if pretrained else 20 if "affixes" in start else 12, enough)
    passes = [[target for text in texts for target in text.targets(random)] for _ in range(count)]
    if data.start and options.rehearsal:
        rehearsed = _rehearsed(data.start, len(inventory.senses), random)
        for targets in passes:
            wanted = options.rehearsal * max(words, _FEWEST_REHEARSED)
            while wanted > 0 and (target := next(rehearsed, None)):
                targets.append(target)
                wanted -= len(target.words)

    rate = options.rate or (1e-3 if pretrained else 4e-3) / (3 if data.start else 1)
    schedule = fitting.Schedule(rate=rate, batch_words=batch_words, seed=data.seed, progress=data.progress)
    state = fitting.trained(start, inventory, passes, schedule)
    state["english_only"] = start["english_only"] and all(map(_is_english, documents, texts))
    return fitting.with_calibration(state, dev) if dev else state


def _split(
    documents: Sequence[df.Document], dev: Sequence[df.Document], random: np.random.Generator
) -> tuple[Sequence[df.Document], Sequence[df.Document]]:
    if dev or len(documents) < 2 * _HELD_OUT or not any(document.relations for document in documents):
        return documents, dev
    held_out = set(random.permutation(len(documents))[: len(documents) // _HELD_OUT].tolist())
    return [d for at, d in enumerate(documents) if at not in held_out], [documents[at] for at in sorted(held_out)]


def _untrained(options: Options, texts: Sequence[AnnotatedText]) -> df.State:
    if options.model:
        names = ("model", "width", "layers", "fixed_layers", "rank")
        return fitting.untrained({name: getattr(options, name) for name in names}, None)
    vocabulary = Vocabulary.of([text.words for text in texts], options.vectors, affixes=True)
    shape = {"width": options.width // 2 * 2, "layers": options.layers or 2}
    return fitting.untrained(shape, vocabulary) | {"least_start": _LEAST_START}


def _rehearsed(start: FittedParser, senses: int, random: np.random.Generator) -> Iterator[Reading]:
    """The earlier model's reading of its own text, again and again. Only as much is read as is asked for."""
    readings = fitting.imitations(start.runner, rehearsal.windows(start.state, random), senses)
    return cycle(evolve(reading, vectors=None) for reading in readings)


def _is_english(document: df.Document, text: AnnotatedText) -> bool:
    """A model that has been taught another language no longer refuses it."""
    return not (text.links or document.units or text.connectives) or len(only_english(text.words)) > 0
