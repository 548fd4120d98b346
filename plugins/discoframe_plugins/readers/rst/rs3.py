"""RSTTool's and rstWeb's XML: `.rs3`, and `.rs4`, which adds signals and secondary edges."""

from collections import Counter
from xml.etree.ElementTree import Element

import discoframe as df
from discoframe_plugins.readers.markup import parse_xml
from discoframe_plugins.readers.rst.tree import Node, Tree, descend


def parse_rs3(text: str) -> Tree:
    root = parse_xml(text)
    if root.tag != "rst" or (body := root.find("body")) is None:
        raise df.DiscoFrameError("an rs3 or rs4 file has a <body> inside <rst>, and this one does not.")
    segments = body.findall("segment")
    elements: dict[str, Element] = {}
    for element in (*segments, *body.findall("group")):
        if elements.setdefault(element.get("id", ""), element) is not element:
            raise df.DiscoFrameError(f'two nodes have the id "{element.get("id", "")}". Give each its own.')
    nodes = {
        id: Node(element.get("relname", "").strip(), number if number < len(segments) else None)
        for number, (id, element) in enumerate(elements.items())
    }
    declared = {(rel.get("name", "").strip(), rel.get("type")) for rel in root.iterfind("header/relations/rel")}
    children: dict[str, list[Node]] = {}
    for id, element in elements.items():
        if (parent := element.get("parent", "")) and parent not in nodes:
            raise df.DiscoFrameError(f'the node "{id}" has the parent "{parent}", and no node has that id.')
        children.setdefault(parent, []).append(nodes[id])
    roots = children.pop("", [])
    for id, below in children.items():
        nuclear = _nuclear_relations(elements[id], below, declared)
        for child in below:
            (nodes[id].nuclei if child.relation in nuclear else nodes[id].satellites).append(child)
    if len(descend(roots)) < len(nodes):
        raise df.DiscoFrameError("some nodes are each other's parents, in a circle. Detach one of them.")
    units = ["".join(segment.itertext()) for segment in segments]
    return Tree(units=units, roots=roots, secondary_edges=len(body.findall("secedges/secedge")))


def _nuclear_relations(parent: Element, children: list[Node], declared: set[tuple[str, str | None]]) -> set[str]:
    """The names that make a child one of this parent's nuclei."""
    names = Counter(child.relation for child in children)
    if parent.tag == "segment":
        if "span" in names:
            raise df.DiscoFrameError(f'the segment "{parent.get("id")}" is the parent of a span. Only a group can be.')
        return set()
    # Some editors leave a group typed as a span when its children are joined by a multinuclear relation.
    if parent.get("type") == "span" and "span" in names:
        return {"span"}
    # A name may be declared as both kinds. It is then the group's own only if it is the commonest.
    multinuclear = [name for name, _ in names.most_common() if (name, "multinuc") in declared]
    if parent.get("type") == "multinuc" and not multinuclear and "span" not in names:
        raise df.DiscoFrameError(
            f'the group "{parent.get("id")}" is multinuclear, and the header declares none of its relations '
            f'as such. Add <rel name="{names.most_common(1)[0][0]}" type="multinuc"/>.'
        )
    return {"span", *multinuclear[:1], *(name for name in names if (name, "rst") not in declared)}
