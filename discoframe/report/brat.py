"""Relations as brat's standoff files, to be corrected there and then trained on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from discoframe.data.document import Document
from discoframe.data.relation import TYPES, Relation
from discoframe.data.sentence import Range
from discoframe.errors import DiscoFrameError
from discoframe.files.atomic import check_writable, nearest_folder, reporting_a_full_disk
from discoframe.files.drafts import draft_path, remove, remove_abandoned
from discoframe.files.source import Source
from discoframe.plugin.registry import Registry
from discoframe.plugin.spec import package_file

Roles = tuple[str, str]

_NO_ROLES = ("Left", "Right")
_LINE = re.compile(r"\S(?:[^\n\r\t\x0b\x0c\x1c-\x1e\x85\u2028\u2029]*\S)?")
"""A span of brat's holds no line break, so it comes in a piece for each line."""
_LONGEST_NAME = 60


def check_folder(folder: Path) -> None:
    """Corrections are made in these very files, so none is ever replaced."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DiscoFrameError(f"{folder} is not an empty folder, and may hold corrections. Name a new folder.")
    check_writable(folder, nearest_folder(folder))


def write_folder(
    analyses: Iterable[tuple[Document, Sequence[Relation]]], folder: Path, labels: Iterable[str], registry: Registry
) -> None:
    """A `.txt` and an `.ann` for each document, and brat's settings, which offer each of `labels` with its roles."""
    remove_abandoned(folder)
    draft = draft_path(folder, "brat")
    known = Source(package_file(registry.defaults.senses)).toml()["roles"].items()
    senses = {label: {_roles(pair) for sense, pair in known if f"{sense}.".startswith(f"{label}.")} for label in labels}
    taken: set[str] = set()
    try:
        with reporting_a_full_disk(folder):
            draft.mkdir()
            for document, relations in analyses:
                for relation in relations:
                    senses.setdefault(relation.label or "", set()).add(_roles(relation.roles))
                if document.text.strip():
                    name = _file_name(document.id, taken)
                    _write(draft / f"{name}.txt", [document.text])
                    _write(draft / f"{name}.ann", _annotations(document.text, relations))
            _write(draft / "annotation.conf", _settings(senses))
            _write(draft / "visual.conf", ["[labels]\n", *map(_shown, senses), "[drawing]\n"])
        for file in list(draft.iterdir()):
            file.rename(folder / file.name)
    finally:
        remove(draft)


def _write(path: Path, parts: Iterable[str]) -> None:
    path.write_text("".join(parts), "utf-8", "replace", newline="")


def _file_name(id: str, taken: set[str]) -> str:
    """Some disks take names that differ only in case for one."""
    stem = re.sub(r"[^\w-]+", "_", id)[-_LONGEST_NAME:].strip("_") or "text"
    name = stem
    while name.lower() in taken:
        name = f"{name}-{len(taken) + 1}"
    taken.add(name.lower())
    return name


def _name(label: str) -> str:
    """brat allows no dot in a name, so two underscores stand for it."""
    return re.sub(r"[^\w-]", "_", label.replace(".", "__"), flags=re.ASCII)


def _roles(roles: Sequence[str] | None) -> Roles:
    first, second = roles or _NO_ROLES
    return _name(first).capitalize(), _name(second).capitalize()


def _annotations(text: str, relations: Sequence[Relation]) -> Iterator[str]:
    """A relation with a cue is an event, whose trigger is the cue."""
    numbers, ids = count(1), dict[tuple[str, Sequence[Range]], str]()
    for number, relation in enumerate(relations, 1):
        name, ranges, own = _name(relation.label or ""), relation.ranges, []
        for kind, places in (("Span", ranges.left), ("Span", ranges.right), (name, ranges.cue)):
            if places and (kind, places) not in ids:
                ids[kind, places] = f"T{next(numbers)}"
                pieces = [piece for place in places for piece in _LINE.finditer(text, *place)]
                offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
                yield f"{ids[kind, places]}\t{kind} {offsets}\t{' '.join(piece[0] for piece in pieces)}\n"
            own.append(ids.get((kind, places)))
        arguments = " ".join(f"{role}:{id}" for role, id in sorted(zip(_roles(relation.roles), own, strict=False)))
        if ranges.cue:
            yield f"E{number}\t{name}:{own[2]} {arguments}\n"
            yield f"A{number}\tType E{number} {relation.type}\n" if relation.type in TYPES else ""
        else:
            yield f"R{number}\t{name} {arguments}\n"


def _settings(senses: dict[str, set[Roles]]) -> Iterator[str]:
    lines = [
        f"{_name(label)}\t{first}:Span, {second}:Span\n"
        for label, roles in sorted(senses.items())
        for first, second in sorted({(min(pair), max(pair)) for pair in roles}) or [_NO_ROLES]
    ]
    yield "[entities]\nSpan\n\n[relations]\n<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>\n"
    yield from [*lines, "\n[events]\n", *lines]
    yield f"\n[attributes]\nType\tArg:<EVENT>, Value:{'|'.join(TYPES)}\n"


def _shown(label: str) -> str:
    return f"{_name(label)} | {_name(label).replace('__', '.')} | {_name(label).rpartition('__')[2]}\n"
