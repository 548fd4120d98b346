"""The prose of a Word document."""

from collections.abc import Iterator
from io import BytesIO
from typing import ClassVar
from xml.etree import ElementTree
from zipfile import ZipFile

from attrs import frozen
from selectolax.lexbor import LexborHTMLParser

import discoframe as df
from discoframe_plugins.readers.html import prose
from discoframe_plugins.readers.office import refusing_damage, unpacked_size

_TEXT_PARTS = (".xml", ".rels")
_XML_BYTES = 30_000_000
"""The tree takes some forty times as much memory as its XML. A novel has under 10 MB."""
_STYLES = [
    *[f"p[style-name^='{name}'] => !" for name in ("toc ", "Source Code", "HTML Preformatted")],
    *[f"p[style-name^='List {name}'] => ul > li:fresh" for name in ("Bullet", "Number")],
]


@frozen(kw_only=True)
class WordReader(df.Reader):
    """A file is one document: its paragraphs, list items, table cells, text boxes and notes.

    Tracked changes are read as accepted. Comments, headers, footers and the table of contents are left out.
    """

    self_contained: ClassVar = True

    def read(self, source: df.Source) -> Iterator[df.Document]:
        import mammoth

        file = BytesIO(source.data())
        with refusing_damage("a Word document", "Save it as .docx, with no password."):
            if unpacked_size(file, _TEXT_PARTS) > _XML_BYTES:
                raise df.DiscoFrameError(f"its text unpacks to more than {_XML_BYTES // 10**6} MB. Split it.")
            converted = mammoth.convert_to_html(
                _lightened(file),
                style_map="\n".join(_STYLES),
                include_embedded_style_map=False,
                convert_image=lambda _: [],
            )
        page = LexborHTMLParser(converted.value)
        for link_back in page.css("a[href^='#footnote-ref-'], a[href^='#endnote-ref-']"):
            link_back.decompose()
        yield df.Document(source.id, prose(page))


def _lightened(file: BytesIO) -> BytesIO:
    """The document without its pictures and the looks of its styles, on which Mammoth would spend most of its time."""
    with ZipFile(file) as whole, ZipFile(light := BytesIO(), "w") as kept:
        for name in dict.fromkeys(whole.namelist()):
            if name.endswith(_TEXT_PARTS):
                kept.writestr(name, _bare_styles(whole.read(name)) if name == "word/styles.xml" else whole.read(name))
    return light


def _bare_styles(data: bytes) -> bytes:
    """Each style with only its name and, if it is one of numbering, the list that it stands for."""
    styles = ElementTree.fromstring(data)
    styles[:] = styles.findall("{*}style")
    for style in styles:
        if "numbering" not in style.attrib.values():
            style[:] = style.findall("{*}name")
    bare: bytes = ElementTree.tostring(styles)
    return bare
