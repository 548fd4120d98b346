import csv
import io
from collections import Counter

import pytest

import discoframe as df
from discoframe_plugins.readers.pdtb import PdtbReader

RAW = ".START \r\n\r\nBecause the café shut, we left early.\r\nThe bus, Jo says, came late.\r\nIt was blue.\r\n"


def at(*pieces):
    return ";".join(f"{RAW.index(piece)}..{RAW.index(piece) + len(piece)}" for piece in pieces)


def pipe(width, fields):
    return "|".join(fields.get(number, "") for number in range(width)) + "\n"


REASON, BEFORE, RESULT = "Contingency.Cause.Reason", "Temporal.Asynchronous.Precedence", "Contingency.Cause.Result"
SHUT, LEFT, BUS, BLUE = at("the café shut"), at("we left early"), at("The bus", "came late"), at("It was blue")
PDTB3 = (
    pipe(34, {0: "Explicit", 1: at("Because"), 7: "because", 8: REASON, 14: LEFT, 20: SHUT})
    + pipe(34, {0: "Implicit", 7: "then", 8: BEFORE, 10: "so", 11: RESULT, 14: LEFT, 20: BUS})
    + pipe(34, {0: "EntRel", 14: BUS, 20: BLUE})
)
PDTB2_ROWS = [
    {0: "Explicit", 3: at("Because"), 5: "Because", 8: "because", 11: REASON}
    | {22: LEFT, 24: "we left early", 32: SHUT, 34: "the café shut"},
    {0: "Implicit", 9: "then", 10: "so", 11: BEFORE, 13: RESULT}
    | {22: LEFT, 24: "we left early", 32: BUS, 34: "The bus came late"},
    {0: "EntRel", 22: BUS, 24: "The bus came late", 32: BLUE, 34: "It was blue"},
]
PDTB2 = "".join(pipe(48, row | {1: "02", 2: "01"}) for row in PDTB2_ROWS)
POTTS = {
    0: "Relation",
    1: "Section",
    2: "FileNumber",
    3: "Connective_SpanList",
    5: "Connective_RawText",
    8: "ConnHead",
    9: "Conn1",
    11: "ConnHeadSemClass1",
    13: "Conn2SemClass1",
    22: "Arg1_SpanList",
    24: "Arg1_RawText",
    32: "Arg2_SpanList",
    34: "Arg2_RawText",
}


def potts(sections=(2,), delimiter=","):
    text = io.StringIO()
    rows = [[(row | {1: section, 2: 1}).get(at, "") for at in POTTS] for section in sections for row in PDTB2_ROWS]
    csv.writer(text, delimiter=delimiter).writerows([POTTS.values(), *rows])
    return text.getvalue()


LAYOUTS = {
    "ldc 3": {"gold/02/wsj_0201": PDTB3, "raw/02/wsj_0201": RAW.encode("latin-1")},
    "annotation tool": {"ann/wsj_0201.txt": PDTB3, "raw/wsj_0201.txt": RAW},
    "suffixes differ": {"gold/wsj_0201.pipe": PDTB3, "raw/wsj_0201.txt": RAW.encode("utf-8-sig")},
    "pipe 2": {"02/wsj_0201.pipe": PDTB2.encode("latin-1")},
    "potts": {"pdtb2.csv": potts()},
    "potts from pandas": {"pdtb2.csv": potts([2.0])},
    "potts from excel": {"pdtb2.csv": potts(delimiter=";").encode("utf-16")},
}


@pytest.mark.parametrize("reader", [None, "pdtb"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_relations(write, tmp_path, layout, reader):
    for name, content in LAYOUTS[layout].items():
        write(name, content)
    explicit, implicit, entity = pairs = df.read_pairs(tmp_path, reader=reader)
    assert [(pair.doc, pair.type, pair.left.text, pair.right.text, pair.direction) for pair in pairs] == [
        ("wsj_0201", "explicit", "the café shut", "we left early", "1>2"),
        ("wsj_0201", "implicit", "we left early", "The bus came late", "1<2"),
        ("wsj_0201", "entrel", "The bus came late", "It was blue", "1<2"),
    ]
    assert (explicit.cue, explicit.connective) == ("because", None)
    assert [RAW[start:end] for start, end in explicit.cue_ranges] == ["Because"]
    assert (implicit.cue, implicit.connective) == (None, "then")
    assert (implicit.label, implicit.other_labels) == (BEFORE.lower(), (RESULT.lower(),))
    assert [RAW[start:end] for start, end in implicit.right.ranges] == ["The bus", "came late"]
    assert entity.label == "entrel"


def test_a_pair_carries_the_whole_sentences_that_it_lies_in(write):
    write("raw/a", RAW)
    assert [sentence.text for sentence in df.read_pairs(write("gold/a", PDTB3))[1].context] == RAW.splitlines()[2:4]


def test_spans_may_count_a_byte_order_mark(write):
    write("raw/a", "We left because it froze.".encode("utf-8-sig"))
    [pair] = df.read_pairs(write("gold/a", pipe(34, {0: "Explicit", 1: "9..16", 14: "1..8", 20: "17..25"})))
    assert (pair.left.text, pair.cue, pair.right.text) == ("We left", "because", "it froze")


def test_rejected_rows_are_counted(write):
    write("raw/a", RAW)
    pairs = df.read_pairs(write("gold/a", pipe(34, {0: "Explicit", 27: "Rejected"}) + PDTB3))
    assert (len(pairs), pairs.funnel[-1].dropped) == (3, {"the annotators rejected it": 1})


@pytest.mark.parametrize(
    ("option", "sections"),
    [("split=train", [2, 20]), ("split=dev", [0, 1]), ("split=test", [21, 22]), ("sections=[0,23]", [0, 23])],
)
def test_splits_go_by_section(write, option, sections):
    pairs = df.read_pairs(write("pdtb2.csv", potts([0, 1, 2, 20, 21, 22, 23])), reader=f"pdtb:{option}")
    assert sorted(set(pairs.column("doc"))) == [f"wsj_{section:02}01" for section in sections]
    assert pairs.funnel[-1].dropped == {"outside the chosen sections": 15}


def test_a_section_that_is_no_number_is_refused(write):
    with pytest.raises(df.DiscoFrameError, match=r'line 2: Section .* "#REF!"'):
        df.read_pairs(write("pdtb2.csv", potts(["#REF!"])))


def test_a_split_of_a_corpus_without_sections_is_refused(write):
    write("raw/talk", RAW)
    with pytest.raises(df.DiscoFrameError, match='"talk" is not named like wsj_0201'):
        df.read_pairs(write("gold/talk", PDTB3), reader="pdtb:split=dev")


def test_the_raw_folder_may_be_named(write):
    gold, raw = write("gold/02/a", PDTB3), write("texts/02/a", RAW)
    with pytest.raises(df.DiscoFrameError, match=r'no raw text "a".*pdtb:raw=FOLDER'):
        df.read_pairs(gold)
    assert len(df.read_pairs(gold, reader={"use": "pdtb", "raw": raw.parents[1]})) == 3


@pytest.mark.parametrize("saved", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("counted", ["\n", "\r\n"])
@pytest.mark.parametrize("spans", [("we left early", "It was blue"), ("雨下得很大", "比赛取消了")])
def test_line_ends_may_have_been_converted_since_the_spans_were_counted(write, counted, saved, spans):
    text = f"Title{counted}{counted}{spans[0]}。{counted}{spans[1]}。{counted}"
    write("raw/a", text.replace(counted, saved))
    arg1, arg2 = (f"{text.index(span)}..{text.index(span) + len(span)}" for span in spans)
    [pair] = df.read_pairs(write("gold/a", pipe(34, {0: "EntRel", 14: arg1, 20: arg2})))
    assert (pair.left.text, pair.right.text) == spans


@pytest.mark.parametrize("width", [31, 35, 41, 48])
def test_versions_of_the_annotation_tool_differ_in_their_last_fields(write, width):
    write("raw/a", RAW)
    [pair] = df.read_pairs(write("gold/a", pipe(width, {0: "Implicit", 8: BEFORE, 14: LEFT, 20: BUS})))
    assert (pair.left.text, pair.right.text, pair.label) == ("we left early", "The bus came late", BEFORE.lower())


def test_ted_mdbs_turkish_and_polish_talks_are_read(data):
    pairs = df.read_pairs(data / "ted-mdb-languages")
    assert Counter(pairs.column("doc")) == {"talk_1971_tr": 46, "talk_1978_pl": 143}
    assert {"ancak,", "ve", "ale", "bo"} <= set(pairs.column("cue"))


def test_a_raw_text_that_was_edited_is_refused(write):
    write("raw/a", RAW.replace(".START", "Go") + "More text follows.")
    with pytest.raises(df.DiscoFrameError, match="not the text that was annotated"):
        df.read_pairs(write("gold/a", PDTB3))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Implicit|a|b\n", "3 fields"),
        (pipe(40, PDTB2_ROWS[1]), "40 fields"),
        (pipe(34, {0: "Implicit", 14: "3-9", 20: BUS}), "not a list of spans"),
        (pipe(34, {0: "Implicit", 14: "9..3", 20: BUS}), "ends before it starts"),
        (pipe(34, {0: "Implicit", 14: LEFT, 20: "900..909"}), "past the end of the raw text"),
        (pipe(34, {0: "Implict", 14: LEFT, 20: BUS}), 'Did you mean "implicit"'),
    ],
)
def test_a_bad_line_is_named_with_its_cause(write, line, cause):
    write("raw/a", RAW)
    with pytest.raises(df.DiscoFrameError, match=f"a, line 4: .*{cause}"):
        df.read_pairs(write("gold/a", PDTB3 + line))


def token_numbers(cell):
    bounds = [part.split("-") for part in cell.split(",")]
    return {number for each in bounds for number in range(int(each[0]), int(each[-1]) + 1)}


@pytest.mark.parametrize(("part", "rows", "differing"), [("dev", 1570, 0), ("train", 9828, 2)])
def test_gdtbs_pipe_files_and_rels_agree_on_type_sense_and_tokens(data, part, rows, differing):
    folder = data / "gum" / part
    from_rels = Counter(
        (r.doc, r.type, r.label, frozenset(token_numbers(f"{r.meta['unit1_toks']},{r.meta['unit2_toks']}")))
        for r in df.read_pairs(folder / "rels", reader="rels:label=orig_label").records()
    )
    texts = {path.name: path.read_text("utf-8") for path in (folder / "pdtb" / "raw").iterdir()}
    from_pipes = Counter()
    for r in df.read_pairs(folder / "pdtb").records():
        if r.label not in ("entrel", "norel"):
            text, ranges = texts[r.doc], r.ranges.left + r.ranges.right + r.ranges.cue
            cells = [f"{text.count(' ', 0, start) + 1}-{text.count(' ', 0, end) + 1}" for start, end in ranges]
            from_pipes[r.doc, r.type, r.label, frozenset(token_numbers(",".join(cells)))] += 1
    assert from_rels.total() == from_pipes.total() == rows
    assert (from_rels - from_pipes).total() == differing


def test_a_file_can_be_read_as_a_document_whose_relations_have_roles(data):
    gold = data / "gum" / "train" / "pdtb" / "gold"
    [document] = PdtbReader().read_documents(df.Source(gold / "GUM_news_worship", "GUM_news_worship"))
    [masked] = PdtbReader().read_documents(df.Source(gold / "GUM_reddit_card", "GUM_reddit_card"))
    assert isinstance(masked, df.Drop)
    assert document.annotated == ("explicit", "altlex", "implicit")
    assert [(each.type, each.label, each.roles, each.cue) for each in document.relations[1:4]] == [
        ("implicit", "contingency.cause", ("cause", "effect"), None),
        ("implicit", "comparison.concession", ("conceded", "claim"), None),
        ("explicit", "expansion.substitution", ("rejected", "chosen"), "instead"),
    ]
    assert document.text[slice(*document.relations[1].ranges.right[0])].startswith("Due to that")
