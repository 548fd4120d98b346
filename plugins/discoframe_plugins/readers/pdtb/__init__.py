"""The Penn Discourse Treebank, and corpora that were annotated with its tool."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Literal

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import MASKED, Masking
from discoframe_plugins.readers.grid import Grid, NoHeaderError, plain_number
from discoframe_plugins.readers.pdtb.document import with_relations
from discoframe_plugins.readers.pdtb.raw import raw_document
from discoframe_plugins.readers.pdtb.relation import Stretch, record, span_list

_SPLITS = {"train": range(2, 21), "dev": range(2), "test": range(21, 23)}

_PDTB2_WIDTH, _PDTB3_WIDTH = 48, 34
_ADJUDICATION = 27
"""The last field of PDTB 3 that is read. Versions of the annotation tool differ in how many follow it."""
_PDTB2_FIELDS = {
    "relation": 0,
    "section": 1,
    "filenumber": 2,
    "connective_spanlist": 3,
    "connective_rawtext": 5,
    "connhead": 8,
    "conn1": 9,
    "connheadsemclass1": 11,
    "connheadsemclass2": 12,
    "conn2semclass1": 13,
    "conn2semclass2": 14,
    "arg1_spanlist": 22,
    "arg1_rawtext": 24,
    "arg2_spanlist": 32,
    "arg2_rawtext": 34,
}
"""Each column of Potts's CSV, and the field of a PDTB 2 pipe file that holds the same."""
_PDTB2_SENSES = [name for name in _PDTB2_FIELDS if "semclass" in name]


@frozen(kw_only=True)
class PdtbReader(Masking):
    """PDTB 2 holds its text. PDTB 3 and the annotation tool's files point into a raw file."""

    split: Literal["train", "dev", "test"] | None = df.option(
        None, "Keep the usual Wall Street Journal sections: 2 to 20, 0 and 1, or 21 and 22."
    )
    sections: tuple[int, ...] = df.option((), "Keep these sections, for any other split.")
    raw: str | None = df.option(None, "The folder of raw texts, if it is not `raw` beside the files'.", names="file")

    def __attrs_post_init__(self) -> None:
        if self.split and self.sections:
            raise ValueError("give split or sections, not both.")

    def read_documents(self, source: df.Source) -> Iterator[df.Document | df.Drop]:
        name = PurePosixPath(source.id).name
        if source.suffix in (".csv", ".tsv", ".xlsx") or any(map(_is_pdtb2, _lines(source))):
            raise df.DiscoFrameError("only PDTB 3's pipe files, which point into a raw text, can be read as documents.")
        if not self._in_split(name):
            yield df.Drop("outside the chosen sections")
            return
        raw = self._document(source, name)
        masked = raw.text.count("_") > len(raw.text) / 2 and not self.keep_masked
        yield MASKED if masked else with_relations(raw, (row for row in self._pipes(source) if type(row) is df.Record))

    def read(self, source: df.Source) -> Iterator[df.Record | df.Drop]:
        delimited = source.suffix in (".csv", ".tsv", ".xlsx") or "arg1_rawtext" in source.opening().lower()
        for item in _potts(source) if delimited else self._pipes(source):
            if isinstance(item, df.Drop):
                yield item
            else:
                yield self.checked(item) if self._in_split(item.doc) else df.Drop("outside the chosen sections")

    def _in_split(self, doc: str | None) -> bool:
        if not (wanted := _SPLITS[self.split] if self.split else self.sections):
            return True
        if not (section := re.match(r"wsj_(\d\d)\d\d", doc or "", re.IGNORECASE)):
            raise df.DiscoFrameError(f'"{doc}" is not named like wsj_0201, so it has no section. Leave out the split.')
        return int(section[1]) in wanted

    def _pipes(self, source: df.Source) -> Iterator[df.Record | df.Drop]:
        name, document = PurePosixPath(source.id).name, None
        for fields in _lines(source):
            if _is_pdtb2(fields):
                yield _pdtb2({column: fields[at] for column, at in _PDTB2_FIELDS.items()}, name)
            elif fields[_ADJUDICATION].strip().lower() == "rejected":
                yield df.Drop("the annotators rejected it")
            else:
                document = document or self._document(source, name)
                yield _pdtb3(fields, document)

    def _document(self, source: df.Source, name: str) -> df.Document:
        line = source.line
        ranges = [span for fields in _lines(source) for at in (14, 20) for span in span_list(fields[at])]
        source.line = line
        return raw_document(source.path, name, self.raw, ranges)


def _lines(source: df.Source) -> Iterator[list[str]]:
    for line in filter(str.strip, source.lines()):
        fields = line.split("|")
        if len(fields) <= _ADJUDICATION or (_is_pdtb2(fields) and len(fields) != _PDTB2_WIDTH):
            raise df.DiscoFrameError(
                f"the line has {len(fields)} fields between |. PDTB 2 has {_PDTB2_WIDTH}, and PDTB 3 {_PDTB3_WIDTH}."
            )
        yield fields


def _is_pdtb2(fields: Sequence[str]) -> bool:
    """Only PDTB 2 has a section's number in field 1, or a span in field 22."""
    return fields[_PDTB2_FIELDS["section"]].isdecimal() or ".." in fields[_PDTB2_FIELDS["arg1_spanlist"]]


def _potts(source: df.Source) -> Iterator[df.Record | df.Drop]:
    needed = {"relation", "arg1_rawtext", "arg2_rawtext"}
    try:
        _, rows = Grid(source).rows(lambda header: needed <= set(map(str.lower, header)))
        for row in rows:
            if isinstance(row, df.Drop):
                yield row
            else:
                yield _pdtb2(dict.fromkeys(_PDTB2_FIELDS, "") | {name.lower(): row[name] for name in row}, None)
    except NoHeaderError:
        raise df.DiscoFrameError("no row names the columns Relation, Arg1_RawText and Arg2_RawText.") from None


def _pdtb2(row: Mapping[str, str], doc: str | None) -> df.Record:
    if row["section"] and row["filenumber"]:
        doc = f"wsj_{_two_digits(row['section'])}{_two_digits(row['filenumber'])}"
    arg1, arg2 = (Stretch(row[f"arg{n}_rawtext"], span_list(row[f"arg{n}_spanlist"])) for n in "12")
    connective = row["conn1"] or row["connhead"] or row["connective_rawtext"]
    senses = [row[name] for name in _PDTB2_SENSES]
    return record(doc, row["relation"], senses, arg1, arg2, Stretch(connective, span_list(row["connective_spanlist"])))


def _two_digits(cell: str) -> str:
    """Spreadsheets drop the leading zero."""
    if not (number := plain_number(cell.strip())).isdecimal():
        raise df.DiscoFrameError(f'Section and FileNumber must be whole numbers, and one is "{cell[:20]}".')
    return number.zfill(2)


def _pdtb3(fields: Sequence[str], document: df.Document) -> df.Record:
    cue, arg1, arg2 = (_span(document, fields[at]) for at in (1, 14, 20))
    relation = record(
        document.id,
        fields[0],
        [fields[at] for at in (8, 9, 11, 12)],
        Stretch(arg1.text, arg1.ranges),
        Stretch(arg2.text, arg2.ranges),
        Stretch(fields[7].strip("_ ") or cue.text, cue.ranges),
    )
    if relation.ranges:
        context = df.Span.of(document, sorted(cue.ranges + arg1.ranges + arg2.ranges)).sentences
        if all(len(sentence.text) <= df.limits.SENTENCE_CHARACTERS for sentence in context):
            relation.context = context
    return relation


def _span(document: df.Document, cell: str) -> df.Span:
    """The span without the white space that a mouse selects at its edges."""
    ranges = span_list(cell)
    if any(end > len(document.text) for _, end in ranges):
        raise df.DiscoFrameError(
            f"the span {cell[:40]} runs past the end of the raw text, which has {len(document.text):,} characters. "
            "Use the raw file as it was distributed."
        )
    whole = df.Span(document.text, ((0, len(document.text)),), ())
    return whole.narrow(ranges)
