"""Text that a packaged model carries, and reads again while it learns from a user's, so that it forgets less.

A model that a user trains from nothing carries none: its training text is not saved with it.
"""

from collections.abc import Iterable

import msgspec
import numpy as np

import discoframe as df
from discoframe_plugins.parsers.neural.words import Words, split_words, training_windows

KEY = "rehearsal.json"


def packed(documents: Iterable[df.Document]) -> bytes:
    return msgspec.json.encode([(document.text, document.bounds) for document in documents])


def windows(state: df.State, random: np.random.Generator) -> list[Words]:
    """In a random order."""
    stored = msgspec.json.decode(state.get(KEY, b"[]"), type=list[tuple[str, list[df.Range]]])
    texts = [split_words(df.Document("", text, {"sentence": bounds})) for text, bounds in stored]
    found = [words[part] for words in texts for part in training_windows(words, random)]
    return [found[index] for index in random.permutation(len(found))]
