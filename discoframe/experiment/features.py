"""A model's most telling features, as words."""

import re
from collections import Counter
from typing import Any

from discoframe.data.pairset import PairSet
from discoframe.data.record import Record
from discoframe.data.views import UNKNOWN, Symbols
from discoframe.stages.encode import HeldViews
from discoframe.stages.model import Model

_MOST_PAIRS = 20_000
_WORD = re.compile(r"[^\W\d_]+")
_SYMBOL = re.compile(rf"{re.escape(UNKNOWN)}|∅|(?<!\S)[^\W\d_]+(?![^\s,])")
_SIGNS = {UNKNOWN: "(a rare word)", "∅": "(nothing)"}


def telling_features(model: Model, train: PairSet) -> dict[str, list[dict[str, Any]]]:
    """The fields of each `Reason`, and `words`: the feature with each stem as the commonest word that has it."""
    features = model.features()
    symbols = {symbol for own in features.values() for each in own for symbol in _SYMBOL.findall(each.feature)}
    words = _words_of(model, train, symbols) | _SIGNS
    return {
        label: [each._asdict() | {"words": _SYMBOL.sub(lambda m: words.get(m[0], m[0]), each.feature)} for each in own]
        for label, own in features.items()
    }


def _words_of(model: Model, train: PairSet, symbols: set[str]) -> dict[str, str]:
    """The encoders are asked what they make of each word alone. A symbol that is a word itself needs no other."""
    if not symbols or model.recipe.plan.sentence_layers != ["token"]:
        return {}
    sample = train.take(range(min(len(train), _MOST_PAIRS)))
    runs = Counter(" ".join([*sample.column("left"), *sample.column("right")]).lower().split())
    counts = Counter[str]()
    for run, count in runs.items():
        for word in _WORD.findall(run):
            counts[word] += count
    stems = symbols - counts.keys()
    starts = tuple({stem[:-1] or stem for stem in stems})
    candidates = [word for word, _ in counts.most_common() if word.startswith(starts)]
    found: dict[str, str] = {}
    alone = PairSet.from_records(Record(word, word) for word in candidates)
    for batch in alone.annotated_by(model.recipe.plan).batches:
        for view in HeldViews.of(model.encodings, batch):
            if isinstance(view, Symbols):
                for word, start, end in zip(batch.column("left"), view.offsets[::2], view.offsets[1::2], strict=False):
                    symbol = view.vocabulary[view.ids[start]] if end == start + 1 else ""
                    if symbol in stems and word.startswith(symbol[:-1]):
                        found.setdefault(symbol, word)
    return found
