import pytest

import discoframe as df

TEXTS = {
    name: " ".join(f"The {name} counted {n} {'big ' * (n % 3)}boats." for n in range(30)) + " But it rained."
    for name in ("pilot", "keeper", "café owner")
}
MINER = "cross-document:every=5"


@pytest.fixture
def corpus(write):
    return write("corpus.jsonl", [{"id": name, "text": text} for name, text in TEXTS.items()])


def test_each_span_is_a_cueless_sentence_of_its_own_document_used_once(cli, corpus):
    records = cli("mine", corpus, "--miner", MINER, "--jobs", 1).records
    assert len(records) > 15
    for record in records:
        assert record["label"] == "no-relation-across-documents"
        assert record["doc"] != record["right_doc"]
        assert record["left"] + "." in TEXTS[record["doc"]]
        assert record["right"] + "." in TEXTS[record["right_doc"]]
    spans = [record[side] for record in records for side in ("left", "right")]
    assert len(set(spans)) == len(spans)
    assert not any("rained" in span for span in spans)


def test_pairs_survive_saving_reading_and_annotating(cli, corpus):
    assert cli("mine", corpus, "--miner", MINER, "--filter", "topic", "--jobs", 1, "-o", "pairs.jsonl").code == 0
    stored = df.read_pairs("pairs.jsonl")
    assert list(stored) == list(df.mine(corpus, miners=MINER, jobs=1))

    class Numbers:
        requires = frozenset({"token"})

        def apply(self, pairs):
            return [pair.replace(right=pair.right.keep_tokens(lambda token: token.text.isdigit())) for pair in pairs]

    narrowed = df.filter(stored, filters=[Numbers()], jobs=1)
    assert [(pair.left.text, pair.right.text, pair.right_doc) for pair in narrowed] == [
        (pair.left.text, *filter(str.isdigit, pair.right.text.split()), pair.right_doc) for pair in stored
    ]


def test_the_seed_decides_the_pairs(corpus):
    first, again, other = (list(df.mine(corpus, miners=MINER, seed=seed, jobs=1)) for seed in (1, 1, 2))
    assert first == again != other


def test_one_document_among_empty_ones_gives_no_pair():
    documents = [df.Document("pilot", TEXTS["pilot"]), df.Document("empty", "")]
    assert [pair.cue for pair in df.mine(documents, miners=["cues", MINER], jobs=1)] == ["but"]
