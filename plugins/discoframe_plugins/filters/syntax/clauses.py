"""The default rules: keep the smallest whole clause in which the cue joins its spans.

They read Penn Treebank labels and no function tags, which parsers do not give.
"""

import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files

from discoframe_plugins.filters.syntax.link import Link, Tokens
from discoframe_plugins.trees import Node

_WORDS = {
    name: frozenset(words)
    for name, words in tomllib.loads(files(__package__).joinpath("english.toml").read_text("utf-8")).items()
}
_CLAUSES = frozenset({"S", "SINV", "SQ", "SBARQ", "FRAG"})
_STATEMENTS = _CLAUSES | {"VP", "SBAR"}


def keep(link: Link) -> list[Tokens]:
    """Climb from the joint until the clause is whole, or a break parts it from what comes before."""
    node = link.joint
    coordinated = any(child.label in ("CC", "CONJP") for child in _between(link))
    first, last, end = link.left.start, link.right.end, len(link.leaves)
    while True:
        before = [child for child in node.children if child.end <= first]
        after = [child for child in node.children if child.start >= last]
        end = min(end, _end(node, after, link.leaves, coordinated))
        start = _start(before, coordinated) if node.label in _CLAUSES else None
        if start is None and (not node.parent or _is_whole(node, link, coordinated)):
            start = _opening(node, link.leaves)
        if start is not None:
            return list(_without(range(start, min(end, node.end)), _reports(node, link)))
        assert node.parent
        first, last, node = node.start, node.end, node.parent


def _opening(clause: Node, leaves: Sequence[Node]) -> int:
    """Where a clause starts: at a word such as `if` or `who`, but after one that only ties it to a verb of saying."""
    node = clause.parent if clause.parent and clause.parent.label == "SBAR" else clause
    first = leaves[node.start]
    ties = first.word.lower() in _WORDS["complementisers"] and first.parent is node and node.label == "SBAR"
    return node.start + ties


def _between(link: Link) -> list[Node]:
    return [child for child in link.joint.children if child.start > link.left.start and child.end <= link.right.start]


def _start(before: Sequence[Node], coordinated: bool) -> int | None:
    """The token after the last break, comma splice or fronted clause among a clause's earlier children."""
    for index in reversed(range(len(before))):
        child = before[index]
        if _is_break(child) and any(each.label in _STATEMENTS for each in before[:index]):
            return child.end
        if child.label in (",", ":") and index and before[index - 1].label == "S" and _has_subject(before[index - 1]):
            return child.end
        fronted = child.label == "S" or (child.label == "SBAR" and coordinated)
        if fronted and any(each.label == "NP" for each in before[index:]):
            return child.end
    return None


def _end(node: Node, after: Sequence[Node], leaves: Sequence[Node], coordinated: bool) -> int:
    """The token at which the later children go on to another statement, or to a citation."""
    for index, child in enumerate(after):
        goes_on = _is_break(child) and any(each.label in _STATEMENTS for each in after[index:])
        if goes_on and (coordinated or node.label in _CLAUSES):
            return child.start
        if child.label == "PRN" and leaves[child.start].word in ("[", "-LSB-"):
            return child.start
    return len(leaves)


def _is_break(node: Node) -> bool:
    return node.label == "CC" or node.word.lower() in _WORDS["breaks"]


def _has_subject(node: Node) -> bool:
    labels = [child.label for child in node.children]
    return node.label != "S" or "VP" not in labels or "NP" in labels[: labels.index("VP")]


def _is_whole(node: Node, link: Link, coordinated: bool) -> bool:
    """Whether the spans need nothing above this constituent, such as a subject or a copula."""
    assert node.parent
    if node is link.joint and coordinated and node.label in ("SBAR", "NP", "PP", "UCP"):
        return True
    if node is link.joint and node.label == "SBAR" and _opening(node, link.leaves) > node.start:
        return _verb(node.parent) not in _WORDS["copulas"]
    if node.label == "SBAR" and node is not link.joint:
        return node.parent.label == "NP" or link.leaves[node.start].word.lower() in _WORDS["relatives"]
    if node.label not in _CLAUSES or not (node is link.joint or _has_subject(node)):
        return False
    if node.parent.label in _CLAUSES:
        return any(child.label in _STATEMENTS for child in node.parent.children if child is not node)
    governor = node.parent.parent if node.parent.label == "SBAR" else node.parent
    return not governor or _verb(governor) not in _WORDS["copulas"]


def _verb(node: Node) -> str | None:
    verbs = (child.word.lower() for child in node.children if child.label.startswith("VB"))
    return next(verbs, None) if node.label == "VP" else None


def _reports(clause: Node, link: Link) -> Iterator[Tokens]:
    """The reporting clauses that interrupt or follow what they report, as in `it rained, she said`."""
    for leaf in link.leaves[clause.start : clause.end]:
        if leaf.word.lower() not in _WORDS["saying"]:
            continue
        phrase = leaf.parent
        if not (phrase and _verb(phrase) and (host := phrase.parent)) or phrase.start <= link.cue.start < phrase.end:
            continue
        if any(child.label in ("S", "SBAR") for child in phrase.children):
            continue
        aside = next((node for node in (host, host.parent) if node and node.label == "PRN"), None)
        quoted = next(child for child in host.children if child.children)
        if aside:
            yield range(aside.start, aside.end)
        elif quoted.label == "S" and _has_subject(quoted) and not any(map(_is_break, host.children)):
            yield range(quoted.end, host.end)


def _without(run: Tokens, cuts: Iterator[Tokens]) -> Iterator[Tokens]:
    start = run.start
    for cut in sorted(cuts, key=lambda cut: cut.start):
        yield range(start, min(cut.start, run.stop))
        start = max(start, cut.stop)
    yield range(start, run.stop)
