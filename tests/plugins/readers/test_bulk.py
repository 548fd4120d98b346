"""Reading many rows at once gives what reading them one by one does."""

import pickle
import sys

import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import discoframe as df
from discoframe.data import pairset
from discoframe.files import source
from discoframe_plugins.readers import arrays, grid
from discoframe_plugins.readers.table import TableReader

REGISTRY = df.Registry()
PLAIN = ["a", "b c", "é", " x ", "", "12.0", "_", "a <*> b", "<*>", "#N/A", "left", "Explicit", "\xa0y"]
QUOTED = ['"a,b"', '"a""b"', '""', '"x\ny"', '"x\r\ny"', '"a\tb"', '" "']
IRREGULAR = ['5" disk', '"a"b', ' "a,b"', '"open', "a,b", "x\ry", "\0", "\udce9"]
HEADERS = [
    ["left", "right", "label"],
    ["doc", "left", "right", "note"],
    ["arg1", "", "arg2", "type", "conn", "sense"],
    ["left", "right", "context"],
]


def outcome(path, **options):
    try:
        pairs = df.read_pairs(path, registry=REGISTRY, **options)
    except df.DiscoFrameError as error:
        return str(error)
    return list(pairs.records()), pairs.funnel


@st.composite
def tables(draw):
    header, delimiter = draw(st.sampled_from(HEADERS)), draw(st.sampled_from(",,\t"))
    cell = st.sampled_from(PLAIN * 3 + QUOTED * 2 + IRREGULAR * draw(st.booleans()))
    row = st.lists(cell, min_size=len(header), max_size=len(header))
    rows = draw(st.lists(st.one_of(row, row, row, st.sampled_from([[], header, [""] * len(header)])), max_size=8))
    end = draw(st.sampled_from(["\n", "\r\n"]))
    title = draw(st.sampled_from(["", "\ufeff", f"Batch 2{end}{end}"]))
    text = title + end.join(map(delimiter.join, [header, *rows])) + draw(st.sampled_from(["", end]))
    return text.encode(errors="surrogateescape")


@settings(max_examples=80, deadline=None)
@given(
    data=tables(),
    block=st.sampled_from([9, 10**6]),
    options=st.sampled_from([{}, {"keep_empty": True}, {"labels": {"a": "one", "é": ""}}, {"types": "explicit"}]),
)
def test_a_large_table_gives_the_pairs_counts_and_messages_of_a_small_one(tmp_path_factory, data, block, options):
    (path := tmp_path_factory.getbasetemp() / "bulk.csv").write_bytes(data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "_BLOCK", block)
        patch.setattr(pairset, "SHARD_ROWS", 3)
        by_rows = outcome(path, **options)
        patch.setattr(grid, "WORTH_ARROW", 1)
        in_bulk = outcome(path, **options)
    # Of a file's two faults, either may be the first to be met.
    assert in_bulk == by_rows or (isinstance(in_bulk, str) and isinstance(by_rows, str) and b"\0" in data)


def test_rows_come_in_bulk_up_to_a_stray_quote_and_singly_from_there(write, monkeypatch):
    monkeypatch.setattr(grid, "WORTH_ARROW", 1)
    monkeypatch.setattr(source, "_BLOCK", 20)
    path = write("a.csv", "left,right\n" + '"We left,\nsadly",it froze\n' * 3 + 'A 5" disk,it broke\nx,y\n')
    items = list(TableReader().read_in_bulk(df.Source(path)))
    assert (type(items[0]), type(items[-1])) == (df.RecordTable, df.Record)
    assert df.read_pairs(path).column("left") == ["We left,\nsadly"] * 3 + ['A 5" disk', "x"]


def test_a_long_span_in_a_large_table_is_refused_by_line(write, monkeypatch):
    monkeypatch.setattr(grid, "WORTH_ARROW", 1)
    rows = ["left,right", f"{'é' * 15_000},b", '"a\nb",c', f"{'x' * 20_001},b"]
    with pytest.raises(df.DiscoFrameError, match="line 5: a span has more than 20,000"):
        df.read_pairs(write("a.csv", "\n".join(rows)))


def test_arrow_strips_the_white_space_that_python_does():
    characters = [chr(code) for code in range(0x3100)]
    assert not any(map(str.isspace, map(chr, range(0x3100, sys.maxunicode))))
    assert pc.utf8_trim_whitespace(arrays.from_texts(characters)).to_pylist() == list(map(str.strip, characters))


def test_pairs_that_were_read_in_bulk_keep_their_layers_and_can_be_pickled(tmp_path):
    layered = df.Record("a-b", "c", context=(df.Sentence(0, 5, "a-b c", {"token": [[0, 3], [4, 5]]}),))
    layered.ranges = df.Ranges(((0, 3),), ((4, 5),))
    df.PairSet.from_records([layered]).save(tmp_path / "a.parquet")
    pairs = df.read_pairs(tmp_path / "a.parquet")
    assert next(iter(df.encode(pairs, "words", jobs=1)))[0] == (["a-b"], ["c"])
    assert list(pickle.loads(pickle.dumps(pairs)).records()) == [layered]
