"""Constituency trees: reading and writing the bracketed text of the `tree` layer. Nothing here recurses."""

import re
from collections.abc import Iterator

from attrs import define, field

import discoframe as df

MAX_DEPTH = 1000

_PIECE = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\))|[^\s()]+")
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


@define(eq=False)
class Tree:
    root: Node
    leaves: list[Node]
    text: str
    """The tree on one line, with its function tags and without empty elements."""


class TreeError(df.DiscoFrameError):
    """Text that is not a tree. `offset` is where that shows."""

    offset = 0


def read_trees(text: str) -> Iterator[Tree]:
    """Each tree in bracketed text, less its empty elements (`-NONE-`) and the constituents that hold nothing else."""
    node: Node | None = None
    leaves: list[Node] = []
    written: list[str] = []
    depth = opened = 0
    for piece in _PIECE.finditer(text):
        tag, word, label, closes = piece.groups()
        if label is not None:
            if (depth := depth + 1) > MAX_DEPTH:
                raise _error(opened, f"a tree is nested over {MAX_DEPTH:,} deep. Look for brackets left open.")
            opened = opened if node else piece.start()
            label = label or ("X" if node else "ROOT")
            node = Node(_FUNCTION.sub("", label) if not label.isalpha() else label, len(leaves), 0, node)
            written.append(f" ({label}")
        elif node is None:
            raise _error(piece.start(), f'"{piece[0][:40]}" stands outside any tree. Check that the brackets match.')
        elif closes:
            done, node, depth = node, node.parent, depth - 1
            done.end = len(leaves)
            if not done.children:
                written.pop()
                continue
            written.append(")")
            if node:
                node.children.append(done)
            else:
                yield Tree(done, leaves, "".join(written)[1:])
                leaves, written = [], []
        elif not tag:
            raise _error(piece.start(), f'"{piece[0][:40]}" has no tag. In a tree each word is written as (TAG word).')
        elif tag != "-NONE-":
            leaves.append(Node(tag, len(leaves), len(leaves) + 1, node, word))
            node.children.append(leaves[-1])
            written.append(f" ({tag} {word})")
    if node:
        raise _error(opened, "a tree is never closed. Check that the brackets match.")


def _error(offset: int, message: str) -> TreeError:
    error = TreeError(message)
    error.offset = offset
    return error


def escaped(word: str) -> str:
    """A word or label as bracketed text can hold it."""
    return "_".join(word.replace("(", "-LRB-").replace(")", "-RRB-").split()) or "_"


def unescaped(word: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0]], word)
