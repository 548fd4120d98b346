import json

import pytest

import discoframe as df

TEXT = "It froze. We left because it froze. So we left."


def read(**fields):
    return df.Document.from_dict(json.loads(json.dumps({"text": TEXT, **fields})), "d")


def test_relations_and_units_survive_writing_and_reading():
    relation = df.Relation.at(TEXT, [(10, 17)], [(26, 34)], [(18, 25)], doc="d", label="cause", roles=("a", "b"))
    document = df.Document("d", TEXT, relations=(relation,), units=((0, 9), (10, 35)), annotated=("explicit",))
    assert read(**document.to_dict()) == document
    assert (read().relations, read(relations=[]).relations) == (None, ())


@pytest.mark.parametrize(
    "relation",
    [
        {"ranges": {"left": [[10, 17]], "right": [[26, 34]], "cue": [[18, 25]]}},
        {"left": "We left", "right": "it froze", "cue": "because"},
        {
            "left": "We  left",
            "right": "it froze",
            "cue": "because",
            "ranges": {"left": [[13, 17]], "right": [[26, 35]]},
        },
    ],
)
def test_a_relation_is_given_by_its_ranges_or_by_its_words(relation):
    [found] = read(relations=[relation | {"label": "Cause", "score": 0.5}]).relations
    assert found == df.Relation.at(TEXT, [(10, 17)], [(26, 34)], [(18, 25)], doc="d", label="cause")


def test_spans_that_are_given_in_the_other_order_keep_their_roles():
    [found] = read(relations=[{"left": "So we left", "right": "because", "label": "x", "roles": ["a", "b"]}]).relations
    assert (found.left, found.roles) == ("because", ("b", "a"))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"relations": [{"left": "We ran", "right": "it froze", "label": "x"}]}, 'relation 1: "We ran" is not in'),
        ({"relations": [{"left": "We left", "right": "it froze"}]}, 'needs a "label"'),
        ({"relations": [{"ranges": {"left": [[0, 2]], "right": [[40, 99]]}, "label": "x"}]}, "inside the text"),
        ({"units": [[0, 99]]}, "inside its text"),
    ],
)
def test_marks_that_do_not_fit_the_text_are_refused(fields, message):
    with pytest.raises(df.DiscoFrameError, match=message):
        read(**fields)


def test_keys_of_those_names_that_hold_something_else_are_carried_along():
    own = {"relations": ["cousin"], "units": "kg", "annotated": True, "pages": 12}
    assert read(**own) == df.Document("d", TEXT, meta=own)


def test_whole_numbers_are_the_same_ids_and_labels_however_they_were_saved():
    assert read(id=12.0).id == "12"
    pairs = df.PairSet.of([{"left": "a", "right": "b", "doc": 3.0, "label": label} for label in (1, 1.0, "1.0", "1")])
    assert (pairs.label_counts(), set(pairs.column("doc"))) == ({"1": 4}, {"3"})
