import pytest

import discoframe as df


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We left because it froze.", [("contingency.cause", "because")]),
        ("It froze, so we left the town.", [("contingency.cause", "so")]),
        ("If it rains, we stay in.", [("contingency.condition", "if")]),
        ("We left early in order to catch the train.", [("contingency.purpose", "in order")]),
        ("We knocked, but nobody came.", [("comparison.concession", "but")]),
        ("Oaks grow slowly. By contrast, pines shoot up.", [("comparison.contrast", "by contrast")]),
        ("We locked the door before we left.", [("temporal.asynchronous", "before")]),
        ("Jo cooked. Meanwhile, Al laid the table.", [("temporal.synchronous", "meanwhile")]),
        ("Some birds walk. For example, emus never fly.", [("expansion.instantiation", "for example")]),
        ("We did not drive. Instead, we took the train.", [("expansion.substitution", "instead")]),
        ("We stood before the gate.", []),
        ("The papers were in order when we came.", []),
        ("It froze. Instead of driving, we took the train.", []),
    ],
)
def test_connectives_get_their_pdtb_senses_and_other_uses_are_passed_over(text, expected):
    pairs = df.mine([{"id": "d", "text": text}], miners="cues:patterns=pdtb", jobs=1)
    assert [(pair.label, pair.cue) for pair in pairs] == expected
