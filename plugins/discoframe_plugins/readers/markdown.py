"""The prose of a Markdown file, with every word at the offset that it has in the file."""

import re
from collections.abc import Container, Iterator
from functools import cache
from html import unescape
from typing import ClassVar

from attrs import frozen
from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.common.utils import normalizeReference
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

import discoframe as df
from discoframe_plugins.annotators.basic.markup import FILLER

_BREAK = "\u2029"
"""Unicode's paragraph separator, which ends a table's cell without adding a line."""

_PROSE = ("paragraph_open", "heading_open", "tr_open", "html_block")
_BLOCK_TAGS = frozenset(block_names)
_LINE = re.compile(r"[^\r\n]*+(?:\r\r?\n|[\r\n])|[^\r\n]++")
_VISIBLE = re.compile(r"[^\r\n]")
_TOML = re.compile(r"\+\+\+[ \t\r]*\n.*?\n\+\+\+", re.DOTALL)
_BAR = re.compile(r"(?<!\\)\|")
_NOTE_LABEL = re.compile(r"^ *\[\^[^\]\s]+\]:", re.MULTILINE)
_INLINE = re.compile(
    r"""
      (?P<code> (?<![`\\]) (?P<ticks>`++) [^`]++ (?P=ticks) )
    | (?P<hidden> <!--.*?(?:-->|\Z) | (?i: <(?P<raw>script|style|pre|svg)[\s>] .*? (?:</(?P=raw)>|\Z) ) )
    | (?<!\\) </?(?P<tag>[A-Za-z][A-Za-z0-9-]*+) (?:\s[^<>]*+|/)? >
    | (?<!\\) (?P<picture>!)? \[(?P<words>[^\[\]]++)\] (?:\[(?P<label>[^\[\]]*+)\])? (?!\()
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~]|$)|&\#?\w{1,30};")
_WORD = re.compile(rf"[^\s{FILLER}]+")


@frozen(kw_only=True)
class MarkdownReader(df.Reader):
    """A file is one document, whose offsets are those of the file.

    Front matter, code blocks, comments, HTML and link definitions are blanked, and each table cell is a paragraph.
    Emphasis and inline links stay in the text, and out of spans.
    """

    self_contained: ClassVar = True

    def read(self, source: df.Source) -> Iterator[df.Document]:
        text = source.text()
        front = _TOML.match(text)
        lines = _LINE.findall(_blank(front[0]) + text[front.end() :] if front else text)
        found: dict[str, dict[str, object]] = {}
        tokens = _parser().parse("".join([line.rstrip("\r\n") + "\n" for line in lines]), found)
        parts, done = [], 0
        for token in tokens:
            if token.map and token.map[0] >= done and token.type in _PROSE:
                block = "".join(lines[slice(*token.map)])
                parts += [
                    _blank("".join(lines[done : token.map[0]])),
                    _cleaned(block, token.type, found.get("references", {})),
                ]
                done = token.map[1]
        yield df.Document(source.id, "".join([*parts, _blank("".join(lines[done:]))]))


@cache
def _parser() -> MarkdownIt:
    """Only blocks are parsed, since the library gives no offsets inside them."""
    parser = MarkdownIt("commonmark").enable("table").use(front_matter_plugin)
    return parser.use(footnote_plugin, inline=False, move_to_end=False).disable(["inline", "text_join"], True)


def _cleaned(block: str, kind: str, references: Container[str]) -> str:
    def plain(match: re.Match[str]) -> str:
        whole, words = match[0], match["words"]
        if match["code"] or (words and normalizeReference(match["label"] or words) not in references):
            return whole
        if words and not match["picture"]:
            return (FILLER + words).ljust(len(whole), FILLER)
        if (match["tag"] or "").lower() in _BLOCK_TAGS:
            return _BREAK + _blank(whole[1:])
        return _blank(whole, " " if (match["tag"] or "").lower() == "br" else FILLER)

    block = _INLINE.sub(plain, _NOTE_LABEL.sub(lambda label: _BREAK.ljust(len(label[0])), block))
    if kind == "tr_open":
        block = _BAR.sub(_BREAK, block)
        # A row need not end in a bar, and must not run on into the next.
        block = block if block.rstrip(" \t\r\n").endswith(_BREAK) else re.sub(r"\n\Z", _BREAK, block)
    return _WORD.sub(_unescaped, block) if "\\" in block or "&" in block else block


def _unescaped(word: re.Match[str]) -> str:
    """What the word loses is made up for at its end."""
    if "`" in word[0] or "](" in word[0]:
        return word[0]
    plain = _ESCAPE.sub(lambda each: unescape(each[0]) if each[1] is None else each[1], word[0])
    return plain.ljust(len(word[0]), FILLER)


def _blank(text: str, filler: str = " ") -> str:
    return _VISIBLE.sub(filler, text)
