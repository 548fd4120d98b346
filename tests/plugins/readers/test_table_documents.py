import csv
import datetime
import io

import openpyxl
import pandas as pd
import pytest

import discoframe as df

HEADER = ["review_id", "product", "stars", "body"]
ROWS = [
    ["007", "Acme Kettle Pro 3000", "1", 'The café\'s lid broke, because it was "thin"; so\nwe sent it back.'],
    ["1.0", "Toaster", "5", ""],
    ["R3", "Toaster", "4", "works as well as the old one"],
]
WANTED = [(id, text, {"review_id": id, "product": product, "stars": stars}) for id, product, stars, text in ROWS]


def delimited(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        list(map(book.create_sheet(name).append, rows))
    book.save(file := io.BytesIO())
    return file.getvalue()


def read(source, **options):
    return [(each.id, each.text, each.meta) for each in df.read_documents(source, **options)]


SAVED = {
    "plain.csv": delimited([HEADER, *ROWS]),
    "semicolons.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "tabs.tsv": delimited([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "title.csv": delimited([["Reviews", "", "", ""], ["Exported by", "Ann", "", ""], [], HEADER, *ROWS]),
    "reversed.csv": delimited([row[::-1] for row in (HEADER, *ROWS)]),
    "index.csv": delimited([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "windows.csv": delimited([HEADER, ROWS[0], [], HEADER, *ROWS[1:]]).encode("cp1252"),
    "book.xlsx": workbook(Cover=[["These were sent in May."]], Data=[["Reviews"], [], HEADER, *ROWS]),
    "table.parquet": pd.DataFrame(ROWS, columns=HEADER).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_documents_however_it_was_saved(write, name):
    assert read(write(name, SAVED[name])) == WANTED


def test_a_data_frame_gives_them_too():
    assert read(pd.DataFrame(ROWS, columns=HEADER).replace({"": None})) == WANTED


@pytest.mark.parametrize(
    ("text", "texts"),
    [
        ("text\nWe left, sadly\nIt froze, so we left.\n", ["We left, sadly", "It froze, so we left."]),
        ("review\nIt froze, so we left.\n", ["It froze, so we left."]),
        ('Why?\n"It froze,\nso we left."\nCold\n', ["It froze,\nso we left.", "Cold"]),
        ("Feedback\nname,what went wrong\nAnn,The lid fell off it.\nBo,Nothing\n", ["The lid fell off it.", "Nothing"]),
        ("kind,Why did you leave us?\ncomment,It was far too dear.\n", ["It was far too dear."]),
        (
            "title,body\nNot for us.,We sent it back because the lid broke.\n",
            ["We sent it back because the lid broke."],
        ),
        ("id,comment\n1,bad\n2,#N/A\n", ["bad"]),
        ("id,body,notes\n1,It is far too loud.,\n", ["It is far too loud."]),
        ('day,"Why?\nExplain",age\n1,It is far too loud.,3\n', ["It is far too loud."]),
        ("id,text\n", [""]),
        ("", []),
    ],
)
def test_the_header_and_the_text_are_found(write, text, texts):
    assert [text for _, text, _ in read(write("a.csv", text))] == texts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pros,cons\nIt is very light.,It is far too loud.\n", '"pros" and "cons" could each .*table:text="cons"'),
        ("review,reply\nIt is very loud.,We are so sorry.\n", "could each be the text"),
        ("text,text\nIt is very loud.,We are so sorry.\n", "could each be the text"),
        ("r1,The lid fell off it.\nr2,It is far too loud.\n", "header seems to be missing"),
        ("The lid fell off it.\nIt is far too loud.\n", "header seems to be missing"),
        ("id,body\n1,It is loud.\n2,It broke, so we left.\n3,Fine\n", "line 3: the row has 3 cells"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(write, text, message):
    with pytest.raises(df.DiscoFrameError, match=message):
        read(write("a.csv", text))


def test_columns_may_be_named(write):
    path = write("a.csv", "Ticket,Pros,Cons\nT1,It is very light.,It is too loud.\n")
    wanted = [("T1", "It is too loud.", {"Ticket": "T1", "Pros": "It is very light."})]
    assert read(path, reader="table:text=cons,doc=ticket") == wanted
    assert read(pd.read_csv(path), text="Cons", doc="Ticket") == wanted
    assert read(path, reader="table:text=Pros")[0][0] == "a:1"
    with pytest.raises(df.DiscoFrameError, match=r'no column "Con"\. .*Cons'):
        read(path, reader="table:text=Con")


def test_a_workbooks_cells_are_carried_as_it_shows_them(write):
    book = openpyxl.Workbook()
    book.active.append(["id", "stars", "day", "text"])
    book.active.append([7, 4.5, datetime.date(2024, 5, 1), "Fine"])
    book.active["A2"].number_format = "000"
    book.save(path := write("a.xlsx", ""))
    assert read(path) == [("007", "Fine", {"id": "007", "stars": 4.5, "day": "2024-05-01"})]


def test_one_of_several_sheets_of_text_must_be_chosen(write):
    path = write("a.xlsx", workbook(May=[HEADER, ROWS[0]], June=[HEADER, ROWS[2]]))
    with pytest.raises(df.DiscoFrameError, match="the sheets May, June all hold text"):
        read(path)
    assert read(path, reader="table:sheet=June") == WANTED[2:]


def test_mining_and_annotating_carry_the_other_columns(cli, write):
    write("a.csv", "id,Label,shop,text\n007,bad,Leeds,We left the hall because the pipes froze.\n")
    [pair] = cli("mine", "a.csv", "-j", 1).records
    assert [pair[key] for key in ("doc", "label", "input_Label", "shop")] == ["007", "cause", "bad", "Leeds"]
    [document] = cli("annotate", "a.csv", "-j", 1).records
    assert df.Document.from_dict(document, "").meta == {"Label": "bad", "shop": "Leeds"}
