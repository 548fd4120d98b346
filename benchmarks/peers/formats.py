"""Peers that read and write files."""

from timing import clock

from peers.files import files, peer


@peer("pandas")
def pandas_read(path, output):
    import openpyxl  # noqa: F401 (pandas would import these two on the clock)
    import pandas as pd
    import pyarrow.dataset  # noqa: F401

    read, options = {
        ".jsonl": (pd.read_json, {"lines": True}),
        ".parquet": (pd.read_parquet, {}),
        ".csv": (pd.read_csv, {}),
        ".xlsx": (pd.read_excel, {}),
        ".rels": (pd.read_table, {"quoting": 3}),
    }[path.suffix]
    with clock():
        read(path, **options)


@peer("pandas")
def pandas_filter(path, output):
    import pandas as pd

    with clock():
        frame = pd.read_json(path, lines=True)
        left, right = (frame[side].str.count(r"\S*\w\S*").between(2, 100) for side in ("left", "right"))
        frame[left & right].to_json(output, orient="records", lines=True)


@peer("conllu")
def conllu_parse(folder, output):
    import conllu

    with clock():
        for text in files(folder):
            conllu.parse(text)


@peer("conllu")
def conllu_parse_file(path, output):
    import conllu

    with clock():
        conllu.parse(path.read_text("utf-8"))


@peer("NLTK Tree")
def nltk_trees(folder, output):
    from nltk import Tree

    with clock():
        for text in files(folder):
            for tree in Tree.fromstring(f"(FILE {text})"):
                tree.pos()


@peer("Beautiful Soup")
def beautiful_soup(folder, output):
    """With lxml, its fastest parser."""
    from bs4 import BeautifulSoup

    with clock():
        for text in files(folder):
            BeautifulSoup(text, "lxml").get_text("\n")


@peer("markdown-it-py")
def markdown_it(folder, output):
    """It keeps no offsets."""
    from markdown_it import MarkdownIt

    with clock():
        parser = MarkdownIt("commonmark").enable("table")
        for text in files(folder):
            "".join(part.content for token in parser.parse(text) for part in token.children or ())


@peer("python-docx")
def python_docx(folder, output):
    """It leaves out tables, notes, text boxes and tracked insertions."""
    import docx

    with clock():
        for path in folder.iterdir():
            "\n\n".join(paragraph.text for paragraph in docx.Document(path).paragraphs)


@peer("pypdfium2")
def pdfium_text(folder, output):
    """It gives each page's lines, and rebuilds no paragraphs."""
    import pypdfium2

    with clock():
        for path in folder.iterdir():
            "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


@peer("pdfminer.six")
def pdfminer_text(folder, output):
    """It rebuilds paragraphs from the layout, within a page."""
    from pdfminer.high_level import extract_text

    with clock():
        for path in folder.iterdir():
            extract_text(path)


def relations_frame(path):
    """Its cells are made off the clock, where ours are made on it."""
    import discoframe as df

    return df.analyze_table(path, jobs=1)


@peer("pandas")
def pandas_csv(path, output):
    frame = relations_frame(path)
    with clock():
        frame.to_csv(output, index=False)


@peer("pandas")
def pandas_xlsx(path, output):
    frame = relations_frame(path)
    frame[:1].to_excel(f"{output}.xlsx", engine="openpyxl")
    with clock():
        frame.to_excel(f"{output}.xlsx", index=False, engine="openpyxl")


@peer("pandas")
def pandas_parquet(path, output):
    frame = relations_frame(path)
    frame[:1].to_parquet(output)
    with clock():
        frame.to_parquet(output, compression="zstd")
