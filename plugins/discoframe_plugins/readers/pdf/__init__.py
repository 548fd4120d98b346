"""The prose of a PDF, with its pages."""

import threading
from collections.abc import Iterator
from contextlib import closing
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.pdf.paragraphs import joined, without_furniture

_ONE_AT_A_TIME = threading.Lock()
"""PDFium may not be called from two threads, even for different files."""
_OCR = "Recognise its text first, as with ocrmypdf."


@frozen(kw_only=True)
class PdfReader(df.Reader):
    """A file is one document, whose lines are joined into paragraphs, also across columns and pages.

    Running heads and page numbers are left out. Each relation and mined pair gets its `page`, counted from 1.
    """

    self_contained: ClassVar = True

    def read(self, source: df.Source) -> Iterator[df.Document | df.Drop]:
        import pypdfium2

        from discoframe_plugins.readers.pdf.lines import is_scan, lines_of

        pages, scans, size = [], 0, 0
        try:
            with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(source.data())) as file:
                for page in file:
                    pages.append(lines := lines_of(page))
                    scans += is_scan(page, lines)
                    page.close()
                    if (size := size + sum(len(line.text) for line in lines)) > df.limits.TEXT_BYTES:
                        raise df.DiscoFrameError("holds more text than can be read whole. Split it.")
        except pypdfium2.PdfiumError as error:
            locked = "password" in str(error).lower()
            cause = "it needs a password. Save a copy without one" if locked else "it is damaged, or is no PDF"
            raise df.DiscoFrameError(f"cannot be read as a PDF: {cause}.") from None
        if not size or scans == len(pages):
            raise df.DiscoFrameError(f"the PDF holds no text to read, so it was probably scanned. {_OCR}")
        text, starts = joined(without_furniture(pages))
        yield df.Document(source.id, text, pages=starts)
        if scans:
            yield df.Drop(f"{source.id} is scanned, with no text, on {scans} of its {len(pages)} pages. {_OCR}")
