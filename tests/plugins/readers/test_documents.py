"""HTML, Markdown, Word and PDF."""

import io
from html import escape
from pathlib import Path

import docx
import pandas as pd
import pytest
from docx.oxml import parse_xml
from PIL import Image

import discoframe as df

CASES = Path(__file__).parents[2] / "cases"
PARAGRAPHS = [
    "The north ferry",
    "The morning ferry to the islands was cancelled on Tuesday because the harbour office had forecast a gale. The "
    "crew stayed on board. Passengers waited in the café for R&D’s long-promised shuttle until the afternoon.",
    "If the wind drops, the evening boat will sail. The longest delay of the winter was caused by a broken ramp.",
]


def causes(source):
    table = df.analyze_table(source, labels=["cause", "condition"], types=["explicit", "phrasal"], jobs=1)
    return list(table[["left", "cue", "right"]].itertuples(index=False, name=None))


def text_of(path):
    [document] = df.read_documents(path)
    return document.text


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture(scope="module")
def printed(browser):
    page = browser.new_page()

    def printed(html, **options):
        page.set_content(f"<html lang=en>{html}")
        return page.pdf(format="A5", margin=dict.fromkeys(["top", "bottom", "left", "right"], "2cm"), **options)

    return printed


def test_one_text_gives_the_same_relations_from_every_form(write, printed):
    text, word = "\n\n".join(PARAGRAPHS), docx.Document()
    html = f"<h1>{PARAGRAPHS[0]}</h1>" + "".join(f"<p>{escape(each)}" for each in PARAGRAPHS[1:])
    html = html.replace("harbour", "<b>harbour</b>")
    word.add_heading(PARAGRAPHS[0])
    list(map(word.add_paragraph, PARAGRAPHS[1:]))
    frame = pd.DataFrame({"body": [text]})
    frame.to_excel(book := io.BytesIO(), index=False)
    files = {
        "a.html": html,
        "a.md": "# " + text.replace("harbour", "**harbour**").replace("ramp", "[ramp][1]") + "\n\n[1]: /ramp\n",
        "a.docx": saved(word),
        "a.pdf": printed(html),
        "b.pdf": printed(f"<body style='columns: 2; text-align: justify; font-size: 9pt'>{html}"),
        "a.csv": frame.to_csv(index=False),
        "a.tsv": frame.to_csv(sep="\t", index=False),
        "a.xlsx": book.getvalue(),
        "a.parquet": frame.to_parquet(),
    }
    wanted = df.analyze_table(write("a.txt", text)).drop(columns="doc")
    assert {"because", "if"} <= set(wanted["cue"])
    sources = {name: write(name, content) for name, content in files.items()}
    for name, source in (sources | {"frame": frame, "Series": frame["body"], "list": [text]}).items():
        assert df.analyze_table(source, jobs=1)[list(wanted)].equals(wanted), name


def test_a_page_gives_its_prose_alone(write):
    assert text_of(CASES / "incident.html").split("\n\n") == [
        "Outage",
        "The certificate was not renewed because the renewal job had failed.",
        "If R&D’s proxy restarts, traffic will shift.",
    ]
    html = (
        "<title>No</title><nav>No</nav><p hidden>No<p>One\n two<sup><a href=#n>1</a></sup><!-- No --> <del>no</del>"
        "<br>10<sup>3</sup><ul><li><p>a<li>b</ul><table><td>c<td>d</table><pre><code>no</code></pre><pre>e\nf</pre>"
    )
    assert text_of(write("a.html", html)) == "One two\n10³\n\n- a\n- b\n\nc\n\nd\n\ne\nf"
    assert text_of(write("deep.html", "<span>" * 5000 + "Here")) == "Here"


@pytest.mark.parametrize(
    ("start", "text", "encoding"),
    [("", "café", "cp1252"), ("", "café", "utf-16"), ("<meta charset=windows-1251>", "кафе", "cp1251")],
)
def test_a_page_is_read_in_its_encoding(write, start, text, encoding):
    assert text_of(write("a.html", f"{start}<p>{text}".encode(encoding))) == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_gives_clean_spans_at_the_offsets_of_its_file(write, line_end):
    text = (CASES / "incident.md").read_text("utf-8").replace("\n", line_end)
    [analysis] = df.Analyzer().analyze_all(path := write("a.md", text), jobs=1)
    for relation in analysis:
        assert relation.right == " ".join(text[start:end] for start, end in relation.ranges.right)
    found = causes(path)
    assert ("The certificate was not renewed", "because", "the renewal job had failed") in found
    assert ("The proxy rejected connections", "because", "the certificate had expired") in found
    assert not any(words in analysis.document.text for words in ("title:", "Delete this"))


def test_markdowns_code_scripts_and_definitions_are_no_prose(write):
    text = (
        "+++\ntitle = 'no'\n+++\nThe R&amp;D job stopped because [max\\_conns][a] was low.\n\n"
        "    no\n\n~~~\nno\n~~~\n\n<div>\n<script>no</script>\n</div>\n\n[a]: /no\n"
    )
    read = text_of(path := write("a.md", text))
    assert "no" not in read and len(read) == len(text)
    assert causes(path) == [("The R&D job stopped", "because", "max_conns was low")]


def test_word_is_read_with_its_tables_and_its_changes_accepted(write):
    word = docx.Document()
    word.sections[0].header.paragraphs[0].text = "No"
    paragraph = word.add_paragraph("It ")
    word.add_comment(paragraph.runs, "No")
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph._p.append(parse_xml(f"<w:del {space}><w:r><w:delText>rained</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {space}><w:r><w:t>froze &lt;b&gt;.</w:t></w:r></w:ins>"))
    word.add_paragraph("one", "List Bullet")
    word.add_paragraph("two", "List Bullet")
    for cell, text in zip(word.add_table(1, 2).rows[0].cells, "ab", strict=True):
        cell.text = text
    assert text_of(write("a.docx", saved(word))) == "It froze <b>.\n\n- one\n- two\n\na\n\nb"


def test_word_is_read_past_a_picture_and_without_its_table_of_contents(write):
    word = docx.Document()
    word.add_paragraph("Causes 1", word.styles.add_style("toc 1", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH))
    word.add_heading("Causes")
    Image.new("L", (6, 8)).save(picture := io.BytesIO(), "PNG")
    word.add_picture(picture)
    word.add_paragraph("It froze.")
    assert text_of(write("a.docx", saved(word))) == "Causes\n\nIt froze."


def test_a_pdf_keeps_its_pages_and_loses_its_running_heads(cli, write, printed):
    filler = "The boats of the northern harbour were painted in the spring by the people of the town. " * 3
    html = (
        f"<p style='break-after: page; text-align-last: justify'>{filler}We left the hall because the"
        "<p>pipes froze. The pas-<br>sengers stayed.<table cellpadding=6><td>09:12"
        "<td>The lift stopped because the power failed.<td>Ann</table>"
    )
    margins = {
        "header_template": "<p style='font-size: 8pt'>Harbour report</p>",
        "footer_template": "<p style='font-size: 8pt'>Page <span class=pageNumber></span></p>",
    }
    path = write("a.pdf", printed(html, display_header_footer=True, **margins))
    assert text_of(path).split("\n\n") == [
        f"{filler}We left the hall because the pipes froze. The passengers stayed.",
        "09:12",
        "The lift stopped because the power failed.",
        "Ann",
    ]
    for command in (["analyze", "--format", "jsonl"], ["mine", "-j", 1]):
        assert [each["page"] for each in cli(*command, path).records if each.get("cue") == "because"] == [1, 2]
    assert cli("analyze", path).out.startswith("page")


def scan():
    Image.new("L", (60, 80), 255).save(file := io.BytesIO(), "PDF")
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", scan(), "probably scanned.*ocrmypdf"),
        ("a.pdf", b"%PDF-1.4 cut short", "damaged"),
        ("a.docx", b"PK\x03\x04 cut short", "cannot be read as a Word document"),
    ],
    ids=["scan", "damaged-pdf", "damaged-word"],
)
def test_a_file_with_no_text_to_read_is_refused(write, name, content, message):
    with pytest.raises(df.DiscoFrameError, match=f"{name}: .*{message}"):
        text_of(write(name, content))


def test_in_a_folder_they_are_analysed_but_mined_only_if_nothing_else_is_there(cli, write, tmp_path):
    for name in ("a.html", "a.md"):
        write(f"in/{name}", "We left because it froze.")
    write("in/scan.pdf", scan())
    assert [each.id for each in df.read_documents(tmp_path / "in")] == ["a.html", "a.md"]
    write("in/b.txt", "We left because it froze.")
    assert [each.id for each in df.read_documents(tmp_path / "in")] == ["b"]
    ran = cli("analyze", "in", "--format", "jsonl")
    assert [record["doc"] for record in ran.records] == ["a.html", "a.md", "b"]
    assert "probably scanned" in ran.err
