import discoframe as df

SENTENCES = [
    "The dough rose.",
    "But the oven stayed cold.",
    "The loaf sank because the yeast was old.",
    "However, the comet returned.",
    "Its tail was long.",
    "Its orbit is wide.",
]


def kept(topics, miner):
    document = df.Document.from_sentences("d", SENTENCES, topic=topics)
    pairs = df.mine(document, miners=miner, filters="topic", jobs=1)
    return list(pairs), dict(pairs.funnel[-1].dropped)


def test_related_spans_must_share_a_topic():
    pairs, dropped = kept([0, 0, 0, 1, 1, 1], "cues")
    assert [pair.cue for pair in pairs] == ["but", "because"]
    assert dropped == {"crosses a topic boundary": 1}


def test_unrelated_spans_must_not_share_a_topic():
    miner = "no-relation:every=1"
    assert kept([0] * 6, miner) == ([], {"same topic": 1})
    pairs, dropped = kept([0, 0, 0, 1, 1, 1], miner)
    assert ([pair.label for pair in pairs], dropped) == ([df.NO_RELATION], {})


def test_topics_are_found_while_mining_raw_text(cli, write):
    path = write("text.txt", "Dough needs flour. " * 8 + "But comets have tails. " + "Comets have tails. " * 7)
    assert len(cli("mine", path, "--miner", "cues", "--jobs", 1).records) == 1
    assert "crosses a topic boundary" in cli("mine", path, "--miner", "cues", "--filter", "topic", "--jobs", 1).error


def test_stored_pairs_are_refused_with_the_remedy(cli, write):
    path = write("pairs.jsonl", [{"left": "It froze", "right": "we left", "label": "cause"}])
    assert "discoframe mine TEXT --filter topic" in cli("filter", path, "--filter", "topic").error
