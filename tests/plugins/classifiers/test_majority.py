import pytest

import discoframe as df


def test_it_answers_with_the_commonest_label_and_the_labels_shares():
    model = df.train([("a", "b", "x"), ("c", "d", "y"), ("e", "f", "y"), ("g", "h", "y")], classifier="majority")
    assert model.predict([("a", "b")]) == [("y", {"x": 0.25, "y": 0.75})]
    with pytest.raises(df.DiscoFrameError, match="cannot explain"):
        model.explain(("a", "b"))
