"""Constituency trees: the bracketed text of the `tree` layer, and the nodes that it stands for. Nothing recurses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from attrs import define, field

import discoframe as df

MAX_DEPTH = 1000

_LEAF = re.compile(r"\(([^ ()]++) ([^ ()]++)\)")
_BARE = re.compile(r"\([^ ()]*+\)")
_EMPTY = re.compile(r" ?\((?:-NONE- )?[^ ()]*+\)")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", r"\/": "/", r"\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
_FUNCTION = re.compile(r"(?<=[A-Za-z$])[-=].+")


@define(eq=False, repr=False)
class Node:
    """A constituent over the tokens from `start` up to `end`. A leaf has a tag as its label, and a `word`."""

    label: str
    """Without function tags and indices: `NP` for `NP-SBJ-1`."""
    start: int
    end: int
    parent: "Node | None"
    word: str = ""
    children: list["Node"] = field(factory=list)

    def ancestors(self) -> Iterator["Node"]:
        """The nodes above this one, nearest first."""
        node = self.parent
        while node:
            yield node
            node = node.parent


class Tree(NamedTuple):
    text: str
    """On one line, with a single space before each bracket but the first, and each word."""
    tagged: list[tuple[str, str]]
    """Each leaf's tag, and its word as written."""

    def leaves(self) -> list[Node]:
        """Build the nodes. All the others are above these."""
        leaves: list[Node] = []
        node: Node | None = None
        for piece in self.text[1:].split(" ("):
            label, _, rest = piece.partition(" ")
            parent, word = node, rest.rstrip(")")
            node = Node(label if word or label.isalpha() else _FUNCTION.sub("", label), len(leaves), 0, parent, word)
            if parent:
                parent.children.append(node)
            if word:
                leaves.append(node)
            for _ in range(len(rest) - len(word)):
                assert node
                node.end, node = len(leaves), node.parent
        return leaves


class TreeError(df.DiscoFrameError):
    """Text that is not a tree. `offset` is where that shows."""

    offset = 0


def read_trees(text: str) -> Iterator[Tree]:
    """Each tree in bracketed text, less its empty elements (`-NONE-`) and the constituents that hold nothing else."""
    characters = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
    brackets = np.flatnonzero((characters == ord("(")) | (characters == ord(")")))
    depths = np.cumsum(np.where(characters[brackets] == ord("("), 1, -1))
    first = end = 0
    for last in [*np.flatnonzero(depths <= 0).tolist(), len(brackets)]:
        start = int(brackets[first]) if first < len(brackets) else len(text)
        if stray := text[end : start + text.startswith(")", start)].lstrip():
            problem = f'"{stray.split()[0][:40]}" stands outside any tree. Check that the brackets match.'
            raise _error(text.index(stray, end), problem)
        if first == len(brackets):
            return
        if depths[first : last + 1].max() > MAX_DEPTH:
            raise _error(start, f"a tree is nested over {MAX_DEPTH:,} deep. Look for brackets left open.")
        if last == len(brackets):
            raise _error(start, "a tree is never closed. Check that the brackets match.")
        first, end = last + 1, int(brackets[last]) + 1
        if (line := _one_line(text[start:end])).strip("( )"):
            tagged = _LEAF.findall(line)
            if line.count(" ") != line.count("(") - 1 + len(tagged) or _BARE.search(line):
                raise _error(start, "a word of this tree has no tag of its own. Write each as (TAG word).")
            yield Tree(line, tagged)


def _one_line(tree: str) -> str:
    line = " ".join(tree.replace("(", " (").replace(")", ") ").split()).replace(" )", ")")
    line = re.sub(r"\( (?!\()", "(", line) if "( " in line else line
    removed = line.count("(-NONE- ")
    while removed:
        line, removed = _EMPTY.subn("", line)
    if line.startswith("( ") and line.strip("( )"):
        return "(ROOT" + line[1:]
    return f"(ROOT {line})" if _LEAF.fullmatch(line) else line


def _error(offset: int, message: str) -> TreeError:
    error = TreeError(message)
    error.offset = offset
    return error


def escaped(word: str) -> str:
    """A word or label as bracketed text can hold it."""
    return "_".join(word.replace("(", "-LRB-").replace(")", "-RRB-").split()) or "_"


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0]], text)
