"""Relations marked in their text, as HTML. A page is written piece by piece, since it may hold a whole corpus."""

import json
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from math import floor
from pathlib import Path
from tempfile import SpooledTemporaryFile

from discoframe.data.document import Document
from discoframe.data.relation import Relation
from discoframe.report.relation_table import ROLES, RelationTable
from discoframe.report.relations import colour_of, harmless
from discoframe.report.sheets import csv_lines

_TEMPLATES = Path(__file__).with_name("templates")
_BLANK_LINES = re.compile(r"(?:\r\r?\n|[\r\n])(?:[^\S\r\n]*+(?:\r\r?\n|[\r\n]))++")
_ROW_CHARACTERS = 500
"""A longer paragraph is cut between sentences, so that each note stays beside its text."""
_MOST_IN_A_NOTEBOOK = 300
_BLANKS = re.compile(" {8,}")
"""Such runs are left where a reader has blanked markup."""
_CELL_CHARACTERS = 120
_IN_MEMORY = 1_000_000
_LONG = 300_000
"""From so many bytes, only the part of the page near the window is laid out."""
_CAUTION = (
    "<p class=hint>Relations can be missed, above all where no word marks them, and some that are shown are wrong. "
    "A score is the probability that a relation of that class holds there. "
    "Point at a cue or a note, or reach a note with Tab, to see its spans in the text.</p>"
)


def page(analyses: Iterable[tuple[Document, Sequence[Relation]]]) -> Iterator[str]:
    """The filters come first on the page and depend on every document, so the articles wait in a temporary file."""
    with RelationTable() as table, SpooledTemporaryFile(_IN_MEMORY, "w+", encoding="utf-8", newline="\n") as articles:
        controls, listed = Controls(), list[str]()
        for number, (document, relations) in enumerate(analyses, 1):
            heading = f"<h2 id=d{number} tabindex=-1>{_text(document.id)}</h2>{_columns(document)}"
            articles.writelines(_article(document, relations, len(document.text), heading, controls))
            table.add(document, relations)
            listed.append(f"<li><a href=#d{number}>{_text(document.id)}</a> <small>{len(relations):,}</small></li>")
        yield (
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>Discourse relations</title>\n'
            f'<style>{_asset("marked.css")}</style>\n<body class="discoframe page">\n<header>'
            f"<a class=skip href=#text>Skip to the text</a><h1>Discourse relations</h1>{_CAUTION}</header>"
            f"<aside>{controls.html(download=True)}<nav aria-label=Documents><details{' open' * (len(listed) > 1)}>"
            f"<summary>Documents <small>{len(listed):,}</small></summary><ol>"
        )
        yield from listed
        yield f"</ol></details></nav></aside>\n<main id=text tabindex=-1{' class=long' * (articles.tell() > _LONG)}>"
        articles.seek(0)
        yield from iter(lambda: articles.read(_IN_MEMORY // 100), "")
        yield f"</main><script type=application/json id=rows>[{_json_rows([list(table.columns)])}"
        yield from (f",{_json_rows(rows)}" for rows in table.batches() if rows)
        yield f"]</script>\n<script>{_asset('marked.js')}</script>\n</body>\n</html>\n"


def fragment(document: Document, relations: Sequence[Relation]) -> str:
    """For a notebook, which would be slowed by a whole book."""
    shown, end, note = relations[:_MOST_IN_A_NOTEBOOK], len(document.text), ""
    if len(shown) < len(relations):
        end = max(relation.context[-1].end for relation in shown)
        note = f"<p class=hint>These are the first {len(shown)} of {len(relations):,}. to_html() has them all.</p>"
    controls = Controls()
    article = "".join(_article(document, shown, end, "", controls))
    # The classes keep notebooks from reading text between dollar signs as mathematics.
    return (
        f'<div class="discoframe tex2jax_ignore mathjax_ignore"><style>{_asset("marked.css")}</style>'
        f"{controls.html(download=False)}{article}{note}{_CAUTION}<script>{_asset('marked.js')}</script></div>"
    )


class Controls:
    """The filters, for all the relations of a page."""

    def __init__(self) -> None:
        self.kinds: dict[str, int] = {}
        """A number for each label."""
        self._counts = Counter[str]()
        self._lowest = 1.0

    def add(self, relations: Sequence[Relation]) -> int:
        """Count the relations in, and return how many came before them."""
        before = self._counts.total()
        for relation in relations:
            self.kinds.setdefault(relation.label or "", len(self.kinds))
            self._counts[relation.label or ""] += 1
            self._lowest = min(self._lowest, relation.score)
        return before

    def html(self, *, download: bool) -> str:
        button = "<button type=button class=download>Download as CSV</button>" * download
        if not self.kinds:
            return f"<div class=filters><p class=count>No relations found.</p>{button}</div>"
        labels = "".join(
            f"<li class=c{colour_of(label)}><label><input type=checkbox checked value={number}>"
            f"<span>{_text(label).replace('.', '.<wbr>')}</span> <small>{self._counts[label]:,}</small></label>"
            f'<button type=button class=only value={number} aria-label="Only {_text(label)}">only</button></li>'
            for label, number in sorted(self.kinds.items())
        )
        lowest, total = f"{max(floor(self._lowest * 20), 0) / 20:.2f}", self._counts.total()
        return (
            f"<div class=filters><p class=count role=status>{total:,} relation{'s' * (total != 1)}</p>"
            f"<ul class=key aria-label=Labels>{labels}</ul><label class=least><span>Score from <b>{lowest}</b></span>"
            f"<input type=range min={lowest} max=1 step=0.01 value={lowest}></label>"
            + "<label class=matching><input type=checkbox> Hide text with no match</label>" * download
            + f"<div class=actions><button type=button class=all>Show all</button>{button}</div></div>"
        )


def _article(
    document: Document, relations: Sequence[Relation], end: int, heading: str, controls: Controls
) -> Iterator[str]:
    """Relations are numbered through the whole page, as the rows of its table are."""
    first = controls.add(relations)
    yield f"<article>{heading}\n"
    cuts, places = _cuts(document.text, relations, end), [relation.anchor for relation in relations]
    pieces = _pieces(document.text, relations, first, cuts)
    for (start, stop), text in zip(pairwise(cuts), pieces, strict=True):
        numbers = range(bisect_left(places, start), bisect_left(places, stop))
        notes = "".join([_note(first + number, relations[number], controls.kinds, document) for number in numbers])
        if text := _BLANKS.sub(" ", _BLANK_LINES.sub("\n", text.replace("\u2029", "\n").replace("\u2063", ""))).strip():
            yield f"<div class=passage><div class=text dir=auto>{text}</div><div class=notes>{notes}</div></div>\n"
    yield "</article>\n"


def _columns(document: Document) -> str:
    """The other cells of its row."""
    values = [(name, str(value)) for name, value in (document.meta or {}).items() if value is not None]
    shown = [f"{name}: {value[:_CELL_CHARACTERS]}" for name, value in values if value and value != document.id]
    return f"<p class=hint>{_text(' · '.join(shown))}</p>" if shown else ""


def _json_rows(rows: Sequence[Sequence[object]]) -> str:
    """Each row as a line of CSV, in a JSON string that cannot end the script around it."""
    return json.dumps([csv_lines([row]) for row in rows])[1:-1].replace("<", "\\u003c")


def _cuts(text: str, relations: Sequence[Relation], end: int) -> list[int]:
    """Where the rows start, and then the end."""
    paragraphs = {gap.end() for gap in _BLANK_LINES.finditer(text, 0, end)}
    cuts = [0]
    for place in sorted(paragraphs | {relation.context[-1].start for relation in relations}):
        if place < end and (place in paragraphs or place - cuts[-1] > _ROW_CHARACTERS):
            cuts.append(place)
    return [*cuts, end] if end else cuts


def _pieces(text: str, relations: Sequence[Relation], first: int, cuts: Sequence[int]) -> Iterator[str]:
    """Each row's text. Spans overlap, so each stretch between two edges names all the spans that it lies in."""
    opening, closing = defaultdict(list), defaultdict(list)
    for number, relation in enumerate(relations, first):
        for part, ranges in zip("lrc", (relation.ranges.left, relation.ranges.right, relation.ranges.cue), strict=True):
            for start, stop in ranges:
                if start < stop:
                    opening[start].append((part, number))
                    closing[stop].append((part, number))
    uncued = {relation.anchor: number for number, relation in enumerate(relations, first) if not relation.ranges.cue}
    inside: set[tuple[str, int]] = set()
    row: list[str] = []
    ends = set(cuts)

    def mark(number: int, content: str) -> str:
        return f"<mark class=c{colour_of(relations[number - first].label or '')} data-n={number}>{content}</mark>"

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


def _note(number: int, relation: Relation, kinds: dict[str, int], document: Document) -> str:
    label, roles = relation.label or "", relation.roles or ("", "")
    cue = f"<b>{_text(relation.cue)}</b>" if relation.cue else "<i>no cue</i>"
    where = f" <small>page {document.page_at(relation.anchor)}</small>" if document.pages else ""
    spans = [
        f'<div class="{side} {_role_colour(role, other)}"><small>{_text(role or "·")}</small>'
        f"<span>{_text(span)}</span></div>"
        for side, role, other, span in zip("lr", roles, roles[::-1], (relation.left, relation.right), strict=True)
    ]
    return (
        f'<div class="note c{colour_of(label)}" data-n={number} data-k={kinds[label]} data-s={relation.score:g} '
        f"tabindex=0><div class=head><span class=sense>{_text(label)}</span> {cue} "
        f"<small>{relation.score:.2f}</small>{where}</div>{''.join(spans)}</div>"
    )


def _role_colour(role: str, other: str) -> str:
    """Other roles share two colours by the alphabet, so that none changes colour with the order of the spans."""
    return role if role in ROLES else "even" if role == other else "former" if role < other else "latter"


def _text(text: str) -> str:
    return escape(harmless(text))


def _asset(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")
