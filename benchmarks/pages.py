"""Paragraphs as the files that people keep them in. Short ones are headings, and some words stand out."""

import html
import textwrap
from itertools import groupby

LONGEST_HEADING = 60
LINES_ON_A_PAGE = 50


def runs(paragraph):
    """Its text in pieces, each with whether it stands out, as every thirtieth word does."""
    words = enumerate(paragraph.split(" "), 1)
    return [(" ".join(word for _, word in run), bold) for bold, run in groupby(words, lambda each: not each[0] % 30)]


def write_html(paragraphs, path):
    def element(paragraph):
        pieces = [
            f"<a href='#'>{html.escape(text)}</a>" if bold else html.escape(text) for text, bold in runs(paragraph)
        ]
        return "<{0} class='text'>{1}</{0}>".format("p" if len(paragraph) > LONGEST_HEADING else "h2", " ".join(pieces))

    menu = "".join(f"<li><a href='/{number}'>Part {number}</a></li>" for number in range(20))
    body = "\n".join(map(element, paragraphs))
    path.write_text(f"<!doctype html><meta charset='utf-8'><nav><ul>{menu}</ul></nav><main>{body}</main>", "utf-8")


def write_markdown(paragraphs, path):
    blocks = (
        "## " * (len(each) <= LONGEST_HEADING) + " ".join(f"**{text}**" if bold else text for text, bold in runs(each))
        for each in paragraphs
    )
    path.write_text("\n\n".join(blocks), "utf-8")


def write_docx(paragraphs, path):
    import docx

    document = docx.Document()
    for paragraph in paragraphs:
        made = document.add_paragraph(style=None if len(paragraph) > LONGEST_HEADING else "Heading 2")
        for text, bold in runs(paragraph):
            made.add_run(f"{text} ").bold = bold or None
    document.save(path)


def write_pdf(paragraphs, path):
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    plain = (each.encode("ascii", "ignore").decode() for each in paragraphs)
    lines = [line for each in plain for line in (*textwrap.wrap(each, 95), "")]
    with (
        rc_context({"pdf.use14corefonts": True, "text.parse_math": False, "font.weight": "medium"}),
        PdfPages(path) as file,
    ):
        for number, first in enumerate(range(0, len(lines), LINES_ON_A_PAGE), 1):
            page = Figure((8.3, 11.7))
            page.text(0.1, 0.88, "\n".join(lines[first : first + LINES_ON_A_PAGE]), size=10, va="top")
            page.text(0.5, 0.04, str(number), size=10)
            file.savefig(page)
