"""The prose of a web page."""

import re
from collections.abc import Iterator
from typing import ClassVar

from attrs import frozen
from selectolax.lexbor import LexborHTMLParser, LexborNode

import discoframe as df

_NO_PROSE = (
    "script, style, template, noscript, iframe, object, canvas, audio, video, svg, annotation, rt, rp, nav, button, "
    "select, textarea, del, s, strike, dialog:not([open]), [role=navigation], [hidden]:not([hidden=until-found]), "
    "[aria-hidden=true], [style*='display:none' i], [style*='display: none' i], pre:has(> code), sup:has(a)"
)
_BLOCKS = frozenset(
    "address article aside blockquote caption center dd details dialog div dl dt fieldset figcaption figure footer "  # noqa: SIM905
    "form h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre section summary table td th tr ul".split()
)
_OTHER_CHARSET = re.compile(r"""<meta[^<>]+charset=["']?(?!utf)\w""", re.IGNORECASE)
_SPACE = re.compile(r"[ \t\r\n\f]+")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@frozen(kw_only=True)
class HtmlReader(df.Reader):
    """A page is one document, with a paragraph for each block, list item and table cell.

    Scripts, comments, navigation, code blocks, footnote marks and hidden or deleted text are left out.
    """

    self_contained: ClassVar = True

    def read(self, source: df.Source) -> Iterator[df.Document | df.Drop]:
        declared = _OTHER_CHARSET.search(source.opening()[:1024])
        # A page with pictures inside it has very long lines.
        page = LexborHTMLParser(source.data() if declared else source.text(df.limits.TEXT_BYTES), encoding=True)
        if page.css_first("body.discoframe.page"):
            yield df.Drop("is a page that analyze wrote")
        else:
            yield df.Document(source.id, prose(page))


def prose(page: LexborHTMLParser) -> str:
    """Paragraphs with a blank line between them. The items of a list follow line by line, each after a dash."""
    parts: list[str] = []
    pieces: list[str] = []
    bullet, in_list = "", False
    for piece in _pieces(page):
        if isinstance(piece, str):
            pieces.append(piece)
            continue
        if paragraph := "\n".join([" ".join(line.split()) for line in "".join(pieces).split("\n")]).strip():
            parts += ["\n" if bullet and in_list else "\n\n", bullet, paragraph]
            bullet, in_list = "", bool(bullet)
        pieces = []
        if piece[0] == "li":
            bullet = "- " * piece[1]
    return "".join(parts[1:])


def _pieces(page: LexborHTMLParser) -> Iterator[str | tuple[str, bool]]:
    """The text in order, and at each edge of a block, its tag and whether it opens."""
    unwanted = {node.mem_id for node in page.css(_NO_PROSE)}
    # A page may be nested too deeply for recursion.
    waiting: list[LexborNode | str] = ["body", page.body] if page.body else []
    preformatted = 0
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            preformatted -= node == "pre"
            yield node, False
        elif node.is_text_node:
            text = node.text_content or ""
            text = text.translate(_RAISED) if node.parent and node.parent.tag == "sup" else text
            yield text if preformatted else _SPACE.sub(" ", text)
        elif (tag := node.tag) == "br":
            yield "\n"
        elif node.is_element_node and (node.mem_id not in unwanted or tag == "body"):
            if tag in _BLOCKS:
                preformatted += tag == "pre"
                waiting.append(tag)
                yield tag, True
            waiting += reversed(list(node.iter(include_text=True)))
