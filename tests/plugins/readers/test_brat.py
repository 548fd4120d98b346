import pytest

import discoframe as df

TEXT = "Notes\nFog caused the delay. We left early to get seats.\nIt rained. We got wet because we walked.\n"


def span(id, words, kind="Argument"):
    return f"{id}\t{kind} {TEXT.index(words)} {TEXT.index(words) + len(words)}\t{words}\n"


CAUSE = span("T1", "caused", "Consequence") + span("T2", "Fog") + span("T3", "the delay")
CAUSE += "E1\tConsequence:T1 Effect:T3 Cause:T2\n"


@pytest.fixture
def read(write):
    def read(annotations, text=TEXT, reader=None):
        write("a.txt", text)
        [document] = df.read_documents(write("a.ann", annotations), reader=reader)
        return document

    return read


def brief(document):
    return [(r.left, r.cue, r.right, r.label, r.type, r.roles) for r in document.relations]


def test_events_and_relations_get_the_labels_types_and_roles_that_a_parser_gives(read):
    annotations = CAUSE + span("T4", "We left early") + span("T5", "get seats") + span("T6", "to", "Purpose")
    annotations += "E2\tPurpose:T6 Effect:T4 Cause:T5\nA1\tType E2 altlex\n#1\tAnnotatorNotes E2\tunsure\n"
    annotations += span("T7", "It rained") + span("T8", "We got wet") + "R1\tContingency.Cause.Result Arg1:T7 Arg2:T8\n"
    annotations += span("T9", "because", "Why") + span("T10", "we walked") + "E3\tWhy:T9 Claim:T8 Ground:T10\n"
    annotations += "E4\tNonCausal:T6 Arg0:T4 Arg1:T5\nE5\tConsequence:T1 Effect:T3\n"
    assert brief(read(annotations)) == [
        ("Fog", "caused", "the delay", "contingency.cause", "phrasal", ("cause", "effect")),
        ("We left early", "to", "get seats", "contingency.purpose", "altlex", ("action", "goal")),
        ("It rained", None, "We got wet", "contingency.cause", "implicit", ("cause", "effect")),
        ("We got wet", "because", "we walked", "why", "explicit", ("claim", "ground")),
    ]


def test_converted_line_ends_do_not_move_the_spans(read):
    assert read(CAUSE.replace("\n", "\r\n"), TEXT.replace("\n", "\r\n")) == read(CAUSE)


def test_the_types_that_were_marked_throughout_can_be_named(read):
    assert read(CAUSE, reader={"use": "brat", "annotated": ["phrasal"]}).annotated == ("phrasal",)


@pytest.mark.parametrize(
    ("annotations", "text", "message"),
    [
        (CAUSE, "Edited " + TEXT, "is not at its offsets in a.txt"),
        (CAUSE + "E2\tConsequence:T1 Cause:T2 Effect:T9\n", TEXT, "E2 refers to T9"),
        ("T1\tArgument 3\tFog\n", TEXT, "is not a type with its offsets"),
        (CAUSE + "A1\tType E1 phrasel\n", TEXT, 'Did you mean "phrasal"'),
    ],
)
def test_a_damaged_file_gets_a_message(read, annotations, text, message):
    with pytest.raises(df.DiscoFrameError, match=message):
        read(annotations, text)


def test_because_is_read_with_exact_offsets(data):
    documents = list(df.read_documents(data / "causal" / "because" / "train" / "*.ann"))
    relations = [(document.text, relation) for document in documents for relation in document.relations]
    assert len(documents) == 3
    assert sum(relation.label == "contingency.cause" for _, relation in relations) > 200
    assert all(r.left == " ".join(text[a:b] for a, b in r.ranges.left) for text, r in relations)
