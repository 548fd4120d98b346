import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df

HEADER = ["left", "right", "label"]
ROWS = [["The café shut, sadly", 'we said "no"; Zoë left', "cause"], ["It was late", "we walked", "contrast"]]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def edited(book, old, new):
    """The workbook with a change to the XML of its sheets."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as before, zipfile.ZipFile(file, "w") as after:
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new) if "worksheets/" in name else before.read(name))
    return file.getvalue()


def rows_of(path, **options):
    return [[r.left, r.right, r.label] for r in df.read_pairs(path, **options).records()]


SAVED = {
    "clean.csv": delimited([HEADER, *ROWS]),
    "semicolons.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "title.csv": delimited([["Pairs, batch 2"], [], HEADER, *ROWS]),
    "empty-rows.csv": delimited([HEADER, ["", "", ""], ROWS[0], [], ROWS[1]]),
    "other-names.csv": delimited([["Sentence 1 ", "SENTENCE_2", "Relation"], *ROWS]),
    "index-column.csv": delimited([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "trailing-commas.csv": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "repeated-header.csv": delimited([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "old-mac.csv": delimited([HEADER, *ROWS], lineterminator="\r"),
    "doubled-returns.csv": delimited([HEADER, *ROWS], lineterminator="\r\r\n"),
    "windows.csv": delimited([HEADER, *ROWS]).encode("cp1252"),
    "unicode-text.tsv": delimited([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "script.tsv": "\n".join(map("\t".join, [HEADER, *ROWS])),
    "book.xlsx": workbook(Notes=[["Labelled in May"]], Pairs=[["Batch 2"], [], HEADER, ROWS[0], [], ROWS[1]]),
    "wrong-size.xlsx": edited(workbook(Pairs=[HEADER, *ROWS]), b'ref="A1:C3"', b'ref="A1:A1"'),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_pairs_however_it_was_saved(write, name):
    assert rows_of(write(name, SAVED[name])) == ROWS


@pytest.mark.parametrize(
    "rows",
    [
        [['"Go," she said', "we went", "a"]],
        [['"We left', 'it froze"', "a"]],
        [['"We left', "it froze", "a"], ["It was late", 'we walked"', "b"]],
    ],
)
def test_quotes_in_a_scripts_tsv_are_text(write, rows):
    assert rows_of(write("a.tsv", "\n".join(map("\t".join, [HEADER, *rows])))) == rows


def test_a_tsv_whose_quotes_could_be_read_two_ways_asks(write):
    path = write("a.tsv", 'left\tright\tlabel\n"We left\tit froze\nIt was late\twe walked"\tb\n')
    with pytest.raises(df.DiscoFrameError, match=r"line 2: a quote opens here.*quotes=text"):
        df.read_pairs(path)
    assert rows_of(path, reader="table:quotes=text") == [
        ['"We left', "it froze", None],
        ["It was late", 'we walked"', "b"],
    ]


def test_columns_may_be_named_and_the_rest_are_carried_along(write):
    path = write("a.csv", "first,second,gold,label,context\nWe left,it froze,Cause,x,At the rink\n")
    [pair] = df.read_pairs(path, reader="table:left=first,right=second,label=gold")
    assert (pair.left.text, pair.label, pair.meta) == ("We left", "cause", {"context": "At the rink"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\nx,y,z\n", r'a\.csv: no column .* are: a, b, c\..* no row names the columns "left" and "right"'),
        ('left,right,label\n"x\ny",y,z\nWe left, sadly,it froze,cause\n', "line 4: the row has 4 cells"),
        ("left,right,label,note\nx,y,z,\nWe left, sadly,it froze,cause,\n", "line 3: the row has 5 cells"),
        ('left,right,label\nx,y,z\n"We left,it froze,cause\nx,y,z\n', "line 3: .*must end with one"),
        ("left,right,sense,relation\nx,y,z,w\n", "line 1: .*could both be the label"),
    ],
)
def test_a_table_that_could_be_misread_is_refused_by_line(write, text, message):
    with pytest.raises(df.DiscoFrameError, match=message):
        df.read_pairs(write("a.csv", text))


def test_one_of_several_sheets_must_be_chosen(write):
    path = write("a.xlsx", workbook(train=[HEADER, ROWS[0]], dev=[HEADER, ROWS[1]]))
    with pytest.raises(df.DiscoFrameError, match="the sheets train, dev all hold pairs"):
        df.read_pairs(path)
    with pytest.raises(df.DiscoFrameError, match=r'no sheet "devv"\. Did you mean "dev"'):
        df.read_pairs(path, reader="table:sheet=devv")
    assert rows_of(path, reader="table:sheet=dev") == ROWS[1:]


def test_a_workbooks_numbers_are_text_and_its_errors_are_counted(write):
    pairs = df.read_pairs(write("a.xlsx", workbook(S=[HEADER, ["In_x000D_\nMay", 1999, 1.0], ["#NAME?", "b", 0]])))
    assert [(pair.left.text, pair.right.text, pair.label) for pair in pairs] == [("In\nMay", "1999", "1")]
    assert pairs.funnel[-1].dropped == {"a cell holds a spreadsheet's error, such as #NAME?": 1}


def test_a_damaged_workbook_is_the_files_fault(write):
    with pytest.raises(df.DiscoFrameError, match=r"a\.xlsx: cannot be read as an Excel workbook"):
        df.read_pairs(write("a.xlsx", SAVED["book.xlsx"][:900]))


cell = st.text("ab é\"',;|\t\n", max_size=8).map(lambda text: f"x{text}x") | st.sampled_from(['"x"', '"x', 'x"'])


@given(rows=st.lists(st.tuples(cell, cell), max_size=4), delimiter=st.sampled_from(",;|"))
def test_any_spreadsheets_cells_are_read_back_exactly(tmp_path_factory, rows, delimiter):
    path, rows = tmp_path_factory.getbasetemp() / "any.csv", [[*row, "a"] for row in rows]
    path.write_bytes(delimited([HEADER, *rows], delimiter=delimiter).encode())
    assert rows_of(path) == rows


def test_a_numbered_document_has_one_id_however_a_program_spelt_the_number(write):
    ids = ["120", "120.0", "1.2E+02", "１２０", "007", "1.10", "1.25E+01", "12e3"]
    pairs = df.read_pairs(write("a.csv", "doc,left,right\n" + "".join(f"{id},a,b\n" for id in ids)))
    assert pairs.column("doc") == ["120"] * 4 + ids[4:]
