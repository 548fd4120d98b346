import pytest

import discoframe as df


def stretch(text, *ranges):
    return {"CharacterSpanList": ranges, "RawText": text, "TokenList": []}


EXPLICIT = {
    "Arg1": stretch("we left", [18, 25]),
    "Arg2": stretch("it froze", [8, 16]),
    "Connective": stretch("Because", [0, 7]),
    "DocID": "wsj_0201",
    "ID": 1,
    "Sense": ["Contingency.Cause.Reason", "Temporal.Synchrony"],
    "Type": "Explicit",
}
IMPLICIT = EXPLICIT | {
    "Arg2": stretch("Jo stayed", [27, 29], [36, 42]),
    "Connective": stretch("but"),
    "Type": "Implicit",
}


def test_relations_are_pairs_in_text_order(write):
    explicit, implicit = df.read_pairs(write("relations.json", [EXPLICIT, IMPLICIT]))
    assert (explicit.doc, explicit.left.text, explicit.right.text) == ("wsj_0201", "it froze", "we left")
    assert (explicit.label, explicit.other_labels) == ("contingency.cause.reason", ("temporal.synchrony",))
    assert (explicit.cue, explicit.cue_ranges, explicit.direction) == ("because", ((0, 7),), "1>2")
    assert (implicit.type, implicit.cue, implicit.connective) == ("implicit", None, "but")
    assert implicit.right.ranges == ((27, 29), (36, 42))


def test_a_named_reader_finds_its_file_in_the_tasks_folder(write, tmp_path):
    write("relations.json", [EXPLICIT])
    write("parses.json", [{"wsj_0201": {"sentences": []}}])
    write("raw/wsj_0201", "Because it froze, we left.")
    assert len(df.read_pairs(tmp_path, reader="conll16")) == 1


def test_a_systems_output_without_text_is_refused(write):
    with pytest.raises(df.DiscoFrameError, match=r"line 2: .*`RawText`"):
        df.read_pairs(write("relations.json", [EXPLICIT, EXPLICIT | {"Arg1": {"TokenList": [1, 2]}}]))
