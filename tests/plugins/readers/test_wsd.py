import pytest

import discoframe as df

CORPUS = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus lang="en"><text id="d0"><sentence>
<wf lemma="we" pos="PRON">We</wf> <instance id="t0" lemma="set_off" pos="VERB">set off</instance>
</sentence></text></corpus>"""


def test_a_sense_corpus_is_told_by_its_start_and_keeps_its_layers(write):
    [document] = df.read_documents(write("small.xml", CORPUS))
    assert (document.id, document.text) == ("small/d0", "We set off")
    assert document.sentences[0].tokens[1] == df.Token("set off", 3, 10, "VERB", "set_off")


def test_a_cut_file_is_refused(write):
    with pytest.raises(df.DiscoFrameError, match="not well-formed XML"):
        list(df.read_documents(write("small.xml", CORPUS[:-20])))
