"""What a parser can say: its types of relation, and its senses."""

from collections.abc import Iterable
from typing import NamedTuple

from attrs import frozen

import discoframe as df

CONNECTIVE, WORDING, UNCUED, UNIT = range(4)
"""What a word can open: a relation of each of three groups, and a discourse unit."""
GROUPS = {"explicit": CONNECTIVE, "altlex": WORDING, "phrasal": WORDING, "implicit": UNCUED}
"""The group of each type of relation."""

HOST_FIRST, HOST_LAST, OTHER_FIRST, OTHER_LAST, CUE = range(5)
"""What an opening points to. The host is the span that the cue belongs to, or else the later one."""


class Sense(NamedTuple):
    label: str
    roles: tuple[str, str] | None
    """Those of the other span and of the host."""


def type_of(relation: df.Relation) -> str:
    """A relation without a cue is implicit, whatever its corpus calls it."""
    if not relation.ranges.cue:
        return "implicit"
    return {"altlexc": "altlex", "altlex": "altlex", "phrasal": "phrasal"}.get(relation.type or "", "explicit")


def host_is_left(relation: df.Relation) -> bool:
    cue, left, right = relation.ranges.cue, relation.ranges.left, relation.ranges.right
    if not cue:
        return False
    start = cue[0][0]
    if right[0][0] <= start < right[-1][1]:
        return False
    # The host is the span that goes on after the cue.
    return min((s for s, _ in left if s >= start), default=2**62) < min(
        (s for s, _ in right if s >= start), default=2**62
    )


def sense_of(relation: df.Relation) -> Sense:
    roles = relation.roles
    return Sense(relation.label or "", (roles[1], roles[0]) if roles and host_is_left(relation) else roles)


def is_relation(relation: df.Relation) -> bool:
    """Corpora also list the places where their annotators found none."""
    placed = bool(relation.ranges.left and relation.ranges.right)
    return placed and (relation.label or df.NO_RELATION).lower() not in (df.NO_RELATION, "norel", "entrel")


@frozen
class Inventory:
    senses: tuple[Sense, ...] = ()
    types: tuple[str, ...] = ()
    units: bool = False
    connectives: bool = False
    """Whether it has learnt connectives without their relations."""

    def extended(self, documents: Iterable[df.Document]) -> "Inventory":
        """With whatever else the documents hold. Known senses keep their positions."""
        senses, types, units = set(), set(self.types), self.units
        connectives = self.connectives
        for document in documents:
            connectives |= document.relations is None and document.connectives is not None
            relations = list(filter(is_relation, document.relations or ()))
            senses |= set(map(sense_of, relations))
            types |= set(map(type_of, relations))
            units |= document.units is not None
        new = sorted(senses - set(self.senses), key=lambda sense: (sense.label, sense.roles or ()))
        return Inventory((*self.senses, *new), tuple(type for type in GROUPS if type in types), units, connectives)

    def export(self) -> dict[str, object]:
        senses = [[label, roles and list(roles)] for label, roles in self.senses]
        bare = {"connectives": True} if self.connectives else {}
        return {"senses": senses, "types": list(self.types), "units": self.units, **bare}

    @classmethod
    def restore(cls, state: df.State) -> "Inventory":
        senses = [Sense(label, roles and (roles[0], roles[1])) for label, roles in state["senses"]]
        return cls(tuple(senses), tuple(state["types"]), state["units"], "connectives" in state)
