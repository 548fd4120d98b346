import pandas as pd
import pyarrow as pa
import pytest

import discoframe as df

TEXTS = ["We left because it froze.", None, "If it rains, we stay."]
OWN = ["label", "score", "cue", "left", "right", "cause", "effect", "condition", "outcome"]


@pytest.fixture
def reviews():
    days = pd.to_datetime(["2024-05-01", None, "2024-05-03"])
    return pd.DataFrame({"review_id": [7, 8, 9], "day": days, "score": [1.5, 2, None], "body": TEXTS}, index=[5, 5, 2])


def test_a_frames_other_columns_keep_their_values_and_types(reviews):
    before, found = reviews.copy(), df.analyze_table(reviews, text="body")
    assert list(found) == ["doc", "review_id", "day", "input_score", *OWN]
    assert (list(found["doc"]), list(found["cue"]), found["cause"][0]) == ([7, 9], ["because", "if"], "it froze")
    assert found["day"].equals(reviews["day"].iloc[[0, 2]].reset_index(drop=True))
    assert reviews.equals(before)
    assert df.analyze_table(pa.Table.from_pandas(reviews, preserve_index=False)).equals(found)


def test_no_relations_give_the_same_columns(reviews):
    found = df.analyze_table(reviews)
    for none in (df.analyze_table(reviews, labels="purpose"), df.analyze_table(reviews[:0])):
        assert (len(none), none.dtypes.to_dict()) == (0, found.dtypes.to_dict())
    assert list(df.analyze("Hello.").to_frame()) == list(df.analyze(TEXTS[0]).to_frame())


def test_the_index_is_the_id_where_no_column_is(reviews):
    assert list(df.analyze_table(reviews[["body"]])["doc"]) == [5, 2]
    assert list(df.analyze_table(reviews.set_index("review_id"))["doc"]) == [7, 9]
    assert list(df.analyze_table(reviews["body"])["doc"]) == ["5", "2"]


@pytest.mark.parametrize("kind", [list, pd.Series])
def test_lists_and_series_of_strings_are_texts(kind):
    assert list(map(len, df.analyze(kind(TEXTS)))) == [1, 0, 1]
    assert list(map(len, df.Analyzer().analyze_all(kind(TEXTS), jobs=1))) == [1, 0, 1]
    assert list(df.analyze_table(kind([pd.NA, float("nan"), TEXTS[0]]))["doc"]) == ["2"]
    assert df.mine(kind(["We left the hall because the pipes froze."]), jobs=1).column("cue") == ["because"]


def test_a_text_that_names_a_file_is_not_read(write):
    path = str(write("a.txt", TEXTS[0]))
    assert len(df.analyze_table([path])) == len(df.analyze([path])[0]) == 0
    assert len(df.analyze_table(path)) == len(next(df.Analyzer().analyze_all([path], jobs=1))) == 1
    with pytest.raises(df.DiscoFrameError, match="there is no file"):
        df.Analyzer().analyze_all(["notes from the last meeting.txt"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame: df.analyze_table(frame, text="bdy"), 'Did you mean "body"'),
        (lambda frame: df.analyze_table(frame.assign(reply=TEXTS)), 'could each be the text.*text="'),
        (lambda frame: df.analyze_table(frame[["body", "body"]]), 'two columns are called "body"'),
        (lambda frame: df.analyze_table("a.csv", text="body"), "table:text=NAME"),
        (df.analyze, "analyze_table"),
    ],
)
def test_a_mistake_names_its_remedy(reviews, call, message):
    with pytest.raises(df.DiscoFrameError, match=message):
        call(reviews)
