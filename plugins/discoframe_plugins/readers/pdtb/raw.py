"""The raw text that the spans of a PDTB 3 file point into."""

from collections.abc import Iterator, Sequence
from glob import escape
from pathlib import Path

import discoframe as df
from discoframe_plugins.annotators.basic.sentences import sentence_bounds

_FEWEST_EDGES = 8
"""With fewer, spans that cut words are no evidence of a wrong text."""


def raw_document(gold: Path | None, name: str, folder: str | None, ranges: Sequence[df.Range]) -> df.Document:
    """The text that `ranges` were marked in, with its sentences. One that they do not fit is refused."""
    if gold is None:
        raise df.DiscoFrameError("PDTB 3 spans point into a raw file of the same name. Name the file, not a pipe.")
    source = df.Source(_find(gold.absolute(), name, folder))
    with df.located(f"its raw text {source.name}"):
        text = min(versions(source), key=lambda each: _misplaced_edges(each, ranges))
        if 2 * len(ranges) >= _FEWEST_EDGES and _cut_words(text, ranges) > len(ranges) / 2:
            raise df.DiscoFrameError(
                "many spans start or end inside a word, so this is not the text that was annotated. "
                "Was it edited, or its encoding changed? Use the file as it was distributed."
            )
    return df.Document(name, text, {"sentence": sentence_bounds(text)})


def versions(source: df.Source) -> list[str]:
    """The texts that the annotation tool may have seen, with the file as it stands first.

    Git and editors convert line ends, and tools differ on whether a byte-order mark counts as a character.
    """
    text = source.text()
    unix = text.replace("\r\n", "\n").replace("\r", "\n")
    return [mark + each for mark in ("", "\ufeff") for each in dict.fromkeys([text, unix, unix.replace("\n", "\r\n")])]


def _misplaced_edges(text: str, ranges: Sequence[df.Range]) -> int:
    """How many edges of spans lie inside a word, on white space or past the end."""
    inside = [(start, end) for start, end in ranges if start < end <= len(text)]
    blank = sum(text[start].isspace() + text[end - 1].isspace() for start, end in inside)
    cut = sum(text[edge - 1 : edge + 1].isalnum() for span in inside for edge in span if 0 < edge < len(text))
    return blank + cut + 2 * (len(ranges) - len(inside))


def _cut_words(text: str, ranges: Sequence[df.Range]) -> int:
    """How many edges fall between two letters, in scripts that have lower case and so spaces."""
    edges = [edge for span in ranges for edge in span if 0 < edge < len(text)]
    return sum(text[edge - 1].isalpha() and text[edge].islower() for edge in edges)


def _find(gold: Path, name: str, folder: str | None) -> Path:
    for place in _places(gold, folder):
        for path in [place / name] if (place / name).is_file() else sorted(place.glob(f"{escape(name)}.*")):
            if not path.samefile(gold) and path.suffix != ".pipe":
                return path
    where = f"in {folder}" if folder else "in a folder raw/ beside this file's folder"
    raise df.DiscoFrameError(f'there is no raw text "{name}" {where}. Name its folder, as in pdtb:raw=FOLDER.')


def _places(gold: Path, folder: str | None) -> Iterator[Path]:
    """For `gold/02/wsj_0201`, the raw text is in `raw/02/`."""
    for root in gold.parents[:3]:
        yield (Path(folder) if folder else root.parent / "raw") / gold.parent.relative_to(root)
