import gc
import gzip
import json
import pickle

import numpy as np
import pytest

import discoframe as df
from discoframe.data import batch, pairset, shard
from discoframe.stages import filter as filtering


@pytest.fixture
def tiny_shards(monkeypatch):
    monkeypatch.setattr(pairset, "SHARD_ROWS", 16)
    monkeypatch.setattr(pairset, "SHARDS_IN_MEMORY", 1)
    for module in (shard, batch):
        monkeypatch.setattr(module, "BLOCK_ROWS", 6)


@pytest.mark.parametrize("classifier", ["linear", "naive-bayes", "boosting"])
def test_pairs_on_disk_are_the_same_as_pairs_in_memory(sample, request, classifier):
    in_memory = df.mine(sample, jobs=1)
    request.getfixturevalue("tiny_shards")
    for spilled in (df.mine(sample, jobs=1, cache=False), df.PairSet.of(in_memory.records())):
        assert len(spilled.batches) > 5 and spilled.on_disk and not in_memory.on_disk
        assert list(spilled) == list(in_memory) == list(spilled)
        assert list(spilled.take([3, 17, 100])) == [in_memory[3], in_memory[17], in_memory[100]]
        assert list(spilled.batches[0][::-1]) == list(spilled.batches[0])[::-1]
    scores = [df.train(pairs, classifier=classifier, jobs=1).probabilities(pairs) for pairs in (spilled, in_memory)]
    np.testing.assert_allclose(*scores, atol=1e-5)


@pytest.mark.parametrize("filters", [["length:min=5"], ["strip-cue", "length:max=7"]])
def test_filters_give_the_same_on_disk_and_on_workers(make_pairs, request, monkeypatch, filters):
    records = make_pairs(90)
    for record in records[40::7]:
        record |= {"right": f"because {record['right']}", "cue": "because", "type": "explicit"}
    dropped = [], []
    plain = df.filter(records, filters, on_drop=lambda *each: dropped[0].append(each), jobs=1)
    request.getfixturevalue("tiny_shards")
    monkeypatch.setattr(filtering, "_WORTH_SENDING", 1)
    spread = df.filter(records, filters, on_drop=lambda *each: dropped[1].append(each), jobs=2)
    assert 0 < len(plain) < len(records)
    assert (list(spread), spread.funnel, dropped[1]) == (list(plain), plain.funnel, dropped[0])


def test_pairs_on_disk_outlast_the_cache_and_leave_nothing_behind(sample, tiny_shards, tmp_path, monkeypatch):
    monkeypatch.setenv("DISCOFRAME_CACHE", str(tmp_path))
    pairs = df.mine(sample, jobs=1)
    assert df.clear_cache() > 0
    assert list(df.cache_sizes()) == ["scratch"] and len(list(pairs)) == 150
    del pairs
    gc.collect()
    assert df.cache_sizes() == {}


def test_a_pickle_of_pairs_on_disk_holds_the_pairs(sample, tiny_shards):
    pairs = df.mine(sample, jobs=1, cache=False)
    expected, data = list(pairs), pickle.dumps(pairs)
    del pairs
    gc.collect()
    assert list(pickle.loads(data)) == expected


def test_hidden_columns_stay_hidden_in_every_form():
    [seen] = df.PairSet.of([("a", "b", "cause")]).batches
    assert seen.codes("label")[0] == ["cause"]
    assert seen.blind().codes("label")[0] == [None]
    assert [record.label for piece in seen.blind().pieces() for record in piece.records()] == [None]


def test_saved_pairs_come_back_whole(sample, tmp_path):
    pairs = df.mine(sample, jobs=1)
    pairs.save(tmp_path / "pairs.jsonl.gz")
    assert json.loads(gzip.decompress((tmp_path / "pairs.jsonl.gz").read_bytes()).splitlines()[0])["doc"] == "ferry"
    assert list(df.read_pairs(tmp_path / "pairs.jsonl.gz")) == list(pairs)


def test_ranges_without_context_keep_their_offsets():
    ranges = {"left": [[10, 17]], "right": [[26, 28], [35, 40]]}
    [pair] = df.PairSet.of([{"left": "We left", "right": "it froze", "ranges": ranges}])
    assert list(pair.right.pieces()) == [(26, "it"), (35, "froze")]


def test_text_edited_by_hand_wins_over_its_stale_ranges():
    [record] = df.mine({"text": "We left because it froze."}, jobs=1).records()
    [pair] = df.PairSet.of([record.to_dict() | {"right": "it hails"}])
    assert [sentence.text for sentence in pair.context] == ["We left", "it hails"]


def test_pairs_go_to_a_data_frame_and_back(sample):
    pairs = df.mine(sample, jobs=1)
    frame = pairs.to_frame()
    assert frame.label.value_counts().to_dict() == pairs.label_counts()
    assert list(df.PairSet.of(frame)) == list(pairs)
    assert df.train(frame, jobs=1).labels == ("cause", "contrast", "no-relation")


def test_text_stays_text_in_a_notebook():
    html = df.PairSet.of([("<script>x</script>", "b", "<i>")])._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html and "<i>" not in html


def test_a_bare_pair_of_strings_is_refused_with_the_right_form():
    with pytest.raises(df.DiscoFrameError, match=r"list of \(left, right\)"):
        df.PairSet.of(("We left", "it froze"))
