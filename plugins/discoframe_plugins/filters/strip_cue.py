"""The filter that makes explicit pairs look like unmarked ones (Marcu and Echihabi 2002)."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from attrs import frozen

import discoframe as df
from discoframe_plugins.miners.cues.notation import normal, regex

Ranges = tuple[df.Range, ...]

_WORD = re.compile(r"[^\W_]")
_COMMAS = " \t\r\n,;:"


@frozen(kw_only=True)
class StripCueFilter(df.Filter):
    """Cut the connective, and the commas around it, out of each explicit pair. It is kept as the pair's `cue`.

    The connective is at the cue's ranges; failing those, where the cue's words stand; and in a pair that
    names no cue, as in `.rels` files, it is found from a list. Pairs of other types pass unchanged.
    """

    connectives: str | None = df.option(None, "Your own TOML list of connectives, in place of English.", names="file")

    @cached_property
    def _list(self) -> "_Connectives":
        path = Path(self.connectives or Path(__file__).with_name("connectives.toml"))
        with df.located(str(path)):
            return df.structure(_Connectives, df.Source(path).toml(), "a list of connectives", "key")

    def check(self) -> None:
        self._list  # noqa: B018 (loading the list finds any mistake in it)

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair | df.Drop]:
        for pair in pairs:
            if pair.type not in ("explicit", None):
                yield pair
            elif ranges := pair.cue_ranges or (self._list.place(pair, pair.cue) if pair.cue else self._list.find(pair)):
                yield _without(pair, ranges)
            else:
                # A named cue that is in neither span has been cut already.
                yield pair if pair.cue or not pair.type else df.Drop("no listed connective was found")


@frozen(kw_only=True)
class _Connectives:
    subordinators: str = ""
    conjunctions: str = ""
    adverbials: str = ""
    correlatives: str = ""

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], ...]:
        lists = (self.subordinators, self.conjunctions, self.adverbials)
        return tuple([_finder(filter(None, map(normal, phrases.split(",")))) for phrases in lists])

    @cached_property
    def _halves(self) -> dict[str, list[re.Pattern[str]]]:
        """By the words that a corpus gives as the cue, such as `if then`."""
        split = [list(map(normal, each.split("...", 1))) for each in self.correlatives.split(",") if "..." in each]
        return {" ".join(halves): [_finder([half]) for half in halves] for halves in split}

    def find(self, pair: df.Pair) -> Ranges:
        """Where the likeliest connective stands. Where two could be it, as in `and then`, both are taken."""
        subordinator, conjunction, adverbial = self._patterns
        for halves in self._halves.values():
            if found := _both(pair, halves):
                return found
        found = max([_opening(pair.right, each) for each in self._patterns], key=_length)
        found += _opening(pair.right.without(found), adverbial)
        if pair.left.sentences == pair.right.sentences or not pair.left.text.rstrip().endswith((".", "!", "?")):
            found = found or _opening(pair.left, subordinator) or _closing(pair.left, conjunction)
        return found or _inside(pair.right, adverbial)[:1] or _opening(pair.left, subordinator)

    def place(self, pair: df.Pair, cue: str) -> Ranges:
        """Where a named cue stands. A word such as `and` inside a span is taken to be another use of it."""
        if (cue := normal(cue)) in self._halves:
            return _both(pair, self._halves[cue])
        words = _finder(filter(None, [cue]))
        subordinator, conjunction, adverbial = self._patterns
        at_edge = _opening(pair.right, words) or _opening(pair.left, words) or _closing(pair.left, words)
        if at_edge or ((subordinator.fullmatch(cue) or conjunction.fullmatch(cue)) and not adverbial.fullmatch(cue)):
            return at_edge
        return (_inside(pair.right, words) or _inside(pair.left, words))[:1]


def _finder(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?<!\w-){regex(phrases)}", re.IGNORECASE)


def _inside(span: df.Span, phrases: re.Pattern[str]) -> Ranges:
    return tuple([(at + m.start(), at + m.end()) for at, piece in span.pieces() for m in phrases.finditer(piece)])


def _opening(span: df.Span, phrases: re.Pattern[str]) -> Ranges:
    first = _inside(span, phrases)[:1]
    return first if first and not _WORD.search(span.narrow([(0, first[0][0])]).text) else ()


def _closing(span: df.Span, phrases: re.Pattern[str]) -> Ranges:
    last = _inside(span, phrases)[-1:]
    return last if last and not _WORD.search(span.without([(0, last[0][1])]).text) else ()


def _both(pair: df.Pair, halves: Sequence[re.Pattern[str]]) -> Ranges:
    first, second = _inside(pair.left, halves[0])[:1], _opening(pair.right, halves[1])
    return first + second if first and second else ()


def _length(ranges: Ranges) -> int:
    return sum(end - start for start, end in ranges)


def _without(pair: df.Pair, cue: Ranges) -> df.Pair | df.Drop:
    left, right = (span.without([_with_commas(span, each) for each in cue]) for span in (pair.left, pair.right))
    if pair.right.ranges and any(start == pair.right.ranges[0][0] for start, _ in cue) and left.text.endswith(","):
        left = left.without([_with_commas(left, (left.ranges[-1][1] - 1, left.ranges[-1][1]))])
    if not _WORD.search(left.text) or not _WORD.search(right.text):
        return df.Drop("nothing is left of a span")
    words = pair.cue or normal(" ".join([pair.left.narrow(cue).text, pair.right.narrow(cue).text]))
    return pair.replace(left=left, right=right, cue=words or None, cue_ranges=cue)


def _with_commas(span: df.Span, cue: df.Range) -> df.Range:
    """The cue with the commas that set it off, which would otherwise show where it stood."""
    start, end = cue
    for at, piece in span.pieces():
        if at < cue[1] and cue[0] < at + len(piece):
            before, after = piece[: max(cue[0] - at, 0)], piece[cue[1] - at :]
            start = min(start, at + len(before.rstrip(_COMMAS)))
            end = max(end, at + len(piece) - len(after.lstrip(_COMMAS)))
    return start, end
