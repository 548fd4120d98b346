"""Every public corpus loads with no options, and trains a model."""

from itertools import islice

import pytest

import discoframe as df

PAIRS = {
    "disrpt/deu.rst.pcc_*.rels": 2405,
    "disrpt/eng.dep.scidtb_*.rels": 7993,
    "disrpt/eng.erst.gum_*.rels": 3708,
    "disrpt/eng.pdtb.tedm_*.rels": 178,
    "disrpt/eng.sdrt.stac_*.rels": 10725,
    "gum/*/rels": 12342,
    "gum/*/pdtb": 13562,
    "gum/*/rsd": None,
    "gum/dev/rs4": None,
    "gum/dev/dis": None,
    "gum7": 15504,
    "ted-mdb": 180,
}
"""The number of rows in the files, where a row is a pair."""

DOCUMENTS = {
    "raw": 16304,
    "gum/*/conllu": 223,
    "gum/*/ptb": 223,
    "gum/*/pdtb/raw/*": 223,
    "segmentation/*/*.ref": 90,
    "wsd/*/*.xml": 6,
}


def assert_learns(pairs):
    sample = pairs.take(range(0, len(pairs), len(pairs) // 1000 + 1))
    scores = df.evaluate(df.train(sample, jobs=1), sample, jobs=1)
    assert scores.accuracy > scores.majority


@pytest.mark.parametrize("path", PAIRS)
def test_a_corpus_of_pairs_loads_with_every_row_accounted_for_and_trains(data, path):
    pairs = df.read_pairs(data / path)
    read = pairs.funnel[-1]
    assert read.taken == (PAIRS[path] or read.taken)
    assert len(pairs) == read.taken - read.dropped.total() > 0.8 * read.taken
    assert_learns(pairs)


@pytest.mark.parametrize("path", DOCUMENTS)
def test_a_corpus_of_documents_loads_and_what_is_mined_from_it_trains(data, path):
    documents = iter(df.read_documents(data / path))
    first = list(islice(documents, 12))
    # Some readers leave out GUM's masked documents, which are fewer than a tenth.
    assert 0.9 * DOCUMENTS[path] < len(first) + sum(1 for _ in documents) <= DOCUMENTS[path]
    assert_learns(df.mine(first, jobs=1))
