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


NO_SENSES = [row | {"Sense": [], "Type": ""} for row in (EXPLICIT, IMPLICIT | {"Connective": stretch("")})]


def test_relations_without_senses_are_pairs_to_predict_when_they_are_named(write):
    write("relations.json", [EXPLICIT, IMPLICIT])
    pairs = df.read_pairs(write("relations-no-senses.json", NO_SENSES))
    assert [(pair.label, pair.type, pair.cue) for pair in pairs] == [(None, "explicit", "because"), (None, None, None)]


@pytest.mark.parametrize("reader", [None, "conll16"])
def test_only_the_labelled_relations_of_the_tasks_folder_are_read(write, tmp_path, reader):
    write("relations.json", [EXPLICIT])
    write("relations-no-senses.json", NO_SENSES)
    write("parses.json", [{"wsj_0201": {"sentences": []}}])
    write("raw/wsj_0201", "Because it froze, we left.")
    pairs = df.read_pairs(tmp_path, reader=reader)
    assert pairs.column("label") == ["contingency.cause.reason"]
    assert pairs.funnel[0].dropped["relations-no-senses.json is not needed"] == 1


def test_a_systems_output_without_text_is_refused(write):
    with pytest.raises(df.DiscoFrameError, match=r"line 2: .*`RawText`"):
        df.read_pairs(write("relations.json", [EXPLICIT, EXPLICIT | {"Arg1": {"TokenList": [1, 2]}}]))


def test_offsets_that_another_program_saved_as_floats_or_text_are_read(write):
    [pair] = df.read_pairs(write("relations.json", [EXPLICIT | {"Arg2": stretch("it froze", [8.0, "16"])}]))
    assert pair.left.ranges == ((8, 16),)
