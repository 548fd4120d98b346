import gzip
import json

import numpy as np
import pytest

import discoframe as df
from discoframe.data import pairset


@pytest.fixture
def tiny_shards(monkeypatch):
    monkeypatch.setattr(pairset, "SHARD_ROWS", 16)
    monkeypatch.setattr(pairset, "SHARDS_IN_MEMORY", 1)


def test_pairs_on_disk_are_the_same_as_pairs_in_memory(sample, request):
    in_memory = df.mine(sample, jobs=1)
    request.getfixturevalue("tiny_shards")
    spilled = df.mine(sample, jobs=1)
    assert len(spilled.batches) > 5
    assert list(spilled) == list(in_memory) == list(spilled)
    assert list(spilled.take([3, 17, 100])) == [in_memory[3], in_memory[17], in_memory[100]]
    scores = [df.train(pairs, jobs=1).probabilities(in_memory) for pairs in (spilled, in_memory)]
    np.testing.assert_allclose(*scores, atol=1e-5)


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
