"""The bracketed trees of the RST Discourse Treebank: `.dis`."""

import re

import discoframe as df
from discoframe_plugins.readers.rst.tree import MAX_DEPTH, Node, Tree, too_deep

# Two of the treebank's files have //TT_ERR after some brackets.
_ITEM = re.compile(
    r"""
    \(\s* (?P<role>Root|Nucleus|Satellite) \b
  | \(\s* text \s+ _! (?P<text>.*?) _! \s*\)
  | \(\s* rel2par \s+ (?P<relation>[^()]+) \)
  | \(\s* (?:span|leaf|prom) [\d\s]* \)
  | (?P<close>\))
  | //TT_ERR
  | (?P<other>\S)
    """,
    re.VERBOSE | re.DOTALL,
)


def parse_dis(text: str, source: df.Source) -> Tree:
    """`<P>` becomes a blank line. The suffix `-e` only says that a unit is embedded, and is cut from labels."""
    units: list[str] = []
    top = Node()
    path = [top]
    for item in _ITEM.finditer(text):
        node = path[-1]
        if item["role"]:
            path.append(Node())
            (node.satellites if item["role"] == "Satellite" else node.nuclei).append(path[-1])
            if len(path) > MAX_DEPTH:
                raise too_deep()
        elif item["other"] or node is top or (item["text"] and node.unit is not None):
            source.line = text.count("\n", 0, item.start()) + 1
            found = text[item.start() : item.start() + 40].splitlines()[0]
            raise df.DiscoFrameError(f'cannot read "{found}" as part of a dis tree. Check its brackets and _! marks.')
        elif item["text"] is not None:
            node.unit = len(units)
            units.append(item["text"].replace("<P>", "\n\n"))
        elif item["relation"]:
            node.relation = item["relation"].strip().removesuffix("-e")
        elif item["close"]:
            path.pop()
            if node.unit is None and not node.nuclei and not node.satellites:
                source.line = text.count("\n", 0, item.start()) + 1
                raise df.DiscoFrameError("a leaf has no text. Give it (text _!..._!).")
    if len(path) > 1:
        raise df.DiscoFrameError("the file ends before its tree does. It may have been cut short.")
    return Tree(units=units, roots=top.nuclei + top.satellites)
