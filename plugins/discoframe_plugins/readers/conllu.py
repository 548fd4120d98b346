"""CoNLL-U, the format of Universal Dependencies, and CoNLL-U Plus, whose first line names its columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from typing import ClassVar

from attrs import evolve, frozen

import discoframe as df
from discoframe_plugins.readers.marks import Tasks, labels_of, relabelled, with_marks
from discoframe_plugins.readers.treebank import Annotated, TreebankReader
from discoframe_plugins.readers.unbroken import LONGEST, sentence_ends

_Row = list[str]
_Block = tuple[dict[str, str], list[_Row]]
_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_CONTENT_WORDS = frozenset({"NOUN", "PROPN", "VERB", "AUX"})
_PENN = frozenset(
    "$ ADD AFX CC CD DT EX FW GW IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "  # noqa: SIM905
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX".split()
)
_NEWDOC = ("newdoc id", "newdoc_id", "newdoc")
_ID, _FORM, _LEMMA, _UPOS, _XPOS, _HEAD, _MISC = 0, 1, 2, 3, 4, 6, 9
_DECLARATION = re.compile(r"\W*global\.columns\s*=(.*)")


@frozen(kw_only=True)
class ConlluReader(TreebankReader):
    """`# newdoc` starts a document. `pos` is the XPOS column, or UPOS where that is blank. Where
    XPOS holds tags other than Penn's, `upos` comes with it.

    A multiword token is split if its words spell it, as in `don't`. One like French `du` stays one
    token, whose tags and lemmas are joined by `+`; but a parser learns, and is scored on, its words.

    DISRPT's labels in the last column give the document's units and connectives. A document with no sentence
    breaks is split at its full stops.
    """

    offers: ClassVar[tuple[str, ...]] = ("pos", "lemma")

    def read(self, source: df.Source) -> Iterator[df.Document | df.Drop]:
        for id, blocks in _documents(source):
            document, cells = self._unmarked(id, ((comments, _words(rows)) for comments, rows in blocks))
            yield with_marks(document, cells, Tasks.of(cells))

    def read_documents(self, source: df.Source) -> Iterator[df.Document | df.Drop]:
        # Before 2025 only the connectives themselves had labels, so one document may not show what the file marks.
        found = [self._unmarked(id, _syntactic(blocks)) for id, blocks in _documents(source)]
        tasks = Tasks.of(chain.from_iterable(cells for _, cells in found))
        return (with_marks(document, cells, tasks) for document, cells in found)

    def mark(self, source: df.Source, documents: Sequence[df.Document | None]) -> Iterator[str]:
        """The file with DISRPT's labels of the kinds that it has, or else of all those that were found."""
        parsed = [each for each in documents if each]
        found = Tasks(any(e.units is not None for e in parsed), any(e.connectives is not None for e in parsed))
        own = Tasks.of(row[_MISC] for _, rows in _blocks(source) for row in rows)
        tasks = own if any(own) else found
        for name, wanted, given in zip(Tasks._fields, tasks, found, strict=True):
            if wanted and not given:
                raise df.DiscoFrameError(
                    f"it marks {name}, and the parser found none. Use a parser that has learnt them."
                )
        labels: list[list[str]] = []
        for (id, blocks), document in zip(_documents(source), documents, strict=True):
            labelled = document or evolve(self, keep_masked=True)._unmarked(id, _syntactic(blocks))[0]
            assert isinstance(labelled, df.Document)
            labels += labels_of(labelled, tasks)
        remaining = iter(labels)
        for line in source.lines():
            if (declared := _DECLARATION.match(line)) and _declared_columns(declared[1]) != _COLUMNS:
                raise df.DiscoFrameError("DISRPT's labels need the ten usual columns, and this file declares others.")
            *cells, last = line.lstrip("\ufeff \t").rstrip().split("\t")
            is_row = len(cells) == _MISC and cells[_ID][:1].isdecimal()
            yield (
                "\t".join([*cells, relabelled(last, next(remaining) if cells[_ID].isdecimal() else ())])
                if is_row
                else line
            )

    def _is_unbroken(self, block: _Block, alone: bool) -> bool:
        """A tree, or a `text` comment, shows that a short block is meant as one sentence."""
        comments, words = block
        if len(words) <= LONGEST and not alone:
            return False
        has_tree = any(word[_HEAD] != "_" for word in words)
        return alone or not has_tree if len(words) > LONGEST else not has_tree and "text" not in comments

    def _unmarked(self, id: str, blocks: Iterator[_Block]) -> tuple[df.Document | df.Drop, list[str]]:
        """With each word's last cell. Rows are let go of at once, which spares the collector most of its work."""
        sentences, cells, first = [], [], list(islice(blocks, 2))
        for comments, words in chain(first, blocks):
            if self._is_unbroken((comments, words), len(first) == 1):
                cuts = pairwise([0, *sentence_ends([word[_FORM] for word in words])])
                sentences += [_sentence(words[start:end], {} if start else comments) for start, end in cuts]
            else:
                sentences.append(_sentence(words, comments))
            cells += [word[_MISC] for word in words]
        return self._document(id, sentences), cells

    def _document(self, id: str, sentences: Sequence[Annotated]) -> df.Document | df.Drop:
        document = self.document(id, sentences)
        if isinstance(document, df.Drop) or "pos" not in document.layers:
            return document
        universal = [sentence.layers["upos"] for sentence in sentences]
        tags = set(zip(chain(*universal), chain(*(each.layers["pos"] for each in sentences)), strict=True))
        foreign = [own for upos, own in tags if upos in _CONTENT_WORDS and own != upos and own not in _PENN]
        return document.with_layers({"upos": universal}) if foreign else document


@frozen(kw_only=True)
class TokReader(ConlluReader):
    """DISRPT's plain tokens: CoNLL-U with no sentence breaks, tags or trees. Sentences end at full stops."""

    offers: ClassVar = ()

    def _is_unbroken(self, block: _Block, alone: bool) -> bool:
        return True


def _documents(source: df.Source) -> Iterator[tuple[str, Iterator[_Block]]]:
    """Each document's id and blocks, which must be read before the next."""
    number, id = 0, source.id

    def document_of(block: _Block) -> tuple[int, str]:
        nonlocal number, id
        for key in _NEWDOC:
            if key in block[0]:
                number, id = number + 1, block[0][key] or f"{source.id}:{source.line}"
                break
        return number, id

    return ((own, blocks) for (_, own), blocks in groupby(_blocks(source), document_of))


def _syntactic(blocks: Iterable[_Block]) -> Iterator[_Block]:
    """Without the rows of multiword tokens. DISRPT labels and scores their words."""
    return ((comments, [row for row in rows if row[_ID].isdecimal()]) for comments, rows in blocks)


def _blocks(source: df.Source) -> Iterator[_Block]:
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
            later[key := " ".join(key.split())] = value.strip()
            if key == "global.columns":
                columns = _declared_columns(value)
        else:
            row = line.rstrip().split("\t")
            if columns is not _COLUMNS or len(row) != len(_COLUMNS):
                row = _in_usual_order(row, columns)
            if not row[_ID].isdecimal() and _is_empty_node(row[_ID]):
                continue
            if not row[_FORM].strip():
                raise df.DiscoFrameError("the row has no word in its FORM cell.")
            if later or not rows or "1" <= row[_ID] < "10":  # The number 1, or a range from it.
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


def _in_usual_order(row: _Row, columns: tuple[str, ...]) -> _Row:
    if len(row) != len(columns):
        raise df.DiscoFrameError(
            f"a CoNLL-U row has {len(columns)} tab-separated cells, and this one has {len(row)}. "
            'A file with other columns names them in its first line, as in "# global.columns = ID FORM UPOS".'
        )
    cells = {"ID": "0"} | dict(zip(columns, row, strict=True))
    return [cells.get(name, "_") for name in _COLUMNS]


def _is_empty_node(id: str) -> bool:
    """An ID that is no whole number must be that of an empty node, or else a range."""
    if _is_range(id):
        return False
    if not id.replace(".", "", 1).isdecimal():
        raise df.DiscoFrameError(f'a CoNLL-U row\'s ID is the number of its word, not "{id[:20]}".')
    return True


def _restarts(row: _Row, previous: _Row) -> bool:
    return (row[_ID] == "1" or row[_ID].startswith("1-")) and not previous[_ID].startswith(("0", "1-"))


def _is_range(id: str) -> bool:
    first, _, last = id.partition("-")
    return first.isdecimal() and last.isdecimal() and int(first) <= int(last) <= int(first) + 1000


def _sentence(words: Sequence[_Row], comments: dict[str, str]) -> Annotated:
    text = comments.get("text", "")
    forms = [word[_FORM] for word in words]
    if (ranges := _aligned(forms, text)) is None:
        text = "".join([word[_FORM] + ("" if "SpaceAfter=No" in word[_MISC] else " ") for word in words])
        ranges = _aligned(forms, text := text.removesuffix(" "))
    lemmas, universal, tags = _column(words, _LEMMA), _column(words, _UPOS), _column(words, _XPOS)
    if not all(tags):
        tags = [upos if tag is None else tag for tag, upos in zip(tags, universal, strict=True)]
    layers = {"token": ranges, "pos": tags, "lemma": lemmas, "upos": universal}
    return Annotated(text, layers, "newpar" in comments or "newpar id" in comments)


def _column(words: Sequence[_Row], at: int) -> list[str | None]:
    return [word[at] if word[at] != "_" else None for word in words]


def _words(rows: list[_Row]) -> list[_Row]:
    """The rows of the words that stand in the text."""
    return list(_with_multiword_tokens(rows)) if "-" in "".join([row[_ID] for row in rows]) else rows


def _with_multiword_tokens(rows: Sequence[_Row]) -> Iterator[_Row]:
    remaining = iter(rows)
    for row in remaining:
        if "-" not in row[_ID]:
            yield row
            continue
        first, last = map(int, row[_ID].split("-"))
        if not (parts := list(islice(remaining, last - first + 1))):
            yield row
        elif "".join(part[_FORM] for part in parts) == row[_FORM]:
            for part in parts:
                yield [*part[:_MISC], _misc(row[_MISC] if part is parts[-1] else "SpaceAfter=No", [part])]
        else:
            joined = ["+".join(cells) if set(cells) != {"_"} else "_" for cells in zip(*parts, strict=True)]
            yield [*row[:_LEMMA], *joined[_LEMMA:_MISC], _misc(row[_MISC], parts)]


def _misc(spacing: str, parts: Sequence[_Row]) -> str:
    """The token's own cell, with whatever else than spacing its words' cells say."""
    return f"{spacing}|" + "|".join([part[_MISC] for part in parts]).replace("SpaceAfter=No", "")


def _aligned(forms: Sequence[str], text: str) -> list[df.Range] | None:
    """Where the words are in the text, unless it holds anything else than they and white space."""
    ranges, end = [], 0
    for form in forms:
        start = text.find(form, end)
        if start != end and (start < 0 or not text[end:start].isspace()):
            return None
        ranges.append((start, end := start + len(form)))
    return None if text[end:].strip() else ranges
