"""RST dependencies, a unit a line: `.rsd`."""

import re
from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

import discoframe as df
from discoframe_plugins.readers.rst.tree import Node, Tree, descend

_SENTENCE = re.compile(r"(?:^|\|)sid=([^|]+)")


class _Row(NamedTuple):
    id: str
    text: str
    height: int
    """How far above its head's own unit it is attached."""
    head: str
    relation: str
    multinuclear: bool
    sentence: str | None
    secondary_edges: int


def parse_rsd(source: df.Source) -> Tree:
    """The spans are rebuilt around each head, from its lowest dependent outwards."""
    rows = [_row(line) for line in source.lines() if line.strip() and not line.startswith("#")]
    source.line = 0
    numbers: dict[str, int] = {}
    dependents: defaultdict[str, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        if numbers.setdefault(row.id, number) != number:
            raise df.DiscoFrameError(f'two units have the id "{row.id}". Put each document in a file of its own.')
        dependents[row.head].append(number)
    for head, [number, *_] in dependents.items():
        if head != "0" and head not in numbers:
            raise df.DiscoFrameError(f'the unit "{rows[number].id}" has the head "{head}", and no unit has that id.')
    nodes = [Node(row.relation, number) for number, row in enumerate(rows)]
    for head, number in numbers.items():
        _wrap(nodes[number], [(rows[each], nodes[each]) for each in dependents[head]])
    roots = [nodes[number] for number in dependents["0"]]
    if sum(node.unit is not None for node in descend(roots)) < len(rows):
        raise df.DiscoFrameError("some units are each other's heads, in a circle. Give one of them the head 0.")
    sentences = [row.sentence for row in rows if row.sentence]
    return Tree(
        units=[row.text for row in rows],
        roots=roots,
        sentences=sentences if len(sentences) == len(rows) else None,
        secondary_edges=sum(row.secondary_edges for row in rows),
    )


def _wrap(node: Node, dependents: list[tuple[_Row, Node]]) -> None:
    """Make a unit's node the whole span that the unit heads."""
    for _, level in groupby(sorted(dependents, key=lambda each: each[0].height), lambda each: each[0].height):
        node.nuclei, node.satellites, node.unit = [Node("", node.unit, node.nuclei, node.satellites)], [], None
        for row, dependent in level:
            (node.nuclei if row.multinuclear else node.satellites).append(dependent)


def _row(line: str) -> _Row:
    cells = line.split("\t")
    if len(cells) < 8:
        raise df.DiscoFrameError(f"an rsd line has ten tab-separated columns, and this one has {len(cells)}.")
    id, text, height, _, _, features, head, relation, secondary, *_ = [*map(str.strip, cells), "_"]
    sentence = _SENTENCE.search(features)
    return _Row(
        id,
        text,
        int(height) if height.isdecimal() else 0,
        head,
        re.sub("_[rm]$", "", relation),
        relation.endswith("_m"),
        sentence[1] if sentence else None,
        len(secondary.split("|")) if secondary.strip("_") else 0,
    )
