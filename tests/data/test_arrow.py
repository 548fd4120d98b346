import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import discoframe as df

text = st.text(max_size=5)
ranges = st.lists(st.tuples(st.integers(0, 2**40), st.integers(0, 99)), max_size=2).map(tuple)
layers = st.none() | st.dictionaries(text, st.integers(0, 9) | st.lists(text, max_size=2), max_size=2)
records = st.builds(
    df.Record,
    text,
    text,
    doc=st.none() | text,
    roles=st.none() | st.tuples(text, text),
    neighbours=st.none() | st.builds(df.Neighbours, st.lists(text, max_size=2).map(tuple)),
    ranges=st.none() | st.builds(df.Ranges, ranges, ranges, ranges),
    context=st.lists(st.builds(df.Sentence, st.integers(0, 9), st.integers(0, 9), text, layers), max_size=2).map(tuple),
    meta=layers,
)


@settings(max_examples=50)
@given(st.lists(records, max_size=5), st.integers(0, 3))
def test_any_records_come_back_from_any_slice_of_their_table(rows, start):
    table = df.PairSet.from_records(rows).to_arrow()
    table.validate(full=True)
    assert table.schema == df.PairSet().to_arrow().schema
    assert list(df.PairSet.of(table[start:]).records()) == rows[start:]


@pytest.mark.parametrize(
    "change", [lambda frame: frame, lambda frame: frame.assign(note="x").drop(columns="right_doc")]
)
def test_other_programs_read_typed_columns_and_write_files_that_we_read(tmp_path, change):
    [document] = df.annotate({"text": "We left because it froze."}, jobs=1)
    (pairs := df.mine(document, jobs=1)).save(tmp_path / "ours.parquet")
    assert pq.read_schema(tmp_path / "ours.parquet").field("roles").type == pa.list_(pa.string())
    frame = pd.read_parquet(tmp_path / "ours.parquet")
    assert (list(frame.ranges[0]["cue"][0]), frame.context[0][0]["end"]) == ([8, 15], 25)
    change(frame).to_parquet(tmp_path / "theirs.parquet")
    [record], [original] = df.read_pairs(tmp_path / "theirs.parquet").records(), pairs.records()
    record.meta = None
    assert record.to_json() == original.to_json()


def test_a_users_own_column_of_neighbours_is_carried_along():
    [pair] = df.PairSet.of(pa.table({"left": ["a"], "right": ["b"], "neighbours": [3]}))
    assert (pair.neighbours, pair.meta) == (None, {"neighbours": 3})
