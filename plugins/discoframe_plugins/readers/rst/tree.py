"""The one form that every RST format is read into, and the relations that it holds."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from attrs import Factory, define, frozen

import discoframe as df

MAX_DEPTH = 1000
"""Many times the depth of any annotated text. The spans of a deeper tree would grow with its square."""

SAME_UNIT = "same-unit"


@define(eq=False, repr=False)
class Node:
    """An elementary unit or some nuclei, together with the satellites that depend on them."""

    relation: str = ""
    """Its relation to its parent."""
    unit: int | None = None
    nuclei: list["Node"] = Factory(list)
    satellites: list["Node"] = Factory(list)


@frozen(kw_only=True)
class Tree:
    """A document's annotation. One that is unfinished, or that leaves its title out, has several roots."""

    units: Sequence[str]
    roots: Sequence[Node]
    sentences: Sequence[str] | None = None
    """An id of each unit's sentence, if the file has them."""
    secondary_edges: int = 0


class Part(NamedTuple):
    """The units below a node, and those of its head: one, or the pieces of an interrupted one."""

    units: list[int]
    head: list[int]


class Link(NamedTuple):
    relation: str
    nucleus: Part
    dependent: Part
    """A satellite, or the next nucleus of a multinuclear group."""


def descend(roots: Sequence[Node]) -> list[Node]:
    """Every node below the roots, each before its children."""
    nodes: list[Node] = []
    level = list(roots)
    for _ in range(MAX_DEPTH):
        if not level:
            return nodes
        nodes += level
        level = [child for node in level for child in (*node.nuclei, *node.satellites)]
    raise too_deep()


def too_deep() -> df.DiscoFrameError:
    return df.DiscoFrameError(
        f"the tree is nested more than {MAX_DEPTH:,} deep, which no annotated text is. Check what wrote the file."
    )


def links(tree: Tree) -> Iterator[Link]:
    """A link for each satellite, and for each two neighbours of a multinuclear group."""
    parts: dict[Node, Part] = {}
    for node in reversed(descend(tree.roots)):
        nuclei, satellites = _taken(node.nuclei, parts), _taken(node.satellites, parts)
        for (first, _), (second, relation) in pairwise(nuclei):
            yield Link(relation, first, second)
        if node.unit is not None:
            core = Part([node.unit], [node.unit])
        elif nuclei:
            heads = nuclei if is_same_unit(nuclei[-1][1]) else nuclei[:1]
            core = Part(_units(nuclei), sorted(chain.from_iterable(part.head for part, _ in heads)))
        elif satellites:
            raise df.DiscoFrameError(f'a satellite ("{satellites[0][1]}") has no nucleus. Give its span one.')
        else:
            continue
        for satellite, relation in satellites:
            yield Link(relation, core, satellite)
        parts[node] = Part(_units([(core, ""), *satellites]), core.head)


def is_same_unit(relation: str) -> bool:
    return relation.lower().replace("_", "-") in (SAME_UNIT, "sameunit")


def _taken(children: Sequence[Node], parts: dict[Node, Part]) -> list[tuple[Part, str]]:
    """The part and relation of each child that has any text, in text order."""
    return sorted([(parts.pop(child), child.relation) for child in children if child in parts])


def _units(parts: Sequence[tuple[Part, str]]) -> list[int]:
    return sorted(chain.from_iterable(part.units for part, _ in parts))
