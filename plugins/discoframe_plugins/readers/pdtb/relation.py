"""A relation in the manner of the PDTB, whichever file it came from."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import discoframe as df

Ranges = tuple[df.Range, ...]

TYPES = ("explicit", "implicit", "altlex", "altlexc", "entrel", "norel", "hypophora")
_SENSELESS = ("entrel", "norel", "hypophora")
_MARKED = ("explicit", "altlex", "altlexc")
_SPAN = re.compile(r"\s*(\d{1,12})\.\.(\d{1,12})\s*", re.ASCII)


class Stretch(NamedTuple):
    """An argument or a connective. Either its text or its ranges may be missing."""

    text: str
    ranges: Ranges = ()

    @property
    def fits(self) -> bool:
        """Whether the text is as long as its ranges say."""
        return len(self.text) == sum(end - start + 1 for start, end in self.ranges) - 1


def record(
    doc: str | None, kind: str | None, senses: Iterable[str], arg1: Stretch, arg2: Stretch, connective: Stretch
) -> df.Record:
    """`left` is the argument that starts first, and `direction` is `1>2` when that is Arg2, as in DISRPT.

    A relation of a type that has no sense is labelled with its type.
    """
    kind = kind and kind.strip().lower()
    if kind is not None and kind not in TYPES:
        raise df.DiscoFrameError(f'"{kind[:40]}" is not a type of relation. {df.suggest(kind[:40], TYPES)}')
    labels = list(dict.fromkeys(sense.strip() for sense in senses if sense.strip("_ ")))
    placed = bool(arg1.ranges and arg2.ranges)
    swapped = placed and arg2.ranges[0] < arg1.ranges[0]
    left, right = (arg2, arg1) if swapped else (arg1, arg2)
    words = " ".join(connective.text.strip("_ ").lower().split()) or None
    marked = kind in _MARKED
    return df.Record(
        left=left.text,
        right=right.text,
        doc=doc,
        label=labels[0] if labels else kind if kind in _SENSELESS else None,
        other_labels=tuple(labels[1:]),
        type=kind,
        cue=words if marked else None,
        connective=None if marked else words,
        direction=("1>2" if swapped else "1<2") if placed else None,
        ranges=df.Ranges(left.ranges, right.ranges, connective.ranges * marked) if left.fits and right.fits else None,
    )


def span_list(cell: str) -> Ranges:
    """`3..9;12..20` as ranges in text order."""
    spans = [_SPAN.fullmatch(part) for part in cell.split(";") if part.strip()]
    if not all(spans):
        raise df.DiscoFrameError(f'"{cell[:40]}" is not a list of spans such as 3..9;12..20.')
    return in_order([(int(span[1]), int(span[2])) for span in spans if span])


def in_order(ranges: Sequence[df.Range]) -> Ranges:
    for start, end in ranges:
        if not 0 <= start <= end:
            raise df.DiscoFrameError(f"the span {start}..{end} ends before it starts.")
    return tuple(sorted(ranges))
