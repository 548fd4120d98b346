"""Relations marked in their text, as HTML. A page is written piece by piece, since it may hold a whole corpus."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path

from discoframe.data.document import Document
from discoframe.data.relation import Relation
from discoframe.report.relations import colour_of, harmless

_TEMPLATES = Path(__file__).with_name("templates")
_BLANK_LINES = re.compile(r"(?:\r\r?\n|[\r\n])(?:[^\S\r\n]*+(?:\r\r?\n|[\r\n]))++")
_ROW_CHARACTERS = 500
"""A longer paragraph is cut between sentences, so that each note stays beside its text."""
_MOST_IN_A_NOTEBOOK = 300


def page(analyses: Iterable[tuple[Document, Sequence[Relation]]]) -> Iterator[str]:
    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>Discourse relations</title>\n'
        f'<style>{_asset("marked.css")}</style>\n<body class="discoframe page">\n<h1>Discourse relations</h1>\n'
        "<p class=hint>Point at a cue or a note to see its spans in the text. Untick a label to hide it. "
        "A score is the probability that a relation of that class holds there.</p>\n"
    )
    for document, relations in analyses:
        yield from _article(document, relations, len(document.text), f"<h2>{_text(document.id)}</h2>")
    yield f"<script>{_asset('marked.js')}</script>\n</body>\n</html>"


def fragment(document: Document, relations: Sequence[Relation]) -> str:
    """For a notebook, which would be slowed by a whole book."""
    shown, end, note = relations[:_MOST_IN_A_NOTEBOOK], len(document.text), ""
    if len(shown) < len(relations):
        end = max(relation.context[-1].end for relation in shown)
        note = f"<p class=hint>These are the first {len(shown)} of {len(relations):,}. to_html() has them all.</p>"
    # The classes keep notebooks from reading text between dollar signs as mathematics.
    return (
        f'<div class="discoframe tex2jax_ignore mathjax_ignore"><style>{_asset("marked.css")}</style>'
        f"{''.join(_article(document, shown, end, ''))}{note}<script>{_asset('marked.js')}</script></div>"
    )


def _article(document: Document, relations: Sequence[Relation], end: int, heading: str) -> Iterator[str]:
    counts = Counter(relation.label or "" for relation in relations)
    kinds = {label: number for number, label in enumerate(sorted(counts))}
    boxes = [
        f"<label class=c{colour_of(label)}><input type=checkbox checked value={number}> {_text(label)} "
        f"<small>{counts[label]:,}</small></label>"
        for label, number in kinds.items()
    ]
    yield f"<article>{heading}<p class=key>{' '.join(boxes) or 'No relations found.'}</p>\n"
    cuts, places = _cuts(document.text, relations, end), [relation.anchor for relation in relations]
    pieces = _pieces(document.text, relations, kinds, cuts)
    for (start, stop), text in zip(pairwise(cuts), pieces, strict=True):
        numbers = range(bisect_left(places, start), bisect_left(places, stop))
        notes = "".join([_note(number, relations[number], kinds) for number in numbers])
        yield f"<div class=passage><div class=text dir=auto>{text.rstrip()}</div><div class=notes>{notes}</div></div>\n"
    yield "</article>\n"


def _cuts(text: str, relations: Sequence[Relation], end: int) -> list[int]:
    """Where the rows start, and then the end."""
    paragraphs = {gap.end() for gap in _BLANK_LINES.finditer(text, 0, end)}
    cuts = [0]
    for place in sorted(paragraphs | {relation.context[-1].start for relation in relations}):
        if place < end and (place in paragraphs or place - cuts[-1] > _ROW_CHARACTERS):
            cuts.append(place)
    return [*cuts, end] if end else cuts


def _pieces(text: str, relations: Sequence[Relation], kinds: dict[str, int], cuts: Sequence[int]) -> Iterator[str]:
    """Each row's text. Spans overlap, so each stretch between two edges names all the spans that it lies in."""
    opening, closing = defaultdict(list), defaultdict(list)
    for number, relation in enumerate(relations):
        for part, ranges in zip("lrc", (relation.ranges.left, relation.ranges.right, relation.ranges.cue), strict=True):
            for start, stop in ranges:
                if start < stop:
                    opening[start].append((part, number))
                    closing[stop].append((part, number))
    uncued = {relation.anchor: number for number, relation in enumerate(relations) if not relation.ranges.cue}
    inside: set[tuple[str, int]] = set()
    row: list[str] = []
    ends = set(cuts)

    def mark(number: int, content: str) -> str:
        label = relations[number].label or ""
        return f'<mark class="c{colour_of(label)} k{kinds[label]}" data-n={number}>{content}</mark>'

    for start, stop in pairwise(sorted({*opening, *closing, *cuts})):
        inside = inside.difference(closing.get(start, ())).union(opening.get(start, ()))
        piece = _text(text[start:stop])
        if cues := [number for part, number in inside if part == "c"]:
            piece = mark(min(cues), piece)
        if names := sorted([f"{part}{number}" for part, number in inside if part != "c"]):
            piece = f'<span data-in="{" ".join(names)}">{piece}</span>'
        row.append(mark(uncued[start], "") + piece if start in uncued else piece)
        if stop in ends:
            yield "".join(row)
            row = []


def _note(number: int, relation: Relation, kinds: dict[str, int]) -> str:
    label, (left, right) = relation.label or "", relation.roles or ("·", "·")
    cue = f"<b>{_text(relation.cue)}</b>" if relation.cue else "<i>no cue</i>"
    return (
        f'<div class="note c{colour_of(label)} k{kinds[label]}" data-n={number} tabindex=0>'
        f"<div class=head><span class=sense>{_text(label)}</span> {cue} <small>{relation.score:.2f}</small></div>"
        f"<small>{_text(left)}</small><span class=l>{_text(relation.left)}</span>"
        f"<small>{_text(right)}</small><span class=r>{_text(relation.right)}</span></div>"
    )


def _text(text: str) -> str:
    return escape(harmless(text))


def _asset(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")
