"""The words that may mark a relation, which count for little among all the words of a long span."""

import re
from functools import cache
from pathlib import Path

from attrs import frozen

import discoframe as df
from discoframe_plugins.miners.cues.notation import normal, regex


@frozen(kw_only=True)
class ConnectiveEncoder(df.Encoder):
    """The English connectives in each span, in order: `as soon as` is one symbol.

    They are those that `strip-cue` knows, found whether or not they join the two spans.
    """

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        find = _finder().findall
        spans = zip(pairs.column("left"), pairs.column("right"), strict=True)
        return df.Symbols.from_pairs((find(left.lower()), find(right.lower())) for left, right in spans).map(normal)


@cache
def _finder() -> re.Pattern[str]:
    lists = df.Source(Path(__file__).parents[1] / "filters" / "connectives.toml").toml()
    phrases = ",".join(lists[kind] for kind in ("subordinators", "conjunctions", "adverbials")).split(",")
    return re.compile(rf"(?<![\w-]){regex(map(normal, phrases))}")
