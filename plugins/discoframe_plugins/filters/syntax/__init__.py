"""Syntactic trimming (Blair-Goldensohn et al. 2007, section 7)."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

from attrs import frozen

import discoframe as df
from discoframe_plugins.filters.syntax import clauses, paper
from discoframe_plugins.filters.syntax.link import Link, Tokens
from discoframe_plugins.miners.edges import trimmed


@frozen(kw_only=True)
class SyntaxFilter(df.Filter):
    """Trim the spans of a pair whose cue joins two parts of one sentence. Any other pair passes unchanged.

    A span that the rules would leave without a word stays as it was.
    """

    requires: ClassVar = frozenset({"tree"})

    rules: Literal["clauses", "paper"] = df.option(
        "clauses", "`clauses` keeps whole clauses, for any cue. `paper` has the paper's rules for but and because."
    )

    def applies(self, pair: df.Pair) -> bool:
        """Whether the pair may be trimmed. The others need no tree."""
        if not (pair.cue_ranges and pair.left.ranges and pair.right.ranges and len(pair.context) == 1):
            return False
        in_order = pair.left.ranges[-1][1] <= pair.right.ranges[0][0]
        return in_order and (self.rules == "clauses" or paper.covers(pair))

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair | df.Drop]:
        keep = paper.keep if self.rules == "paper" else clauses.keep
        for pair in pairs:
            link = Link.of(pair) if self.applies(pair) else None
            if isinstance(link, Link):
                kept = [_characters(pair.context[0], run) for run in keep(link) if run]
                yield pair.replace(left=_narrowed(pair.left, kept), right=_narrowed(pair.right, kept))
            else:
                yield link or pair


def _characters(sentence: df.Sentence, run: Tokens) -> df.Range:
    """A run's range in the document. Its edges lose their punctuation, as those of a mined span do."""
    tokens = sentence.layer("token")
    start, end = trimmed(sentence.text, tokens[run[0]][0], tokens[run[-1]][1])
    return sentence.start + start, sentence.start + end


def _narrowed(span: df.Span, kept: Sequence[df.Range]) -> df.Span:
    narrow = span.narrow(kept)
    return narrow if any(map(str.isalnum, narrow.text)) else span
