"""DISRPT's `.rels` files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, islice

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Masking

_CARRIED = ("unit1_toks", "unit2_toks", "orig_label")
_UNITS = [(f"s{unit}_toks", f"unit{unit}_sent", f"unit{unit}_toks") for unit in "12"]


@frozen(kw_only=True)
class RelsReader(Masking):
    """Columns are read by name, with no quoting, so every edition's layout loads.

    The files hold no whole documents. A pair's ranges count characters of its own context: the
    sentences of its two units, one after the other.
    """

    label: str = df.option("label", "The column of the label, such as `orig_label` for the finest senses.")
    neighbours: int = df.option(
        0, "Give each pair up to so many sentences from either side, as far as other rows hold them.", minimum=0
    )

    def read(self, source: df.Source) -> Iterator[df.Record | df.Drop]:
        rows: Iterable[dict[str, str]] = (dict(zip(*each, strict=False)) for each in self._rows(source))
        sentences = _Sentences(rows := list(rows)) if self.neighbours else None
        for row in rows:
            record = df.Drop("repeats the header") if row["unit1_txt"] == "unit1_txt" else self._record(row)
            if sentences and isinstance(record, df.Record):
                record.neighbours = sentences.around(row, self.neighbours)
            yield record

    def relabel(self, sources: Sequence[df.Source], labels: Iterable[str]) -> Iterator[str]:
        """The files as one, with `labels` in the last column, which is the one that DISRPT's scorer reads.

        The scorer compares strings, so a label that the files have is spelt as they spell it.
        """
        headers: dict[tuple[str, ...], str] = {}
        spellings: dict[str, str] = {}
        for source in sources:
            for header, cells in self._rows(source):
                headers.setdefault(tuple(header), source.name)
                if header[-1] == "label":
                    spellings[" ".join(cells[len(header) - 1].lower().split())] = cells[len(header) - 1]
        if len(headers) > 1:
            first, second, *_ = headers.values()
            raise df.DiscoFrameError(f"{first} and {second} have different columns. Predict each on its own.")
        for names in headers:
            carried = names[:-1] if names[-1] == "label" else names
            yield "\t".join([*carried, "label"])
            rows = (cells for source in sources for _, cells in self._rows(source))
            for cells, label in zip(rows, labels, strict=True):
                yield "\t".join([*cells[: len(carried)], spellings.get(label, label)])

    def _rows(self, source: df.Source) -> Iterator[tuple[list[str], list[str]]]:
        """The header, with each row's cells."""
        header: list[str] = []
        for line in source.lines():
            if not line.strip():
                continue
            cells = line.split("\t")
            if len(cells) == len(header) + 2 and _fits_2025(cells):
                del cells[5:7]
            if not header:
                header = self._header(cells)
            elif len(cells) < len(header) or "".join(cells[len(header) :]).strip():
                raise df.DiscoFrameError(f"the row has {len(cells)} tab-separated cells and the header {len(header)}.")
            else:
                yield header, cells

    def _header(self, cells: list[str]) -> list[str]:
        header = [cell.strip().lower() for cell in cells]
        while not header[-1]:
            header.pop()
        for name in ("unit1_txt", "unit2_txt", *([self.label] if self.label != "label" else [])):
            if name not in header:
                raise df.DiscoFrameError(f'the header has no column "{name}". It has: {", ".join(header)[:300]}.')
        return header

    def _record(self, row: Mapping[str, str]) -> df.Record | df.Drop:
        kind = row.get("rel_type")
        record = self.checked(
            df.Record(
                left=row["unit1_txt"].strip(),
                right=row["unit2_txt"].strip(),
                doc=row.get("doc", "").strip() or None,
                label=row.get(self.label),
                type=None if kind == "none" else kind,
                direction=row.get("dir", "").strip() or None,
                meta={name: row[name] for name in _CARRIED if name in row},
            )
        )
        if isinstance(record, df.Record):
            if self.label == "orig_label" and record.label and ";" in record.label:
                record.label, *others = record.label.split(";")
                record.other_labels = tuple(others)
            try:
                record.ranges, record.context = _place(row)
            except (KeyError, ValueError):
                # Token numbers that do not fit the words, as with multiword tokens, leave the pair its own context.
                return record
        return record


class _Sentences:
    """The sentences that a file's rows lie in, by their document and their first or last token."""

    def __init__(self, rows: Iterable[Mapping[str, str]]) -> None:
        self._next: dict[tuple[str | None, int, int], tuple[int, str]] = {}
        for row in rows:
            for first, last, text in self._of(row):
                self._next[row.get("doc"), first - 1, 1] = last, text
                self._next[row.get("doc"), last + 1, -1] = first, text

    def around(self, row: Mapping[str, str], count: int) -> df.Neighbours | None:
        def walk(token: int, step: int) -> Iterator[str]:
            while found := self._next.get((row.get("doc"), token, step)):
                token, text = found
                yield text

        if not (own := self._of(row)):
            return None
        before, after = walk(min(own)[0], -1), walk(max(own)[1], 1)
        return df.Neighbours(tuple(islice(before, count))[::-1], tuple(islice(after, count)))

    @staticmethod
    def _of(row: Mapping[str, str]) -> list[tuple[int, int, str]]:
        try:
            found = [(_token_ranges(row[tokens]), row[words]) for tokens, words, _ in _UNITS]
        except (KeyError, ValueError):
            return []
        return [(ranges[0][0], ranges[-1][1], text) for ranges, text in found]


def _fits_2025(cells: list[str]) -> bool:
    """GUM's Reddit files have the 2025 layout's two columns of raw text in their rows, but not in their header."""
    return len(cells) == 15 and cells[11] in ("1<2", "1>2")


def _place(row: Mapping[str, str]) -> tuple[df.Ranges, tuple[df.Sentence, ...]]:
    sentences: dict[tuple[int, int], df.Sentence] = {}
    sides, start = [], 0
    for sentence_tokens, words, unit_tokens in _UNITS:
        text = row[words]
        first, last, letters = _sentence(row[sentence_tokens], text)
        sentence = sentences.setdefault((first, last), df.Sentence(start, start + len(text), text))
        start = sentence.end + 1
        ranges = []
        for low, high in _token_ranges(row[unit_tokens]):
            if not first <= low <= high <= last:
                raise ValueError
            begin, end = letters[low - first] + low - first, letters[high - first + 1] + high - first
            ranges.append((sentence.start + begin, sentence.start + end))
        sides.append(tuple(ranges))
    return df.Ranges(sides[0], sides[1]), tuple(sentences.values())


@lru_cache(16)
def _sentence(tokens: str, text: str) -> tuple[int, int, list[int]]:
    """Its first and last token, and how many letters come before each. Neighbouring rows share their sentences."""
    [(first, last)] = _token_ranges(tokens)
    words = text.split(" ")
    if len(words) != last - first + 1:
        # A no-break space may lie inside a token, or stand between two.
        words = text.replace("\xa0", " ").split(" ")
    if len(words) != last - first + 1:
        raise ValueError
    return first, last, [0, *accumulate(map(len, words))]


def _token_ranges(cell: str) -> list[tuple[int, int]]:
    """`2-8,12` as `[(2, 8), (12, 12)]`."""
    ranges = []
    for part in cell.split(","):
        low, _, high = part.partition("-")
        ranges.append((int(low), int(high or low)))
    return ranges
