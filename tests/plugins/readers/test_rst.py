import pytest

import discoframe as df

HEADER = """<header><relations><rel name="concession" type="rst"/><rel name="cause" type="rst"/>
<rel name="list" type="multinuc"/><rel name="same-unit" type="multinuc"/></relations></header>"""


def rs3(body):
    return f"<rst>{HEADER}<body>{body}</body></rst>"


def rsd(*rows):
    """Each row is a text, a head and a relation, and then perhaps a height and features."""

    def line(id, text, head, relation, height=0, features="_"):
        return f"{id}\t{text}\t{height}\t_\t_\t{features}\t{head}\t{relation}\t_\t_\n"

    return "".join(line(id, *row) for id, row in enumerate(rows, 1))


def links(pairs):
    return [(pair.left.text, pair.right.text, pair.label, pair.direction) for pair in pairs]


TWO_SATELLITES = {
    "walk.rs3": rs3("""
        <segment id="1" parent="2" relname="concession">Although it was late,</segment>
        <segment id="2" parent="4" relname="span">we walked</segment>
        <segment id="3" parent="2" relname="cause">because no bus came.</segment>
        <group id="4" type="span"/>"""),
    "walk.dis": """( Root (span 1 3)
        ( Satellite (leaf 1) (rel2par concession) (text _!Although it was late,_!) )
        ( Nucleus (leaf 2) (rel2par span) (text _!we walked_!) )
        ( Satellite (leaf 3) (rel2par cause) (text _!because no bus came._!) ) )""",
    "walk.rsd": rsd(
        ("Although it was late,", 2, "concession_r"), ("we walked", 0, "ROOT"), ("because no bus came.", 2, "cause_r")
    ),
}

LIST = {
    "list.rs4": rs3("""
        <segment id="1" parent="7" relname="list">Ann swept.</segment>
        <segment id="2" parent="6" relname="span">Bo cooked.</segment>
        <segment id="3" parent="2" relname="cause">He was hungry.</segment>
        <segment id="4" parent="7" relname="list">Cy slept.</segment>
        <segment id="5" parent="7" relname="cause">Guests were due.</segment>
        <group id="6" type="span" parent="7" relname="list"/><group id="7" type="multinuc"/>"""),
    "list.dis": """( Root (span 1 5) ( Nucleus (span 1 4) (rel2par span)
        ( Nucleus (leaf 1) (rel2par list) (text _!Ann swept._!) )
        ( Nucleus (span 2 3) (rel2par list)
          ( Nucleus (leaf 2) (rel2par span) (text _!Bo cooked._!) )
          ( Satellite (leaf 3) (rel2par cause) (text _!He was hungry._!) ) )
        ( Nucleus (leaf 4) (rel2par list) (text _!Cy slept._!) ) )
        ( Satellite (leaf 5) (rel2par cause) (text _!Guests were due._!) ) )""",
    "list.rsd": rsd(
        ("Ann swept.", 0, "ROOT"),
        ("Bo cooked.", 1, "list_m", 1),
        ("He was hungry.", 2, "cause_r"),
        ("Cy slept.", 1, "list_m", 1),
        ("Guests were due.", 1, "cause_r", 2),
    ),
}


@pytest.mark.parametrize("name", TWO_SATELLITES)
def test_each_satellite_of_a_nucleus_gives_a_pair(write, name):
    pairs = df.read_pairs(write(name, TWO_SATELLITES[name]))
    assert links(pairs) == [
        ("Although it was late,", "we walked", "concession", "1>2"),
        ("we walked", "because no bus came.", "cause", "1<2"),
    ]
    pair = list(pairs)[1]
    assert (pair.doc, pair.left.ranges, pair.right.ranges) == ("walk", ((22, 31),), ((32, 52),))
    assert [sentence.text for sentence in pair.context] == ["Although it was late, we walked because no bus came."]


@pytest.mark.parametrize("name", LIST)
def test_a_multinuclear_group_pairs_its_neighbours_and_may_have_a_satellite(write, name):
    assert links(df.read_pairs(write(name, LIST[name]))) == [
        ("Ann swept.", "Bo cooked. He was hungry.", "list", "1<2"),
        ("Bo cooked.", "He was hungry.", "cause", "1<2"),
        ("Bo cooked. He was hungry.", "Cy slept.", "list", "1<2"),
        ("Ann swept. Bo cooked. He was hungry. Cy slept.", "Guests were due.", "cause", "1<2"),
    ]


@pytest.mark.parametrize("name", LIST)
def test_local_leaves_out_and_counts_longer_or_distant_spans(write, name):
    path = write(name, LIST[name])
    whole = df.read_pairs(path, reader="rst:local=true")
    assert links(whole) == [("Bo cooked.", "He was hungry.", "cause", "1<2")]
    assert whole.funnel[-1].dropped == {"not within a sentence or between adjacent ones": 3}
    heads = df.read_pairs(path, reader="rst:local=true,spans=heads")
    assert [pair.right.text for pair in heads] == ["Bo cooked.", "He was hungry."]


def test_the_pieces_of_an_interrupted_unit_are_one_head(write):
    rows = ("The mast,", 0, "ROOT"), ("being old,", 1, "cause_r"), ("broke", 1, "same-unit_m", 1)
    pairs = df.read_pairs(write("a.rsd", rsd(*rows, ("as it blew.", 1, "cause_r", 2))), reader="rst:spans=heads")
    [_, pair] = pairs
    assert (pair.left.text, pair.left.ranges) == ("The mast, broke", ((0, 9), (21, 26)))
    assert pairs.funnel[-1].dropped == {"same-unit joins the pieces of one unit": 1}


def test_the_sentences_that_an_rsd_file_gives_are_used(write):
    rows = ("Storms", 2, "heading_r", 0, "len=1|sid=1"), ("it blew", 0, "ROOT", 0, "sid=2|len=2")
    [pair] = df.read_pairs(write("a.rsd", rsd(*rows)))
    assert [sentence.text for sentence in pair.context] == ["Storms", "it blew"]


def test_the_treebanks_brackets_paragraph_marks_and_suffixes_are_read(write):
    text = """( Root (span 1 2)//TT_ERR
        ( Nucleus (leaf 1) (rel2par span) (text _!Sales (net) fell :) <P>_!) )
        ( Satellite (leaf 2) (rel2par consequence-s-e) (text _!shares (class A_!) ) )"""
    path = write("wsj.out.dis", text)
    [pair] = pairs = df.read_pairs(path)
    assert links(pairs) == [("Sales (net) fell :)", "shares (class A", "consequence-s", "1<2")]
    assert len(pair.context) == 2
    assert df.read_pairs(path, labels="rstdt-sdrt").label_counts() == {"result": 1}


def test_a_name_declared_as_both_kinds_is_a_satellite_of_another_kind_of_group(write):
    text = rs3("""<segment id="1" parent="4" relname="list">A.</segment>
        <segment id="2" parent="4" relname="list">B.</segment>
        <segment id="3" parent="4" relname="cause">C.</segment><group id="4" type="multinuc"/>""")
    text = text.replace("</relations>", '<rel name="cause" type="multinuc"/></relations>')
    assert links(df.read_pairs(write("a.rs3", text)))[1] == ("A. B.", "C.", "cause", "1<2")


@pytest.mark.parametrize("kind", ['type="span"', 'type="constit"', ""])
def test_a_group_is_multinuclear_by_its_relations_whatever_its_type_says(write, kind):
    text = LIST["list.rs4"]
    expected = links(df.read_pairs(write("a.rs3", text)))
    assert (
        links(df.read_pairs(write("b.rs3", text.replace('type="multinuc"/></body>', f"{kind}/></body>")))) == expected
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_encodings_line_ends_and_an_unattached_title_change_nothing(write, encoding):
    text = TWO_SATELLITES["walk.rs3"].replace("<body>", '<body><segment id="9">Café &amp; bus.</segment>')
    text = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\n{text}'.replace("\n", "\r\n")
    pairs = df.read_pairs(write("a.rs3", text.encode(encoding)))
    assert [pair.left.ranges for pair in pairs] == [((12, 33),), ((34, 43),)]


def test_masked_text_is_left_out_and_counted_unless_kept(write):
    path = write("a.rsd", rsd(("__ ____", 0, "ROOT"), ("___ _", 1, "cause_r")))
    [(reason, count)] = df.read_pairs(path).funnel[-1].dropped.items()
    assert "masked" in reason and count == 1
    assert len(df.read_pairs(path, reader="rst:keep_masked=true")) == 1


def test_a_span_over_the_limit_is_counted_and_the_rest_is_read(write):
    long = "word " * (df.limits.SPAN_CHARACTERS // 8)
    pairs = df.read_pairs(write("a.rsd", rsd((long, 0, "ROOT"), (long, 1, "cause_r"), ("end", 1, "cause_r", 1))))
    assert (len(pairs), pairs.funnel[-1].dropped) == (1, {df.limits.LONG_SPAN: 1})


DEEP = 10_000
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
GROUPS = "".join(f'<group id="{n}" type="span" parent="{n + 1}" relname="span"/>' for n in range(1, DEEP))
LEAF = '<segment id="0" parent="1" relname="span">A</segment>'
REFUSED = {
    "entities.rs3": (f'<!DOCTYPE rst [<!ENTITY e0 "ha">{ENTITIES}]>{rs3("<segment>&e9;</segment>")}', "XML entities"),
    "deep.rs3": (rs3(f'{LEAF}{GROUPS}<group id="{DEEP}" type="span"/>'), "nested more than 1,000 deep"),
    "deep.dis": ("( Nucleus (span 1 1) " * DEEP + "(text _!A_!)" + ")" * DEEP, "nested more than 1,000 deep"),
    "deep.rsd": (rsd(*[("A", n, "cause_r") for n in range(DEEP)]), "nested more than 1,000 deep"),
    "nested.rs3": ("<rst>" * DEEP + "</rst>" * DEEP, "has a <body>"),
    "cut.rs3": (TWO_SATELLITES["walk.rs3"][:-20], "not well-formed XML"),
    "orphan.rs3": (rs3(LEAF), 'has the parent "1", and no node'),
    "twice.rs3": (rs3(LEAF * 2), 'two nodes have the id "0"'),
    "circle.rs3": (rs3(f'{LEAF}<group id="1" type="span" parent="0" relname="cause"/>'), "in a circle"),
    "undeclared.rs3": (LIST["list.rs4"].replace(HEADER, ""), '<rel name="list" type="multinuc"/>'),
    "cut.dis": (TWO_SATELLITES["walk.dis"][:-2], "ends before its tree does"),
    "mark.dis": (TWO_SATELLITES["walk.dis"].replace("came._!", "came."), "line 4: cannot read"),
    "headless.dis": (TWO_SATELLITES["walk.dis"].replace("Nucleus", "Satellite"), "has no nucleus"),
    "columns.rsd": (TWO_SATELLITES["walk.rsd"] + "4\tthe end\n", "line 4: an rsd line has ten"),
    "orphan.rsd": (rsd(("A", 7, "cause_r")), 'has the head "7"'),
    "circle.rsd": (rsd(("A", 2, "cause_r"), ("B", 1, "cause_r")), "in a circle"),
    "twice.rsd": (TWO_SATELLITES["walk.rsd"] * 2, 'two units have the id "1"'),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(cli, write, name):
    text, cause = REFUSED[name]
    error = cli("encode", write(name, text), "--encoder", "words", "--jobs", 1).error
    assert name in error and cause in error


@pytest.mark.parametrize(
    ("relation", "satellite_first", "expected"),
    [
        ("causal-cause", False, "explanation"),
        ("causal-cause", True, "result"),
        ("causal-result", False, "result"),
        ("causal-result", True, "explanation"),
        ("adversative-concession", True, "contrast"),
        ("restatement-partial", False, "summary"),
        ("explanation-motivation", False, None),
    ],
)
def test_gums_causal_relations_map_by_where_the_cause_stands(write, relation, satellite_first, expected):
    rows = [("A", 2, relation), ("B", 0, "ROOT")] if satellite_first else [("A", 0, "ROOT"), ("B", 1, relation)]
    pairs = df.read_pairs(write("a.rsd", rsd(*rows)), labels="gum-sdrt")
    assert [pair.label for pair in pairs] == ([expected] if expected else [])


@pytest.mark.parametrize("spans", ["whole", "heads"])
def test_gums_three_formats_give_the_same_pairs(data, spans):
    rs4, dis, rsd = (df.read_pairs(data / "gum/dev" / f, reader=f"rst:spans={spans}") for f in ("rs4", "dis", "rsd"))
    assert len(rs4) == 3406
    assert list(rs4) == list(dis)
    assert links(rsd) == links(rs4)
    assert rsd.column("ranges") == rs4.column("ranges")
    assert rsd.funnel[-1].dropped == rs4.funnel[-1].dropped
    assert not any("reddit" in doc for doc in rs4.column("doc"))


def test_every_link_in_gum_is_accounted_for_and_every_label_known(data):
    folder = data / "gum/dev/rsd"
    rows = [line.split("\t") for path in folder.iterdir() for line in path.read_text("utf-8").split("\n") if line]
    read = df.read_pairs(folder, labels="gum-sdrt").funnel[-1]
    assert read.taken - read.dropped["a secondary edge"] == sum(row[6] != "0" for row in rows)
    assert not any("unknown" in reason for reason in read.dropped)
