"""A few training pairs for each cue, with what the filters cut from them."""

from itertools import groupby
from typing import Any

import numpy as np

from discoframe.data.hashing import among, document_keys, pair_keys, span_keys, uniform
from discoframe.data.pair import Pair
from discoframe.data.pairset import PairSet
from discoframe.runtime.workers import Workers
from discoframe.stages.recipe import Recipe

_EACH = 3
_MOST_GROUPS = 40


def sample_pairs(train: PairSet, source: PairSet, recipe: Recipe, seed: int) -> list[dict[str, Any]]:
    """Groups by cue, or by label where there is none. A sample is a list of `[text, part]`.

    A part is `left`, `right`, `cue`, `cut` for what filters removed, or "" for the rest of the sentence.
    """
    (labels, label_codes), (cues, cue_codes) = train.codes("label"), train.codes("cue")
    order = np.argsort(uniform(pair_keys(span_keys(train)), seed))
    codes = (label_codes.astype(np.int64) * len(cues) + cue_codes)[order]
    found = {(labels[code // len(cues)], cues[code % len(cues)] or ""): code for code in np.unique(codes).tolist()}
    sizes = np.bincount(codes)
    largest = sorted(found, key=lambda key: (-sizes[found[key]], key))[:_MOST_GROUPS]
    groups = {key: order[codes == found[key]][:_EACH].tolist() for key in largest}
    rows = sorted(row for own in groups.values() for row in own)
    chosen = PairSet.from_records(train.take(rows).records())
    for step in recipe.filters:
        chosen = step.on(Workers()).replay(chosen)
    originals: dict[object, list[Pair]] = {_identity(pair): [] for pair in chosen}
    if any(stage.name.startswith("filter") for stage in train.funnel) or recipe.filters:
        for pair in source.take(among(document_keys(source), document_keys(chosen))):
            originals.get(_identity(pair), []).append(pair)
    marked = {row: _marked(pair, originals[_identity(pair)]) for row, pair in zip(rows, chosen, strict=True)}
    return [
        {
            "label": label,
            "cue": cue,
            "pairs": int(sizes[found[label, cue]]),
            "samples": [marked[row] for row in groups[label, cue]],
        }
        for label, cue in sorted(largest, key=lambda key: key[0])
    ]


def _identity(pair: Pair) -> tuple[Any, ...]:
    """What narrowing leaves as it was."""
    return pair.doc, pair.label, pair.cue_ranges, tuple([sentence.text for sentence in pair.left.sentences[-1:]])


def _marked(pair: Pair, originals: list[Pair]) -> list[list[str]]:
    def offsets(pair: Pair) -> set[int]:
        return {at for start, end in pair.left.ranges + pair.right.ranges for at in range(start, end)}

    kept = offsets(pair)
    original = next((each for each in originals if kept <= offsets(each)), pair)
    parts = dict.fromkeys(offsets(original), "cut")
    for name, ranges in (("left", pair.left.ranges), ("right", pair.right.ranges), ("cue", pair.cue_ranges)):
        parts |= {at: name for start, end in ranges for at in range(start, end)}
    pieces, end = [], None
    for sentence in original.context:
        if end is not None:
            pieces.append([" " if sentence.start - end < 8 else " […] ", ""])
        runs = groupby(enumerate(sentence.text, sentence.start), lambda item: parts.get(item[0], ""))
        pieces += [["".join(character for _, character in run), part] for part, run in runs]
        end = sentence.end
    return pieces
