"""GUM's documents, with GDTB's relations and the discourse units of their RST trees."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate, pairwise
from pathlib import Path

from msgspec import structs
from sources import CONFIG, data

import discoframe as df
from discoframe_plugins.readers.pdtb import senses

_SLIPS = {"cmparison.concession": "comparison.concession.arg2-as-denier"}


def names(split: Path) -> list[str]:
    """Reddit's text is masked, so its documents are of no use."""
    return sorted(path.name for path in (split / "pdtb" / "raw").iterdir() if "_reddit_" not in path.name)


def is_source(name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in CONFIG["gum"]["documents"])


def source_names(*, held_out: bool) -> list[str]:
    sources = filter(is_source, names(data(CONFIG["gum"]["folder"])))
    return [name for name in sources if (name in CONFIG["gum"]["held_out"]) == held_out]


def conllu(split: Path, name: str) -> Path:
    return next((split / "conllu").glob(f"{name}.conllu*"))


def documents(*, held_out: bool, natural: bool) -> list[df.Document]:
    return [document(data(CONFIG["gum"]["folder"]), name, natural=natural) for name in source_names(held_out=held_out)]


def document(split: Path, name: str, *, natural: bool) -> df.Document:
    """GDTB's raw text is tokenised and has no paragraphs. With `natural`, it gets back its spacing and paragraphs."""
    raw = df.Source(split / "pdtb" / "raw" / name).text()
    tokens = list(_tokens(conllu(split, name)))
    if " ".join(form for form, _ in tokens) != raw.strip():
        raise SystemExit(f"{name}: the tokens do not spell the raw text.")
    text = ""
    moved: dict[int, int] = {}
    for (form, gap), start in zip(tokens, accumulate((len(form) + 1 for form, _ in tokens), initial=0), strict=False):
        text += (gap if natural else " ") if text else ""
        moved |= {start + offset: len(text) + offset for offset in range(len(form) + 1)}
        text += form
    starts = list(accumulate((len(form) + 1 for form, _ in tokens), initial=0))

    def move(ranges: Sequence[df.Range]) -> tuple[df.Range, ...]:
        return tuple((moved[start], moved[end]) for start, end in ranges)

    rows = [line.split("\t") for line in df.Source(split / "rsd" / f"{name}.rsd").lines() if "\t" in line]
    edges = list(accumulate((len(row[1].split(" ")) for row in rows), initial=0))
    units = move([(starts[first], starts[last] - 1) for first, last in pairwise(edges)])
    relations = [
        structs.replace(relation, ranges=df.Ranges(*map(move, structs.astuple(relation.ranges))))
        for relation in _relations(split / "pdtb" / "gold" / name)
    ]
    return df.Document(name, text, relations=tuple(relations), units=units, annotated=("explicit", "implicit"))


def _tokens(path: Path) -> Iterator[tuple[str, str]]:
    """Each with the space before it."""
    gap, joined_until, space_after = "", 0, True
    for line in df.Source(path).lines():
        fields = line.split("\t")
        if line.startswith("# newpar"):
            gap = "\n\n"
        elif len(fields) == 10 and "-" in fields[0]:
            joined_until, space_after = int(fields[0].split("-")[1]), "SpaceAfter=No" not in fields[9]
        elif len(fields) == 10 and fields[0].isdigit():
            yield fields[1], gap
            gap = " " * (int(fields[0]) >= joined_until and space_after and "SpaceAfter=No" not in fields[9])
            if int(fields[0]) >= joined_until:
                joined_until, space_after = 0, True


def _relations(gold: Path) -> Iterator[df.Relation]:
    """GDTB marks few other wordings, and calls most of their relations implicit. So all are taught as implicit here."""
    for row in df.read_pairs(gold).records():
        if not (row.ranges and row.label) or row.type in ("entrel", "norel") or row.label == "norel":
            continue
        left, right, cue = row.ranges.left, row.ranges.right, row.ranges.cue
        if cue and row.type != "explicit":
            if cue[0][0] >= left[-1][1]:
                right = tuple(sorted(right + cue))
            cue = ()
        for label in (row.label, *row.other_labels):
            sense = _SLIPS.get(label, label).replace("+belief", "")
            yield df.Relation(
                row.left,
                row.right,
                row.doc,
                senses.shown(sense),
                type="explicit" if cue else "implicit",
                roles=senses.roles(sense, row.direction),
                ranges=df.Ranges(left, right, cue),
            )
