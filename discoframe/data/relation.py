"""A relation in running text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

from msgspec import structs

from discoframe.data.labels import with_normal_labels
from discoframe.data.record import Ranges, Record
from discoframe.data.sentence import Range
from discoframe.errors import DiscoFrameError

TYPES = ("explicit", "altlex", "implicit", "phrasal")


class Relation(Record):
    """A pair's record, and its `score`: the probability that a relation of its label's class holds there.

    The class is the part of the label before the first dot. A relation that a corpus marks has no score.
    """

    ranges: Ranges = Ranges((), ())
    score: float = -1.0

    @classmethod
    def at(
        cls, text: str, left: Sequence[Range], right: Sequence[Range], cue: Sequence[Range] = (), **fields: Any
    ) -> Self:
        """The relation between these ranges of a document's text. `fields` are its others, such as `label`."""
        first, second, words = (_text_at(text, ranges) for ranges in (left, right, cue))
        ranges = Ranges(tuple(left), tuple(right), tuple(cue))
        return cls(first, second, cue=" ".join(words.lower().split()) or None, ranges=ranges, **fields)

    @classmethod
    def in_text(cls, text: str, values: Mapping[str, Any]) -> Self:
        """A relation from its JSON form, which gives each span and the cue as a string, as ranges, or both.

        The strings are the truth: one that has been edited is looked up in the text, as near its old place as can be.
        """
        known = {key: value for key, value in values.items() if key != "score"}
        record = with_normal_labels(Record.from_dict({"left": "", "right": "", **known}))
        old = record.ranges or Ranges((), ())
        left = _found(text, record.left, old.left, old.left or old.right)
        right = _found(text, record.right, old.right, old.right or tuple([(end, end) for _, end in left[-1:]]))
        # A cue's string is in a plain spelling, without the hyphen that may break it in the text.
        wording = "" if _letters(record.cue or "") == _letters(_text_at(text, old.cue)) != "" else record.cue or ""
        cue = _found(text, wording, old.cue if "cue" in values or not record.left else (), old.cue or right)
        if not left or not right or not record.label:
            raise DiscoFrameError('a relation needs a "label", and "left" and "right" or their "ranges".')
        fields = structs.asdict(record) | {"context": ()}
        if right < left:
            left, right, fields["roles"] = right, left, record.roles and record.roles[::-1]
            fields["direction"] = {"1<2": "1>2", "1>2": "1<2"}.get(record.direction or "")
        return cls.at(text, left, right, cue, **{k: v for k, v in fields.items() if k not in _PLACED})

    @property
    def anchor(self) -> int:
        """Where it stands: at its cue, or else at the start of its right span."""
        return (self.ranges.cue or self.ranges.right)[0][0]


_PLACED = ("left", "right", "cue", "ranges")


def _text_at(text: str, ranges: Sequence[Range]) -> str:
    return " ".join([text[start:end] for start, end in ranges])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _found(text: str, words: str, ranges: tuple[Range, ...], near: tuple[Range, ...]) -> tuple[Range, ...]:
    """The ranges, if they hold the words or no words are given; or else the words' nearest place."""
    wanted = [word for word in words.lower().split() if word != "..."]
    if not all(0 <= start < end <= len(text) for start, end in ranges):
        raise DiscoFrameError(f"the ranges {list(map(list, ranges))} do not lie inside the text.")
    if not wanted or wanted == [word for word in _text_at(text, ranges).lower().split() if word != "..."]:
        return ranges
    pattern = r"\s+".join(map(re.escape, words.split()))
    places = [each.span() for each in re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE)]
    if not places:
        raise DiscoFrameError(f'"{words[:60]}" is not in the text. Copy the words exactly, or give their ranges.')
    return (min(places, key=lambda place: abs(place[0] - (near[0][0] if near else 0))),)
