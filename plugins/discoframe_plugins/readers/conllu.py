"""CoNLL-U, the format of Universal Dependencies, and CoNLL-U Plus, whose first line names its columns."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.treebank import Annotated, TreebankReader

_Row = list[str]
_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_CONTENT_WORDS = frozenset({"NOUN", "PROPN", "VERB", "AUX"})
_PENN = frozenset(
    "$ ADD AFX CC CD DT EX FW GW IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "  # noqa: SIM905
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX".split()
)
_NEWDOC = ("newdoc id", "newdoc_id", "newdoc")
_ID, _FORM, _LEMMA, _UPOS, _XPOS, _MISC = 0, 1, 2, 3, 4, 9


@frozen(kw_only=True)
class ConlluReader(TreebankReader):
    """`# newdoc` starts a document. `pos` is the XPOS column, or UPOS where that is blank. Where
    XPOS holds tags other than Penn's, `upos` comes with it.

    A multiword token is split if its words spell it, as in `don't`. One like French `du` stays one
    token, whose tags and lemmas are joined by `+`.
    """

    offers: ClassVar = ("pos", "lemma")

    def read(self, source: df.Source) -> Iterator[df.Document | df.Drop]:
        id = source.id
        sentences: list[Annotated] = []
        for comments, rows in _blocks(source):
            named = next((comments[key] for key in _NEWDOC if key in comments), None)
            if named is not None:
                if sentences:
                    yield self._document(id, sentences)
                id, sentences = named or f"{source.id}:{source.line}", []
            sentences.append(_sentence(rows, comments))
        if sentences:
            yield self._document(id, sentences)

    def _document(self, id: str, sentences: Sequence[Annotated]) -> df.Document | df.Drop:
        document = self.document(id, sentences)
        if isinstance(document, df.Drop) or "pos" not in document.layers:
            return document
        universal = [sentence.layers["upos"] for sentence in sentences]
        tags = set(zip(chain(*universal), chain(*(each.layers["pos"] for each in sentences)), strict=True))
        foreign = [own for upos, own in tags if upos in _CONTENT_WORDS and own != upos and own not in _PENN]
        return document.with_layers({"upos": universal}) if foreign else document


def _blocks(source: df.Source) -> Iterator[tuple[dict[str, str], list[_Row]]]:
    """Each sentence's comments and rows, without the empty nodes of enhanced dependencies.

    A sentence ends at a blank line or, if that was left out, where the words are numbered from 1 again.
    """
    columns: tuple[str, ...] = _COLUMNS
    comments: dict[str, str] = {}
    later: dict[str, str] = {}  # The comments since the last row, which may open the next sentence.
    rows: list[_Row] = []
    for line in source.lines():
        if not (line := line.lstrip("\ufeff \t")):
            if rows:
                yield comments, rows
                rows = []
        elif line[0] == "#" and (columns[0] == "ID" or line.count("\t") != len(columns) - 1):
            key, _, value = line[1:].partition("=")
            later[" ".join(key.split())] = value.strip()
            if key.strip() == "global.columns":
                columns = _declared_columns(value)
        elif row := _row(line, columns):
            if later or not rows or row[_ID][:2] in ("1", "1-"):
                if rows and (_restarts(row, rows[-1]) or not later.keys().isdisjoint(_NEWDOC)):
                    yield comments, rows
                    rows = []
                comments, later = comments if rows else later, {}
            rows.append(row)
    if rows:
        yield comments, rows


def _declared_columns(names: str) -> tuple[str, ...]:
    columns = tuple(names.upper().split())
    if "FORM" not in columns:
        raise df.DiscoFrameError("global.columns names no FORM column, so the file has no words.")
    return _COLUMNS if columns == _COLUMNS else columns


def _row(line: str, columns: tuple[str, ...]) -> _Row | None:
    """The ten usual cells in their usual order, or None for an empty node."""
    row = line.rstrip().split("\t")
    if len(row) != len(columns):
        raise df.DiscoFrameError(
            f"a CoNLL-U row has {len(columns)} tab-separated cells, and this one has {len(row)}. "
            'A file with other columns names them in its first line, as in "# global.columns = ID FORM UPOS".'
        )
    if columns is not _COLUMNS:
        cells = {"ID": "0"} | dict(zip(columns, row, strict=True))
        row = [cells.get(name, "_") for name in _COLUMNS]
    if not row[_ID].isdecimal() and not _is_range(row[_ID]):
        if row[_ID].replace(".", "", 1).isdecimal():
            return None
        raise df.DiscoFrameError(f'a CoNLL-U row\'s ID is the number of its word, not "{row[_ID][:20]}".')
    if not row[_FORM].strip():
        raise df.DiscoFrameError("the row has no word in its FORM cell.")
    return row


def _restarts(row: _Row, previous: _Row) -> bool:
    return (row[_ID] == "1" or row[_ID].startswith("1-")) and not previous[_ID].startswith(("0", "1-"))


def _is_range(id: str) -> bool:
    first, _, last = id.partition("-")
    return first.isdecimal() and last.isdecimal() and int(first) <= int(last) <= int(first) + 1000


def _sentence(rows: Sequence[_Row], comments: dict[str, str]) -> Annotated:
    words = list(_words(rows)) if "-" in "".join([row[_ID] for row in rows]) else rows
    text = comments.get("text", "")
    if (ranges := _aligned(words, text)) is None:
        text = "".join([word[_FORM] + ("" if "SpaceAfter=No" in word[_MISC] else " ") for word in words])
        ranges = _aligned(words, text := text.removesuffix(" "))
    lemmas = [word[_LEMMA] if word[_LEMMA] != "_" else None for word in words]
    universal = [word[_UPOS] if word[_UPOS] != "_" else None for word in words]
    tags = [word[_XPOS] if word[_XPOS] != "_" else upos for word, upos in zip(words, universal, strict=True)]
    layers = {"token": ranges, "pos": tags, "lemma": lemmas, "upos": universal}
    return Annotated(text, layers, "newpar" in comments or "newpar id" in comments)


def _words(rows: Sequence[_Row]) -> Iterator[_Row]:
    """The rows of the words that stand in the text."""
    remaining = iter(rows)
    for row in remaining:
        first, _, last = row[_ID].partition("-")
        parts = list(islice(remaining, int(last) - int(first) + 1)) if last else []
        if not parts:
            yield row
        elif "".join(part[_FORM] for part in parts) == row[_FORM]:
            for part in parts:
                yield [*part[:_MISC], row[_MISC] if part is parts[-1] else "SpaceAfter=No"]
        else:
            joined = ["+".join(cells) if set(cells) != {"_"} else "_" for cells in zip(*parts, strict=True)]
            yield [*row[:_LEMMA], *joined[_LEMMA:_MISC], row[_MISC]]


def _aligned(words: Sequence[_Row], text: str) -> list[df.Range] | None:
    """Where the words are in the text, unless it holds anything else than they and white space."""
    ranges, end = [], 0
    for word in words:
        start = text.find(word[_FORM], end)
        if start != end and (start < 0 or not text[end:start].isspace()):
            return None
        ranges.append((start, end := start + len(word[_FORM])))
    return None if text[end:].strip() else ranges
