"""Input on which users of other discourse tools have reported wrong results."""

import pytest

import discoframe as df

TEXTS = [
    "The pump  stopped,because a fuse (the old one) blew.",
    "İpek and İsmail left İzmir because the İnönü bridge fell.",
    "We cheered 🎉👩‍👩‍👧 because the team 🏆 won.",
    "It rained.\r\n\r\nThe match\r\nstopped because\r\nthe pitch flooded.\r\n",
    "\ufeffThe match stopped because the pitch flooded.",
]


@pytest.mark.parametrize("text", TEXTS)
def test_ranges_index_the_text_as_given(cli, write, text):
    [record] = cli("mine", write("a.jsonl", [{"text": text}]), "--miner", "cues", "-j", 1).records
    for side in ("left", "right", "cue"):
        assert " ".join(text[start:end] for start, end in record["ranges"][side]) == record[side] != ""


@pytest.mark.parametrize("text", TEXTS)
def test_a_text_files_ranges_count_every_character_but_its_byte_order_mark(cli, write, text):
    [record] = cli("mine", write("a.txt", text), "--miner", "cues", "-j", 1).records
    [(start, end)] = record["ranges"]["cue"]
    assert text.removeprefix("\ufeff")[start:end] == "because"


def test_a_text_without_relations_and_an_empty_file_do_not_stop_the_batch(cli, write):
    files = [write("a.txt", "Gates open early."), write("b.txt", ""), write("c.jsonl", ""), write("d.txt", TEXTS[0])]
    assert [record["doc"] for record in cli("mine", *files, "-j", 1).records] == ["d"]


def test_an_abbreviation_does_not_end_a_sentence(cli, write):
    path = write("a.txt", "Some crops, e.g. barley, failed because June was dry.")
    [document] = cli("annotate", path, "--layer", "sentence", "-j", 1).records
    assert len(document["sentences"]) == 1
    assert cli("mine", path, "-j", 1).records[0]["left"] == "Some crops, e.g. barley, failed"


def test_labels_that_differ_in_case_and_spacing_are_one(write):
    rows = [{"left": "a", "right": "b", "label": label} for label in ("reason", "Reason", "reason ", "result")]
    assert df.read_pairs(write("a.jsonl", rows)).label_counts() == {"reason": 3, "result": 1}
    assert df.train(rows, jobs=1).labels == ("reason", "result")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_windows_file_gives_the_result_of_utf_8(cli, write, encoding):
    text = "Zoë’s café shut because the “new” oven – a €900 one – broke."
    expected = cli("mine", write("a.txt", text), "-j", 1).records
    assert cli("mine", write("a.txt", text.encode(encoding)), "-j", 1).records == expected != []


def test_every_row_read_is_accounted_for(cli, write):
    rows = [
        "We left,it froze,reason,implicit",
        "We sat,Jo stood,contrast,implicit",
        "We left,it froze,reason,explicit",
        "We left,,reason,implicit",
        "__ ____,__ _____,reason,implicit",
        "left,right,label,type",
        "We left,it froze,list,implicit",
        "We left,it froze,raeson,implicit",
        "We left,it froze,,implicit",
        "Go,it froze,reason,implicit",
    ]
    path = write("a.csv", "\n".join(["left,right,label,type", *rows]))
    labels = write("map.toml", '[labels]\nreason = "cause"\ncontrast = "contrast"\nlist = ""')
    ran = cli("train", path, "-o", "model", "--type", "implicit", "--labels", labels, "--filter", "length", "-j", 1)
    funnel = df.load("model").funnel
    assert [stage.taken for stage in funnel] == [len(rows), *(stage.kept for stage in funnel[:-1])]
    reasons = [reason for stage in funnel for reason in stage.dropped.elements()]
    assert (funnel[-1].kept, len(set(reasons))) == (2, 8)
    assert all(reason[:20] in ran.err for reason in reasons)


def test_the_connectives_alone_need_no_training(cli, write):
    path = write("a.txt", "We left because it froze. We sat down, but Jo stood up.")
    assert [record["cue"] for record in cli("mine", path, "--miner", "cues", "-j", 1).records] == ["because", "but"]


def test_ones_own_unlabelled_pairs_can_be_filtered_and_encoded_with_no_training(cli, write):
    path = write("a.csv", "left,right\nWe left,It froze\nGo,now\n")
    assert [record["left"] for record in cli("filter", path, "--filter", "length", "-j", 1).records] == ["We left"]
    assert cli("encode", path, "--encoder", "words", "-j", 1).records[0]["right"] == ["it", "froze"]
