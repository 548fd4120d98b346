import json
import threading

import numpy as np
import pytest

import discoframe as df
from discoframe.stages import sharding


def test_results_do_not_depend_on_the_number_of_workers(sample):
    texts = [json.loads(line)["text"] for line in sample.read_text().splitlines()]
    documents = [df.Document(str(n), " ".join(texts[n % 30 :]) + " " * 80_000) for n in range(60)]
    one, two = (df.mine(documents, jobs=jobs) for jobs in (1, 2))
    assert len(one) > 3000
    assert list(one.records()) == list(two.records())
    assert one.funnel == two.funnel


def test_the_funnel_accounts_for_everything(sample):
    pairs = df.mine(sample, filters="length:min=4", jobs=1)
    read, cues, distant, length = pairs.funnel
    assert all(stage.taken == stage.kept + stage.dropped.total() for stage in pairs.funnel)
    assert (read.kept, cues.kept + distant.kept, length.kept) == (30, length.taken, len(pairs))
    assert length.dropped.total() > 0


@pytest.mark.parametrize(("reader", "gap"), [("text", "\n\n"), ("text", "\r\n"), ("text:lines=sentences", "\n")])
def test_one_large_text_is_shared_out_and_offsets_count_from_its_start(write, reader, gap):
    filler = gap.join(["It was very, very cold there."] * 50)
    text = gap.join(f"Zoë left on day {n} because it froze.{gap}{filler}" for n in range(3500))
    path, events = write("book.txt", text), []

    class Watcher:
        @df.hookimpl
        def discoframe_progress(self, event):
            events.append(event.task)

    pairs = df.mine(path, miners="cues", reader=reader, jobs=1, registry=df.Registry([Watcher()]))
    assert events.count("mine") > 2
    assert pairs.funnel[0].kept == 1 and set(pairs.column("doc")) == {"book"}
    assert list(pairs) == list(df.mine(df.read_documents(path, reader=reader), miners="cues", jobs=1))
    assert len(pairs) == text.count("because") and text[slice(*pairs[-1].left.ranges[0])] == pairs[-1].left.text


def test_workers_read_files_with_the_same_counts_and_messages(write, sample, monkeypatch, tmp_path):
    monkeypatch.setattr(sharding, "GROUP_BYTES", 1)
    monkeypatch.chdir(tmp_path)
    for number, line in enumerate(sample.read_text().splitlines()[:6]):
        write(f"corpus/{number}.jsonl", line + "\n" + "{broken" * (number == 4))
    write("corpus/pairs.jsonl", [{"left": "a", "right": "b"}])
    for jobs in (1, 2):
        with pytest.raises(df.DiscoFrameError, match=r"^corpus/4\.jsonl, line 2: "):
            df.mine("corpus", jobs=jobs)
    one, two = (df.mine("corpus", jobs=jobs, skip_bad_files=True, cache=jobs == 1) for jobs in (1, 2))
    assert list(one) == list(two) and one.funnel == two.funnel
    assert [(stage.taken, stage.kept) for stage in one.funnel[:2]] == [(7, 5), (5, 5)]


def test_a_miners_extra_fields_are_the_same_from_memory_and_from_a_file(write):
    class Miner:
        def mine(self, document, seed):
            return [df.Pair.of("a", "b", meta={"at": (1, 2), "score": np.float64(0.5), "id": 2**70})]

    for text in ({"text": "text"}, write("a.txt", "text")):
        pairs = df.filter(df.mine(text, miners=Miner(), jobs=1), "length:min=1", cache=True, jobs=1)
        assert pairs[0].meta == {"at": [1, 2], "score": 0.5, "id": 2**70}


def test_a_miner_may_give_numpy_values(write):
    class Miner:
        def mine(self, document, seed):
            left, right = (df.Span.of(document, [tuple(each)]) for each in np.array([[0, 2], [3, 7]]))
            return [df.Pair(left, right, label=np.array(["cause"])[0])]

    [pair] = df.mine(write("a.txt", "We left."), miners=Miner(), jobs=1)
    assert (pair.label, pair.right.text, pair.right.ranges) == ("cause", "left", ((3, 7),))


def test_a_component_that_cannot_go_to_workers_gives_a_message(write):
    class Miner:
        lock = threading.Lock()

        def mine(self, document, seed):
            return []

    with pytest.raises(df.DiscoFrameError, match="cannot be sent between processes"):
        df.mine(write("a.txt", "text"), miners=Miner(), executor="local")


@pytest.mark.parametrize("name", ["pairs.jsonl", "pairs.parquet"])
def test_a_pair_takes_its_neighbouring_sentences_along(cli, write, name):
    write("a.txt", "One. Two. We left because it froze. Four.")
    assert cli("mine", "a.txt", "--miner", "cues", "--neighbours", "2", "-o", name).code == 0
    [pair] = df.filter(name, "strip-cue", jobs=1)
    assert pair.neighbours == df.Neighbours(("One.", "Two."), ("Four.",))
    assert df.mine("a.txt", miners="cues", jobs=1)[0].neighbours is None
