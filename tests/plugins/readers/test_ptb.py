import pytest

import discoframe as df

TREES = """*x* A notice (with brackets *x*

( (S (NP-SBJ-1 (NNP Zoë))
     (VP (VBD left) (S (NP (-NONE- *-1)) (VP (-NONE- *?*)))
         (SBAR (IN because) (S (NP (PRP
                                    it)) (VP (VBD froze)))))
     (. .) ))
(ROOT (NP (-LRB- -LRB-) (CD 1\\/2)(-RRB- -RRB-)))
(())
"""


def test_a_file_is_a_document_with_its_tokens_tags_and_trees(write):
    [document] = df.read_documents(write("wsj_0001.mrg", TREES))
    first, second = document.sentences
    assert (document.id, document.text) == ("wsj_0001", "Zoë left because it froze . ( 1/2 )")
    assert first.layer("tree") == (
        "(ROOT (S (NP-SBJ-1 (NNP Zoë)) (VP (VBD left) (SBAR (IN because) (S (NP (PRP it)) (VP (VBD froze))))) (. .)))"
    )
    assert [(token.text, token.pos) for token in second.tokens] == [("(", "-LRB-"), ("1/2", "CD"), (")", "-RRB-")]


def test_the_trees_of_a_file_need_no_parser(cli, write, monkeypatch, tmp_path):
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path / "nothing"))
    path = write("a.ptb", TREES)
    assert cli("annotate", path, "--layer", "tree").records[0]["sentences"][0]["tree"].count("NP-SBJ-1") == 1
    assert [pair["right"] for pair in cli("mine", path, "--filter", "syntax").records] == ["it froze"]


def test_layers_can_be_left_to_annotators(write):
    [document] = df.read_documents(write("a.ptb", TREES), reader="ptb:layers=token")
    assert set(document.layers) == {"sentence", "token"}


def test_a_layer_that_the_format_lacks_is_refused(cli, write):
    assert 'Did you mean "tree"' in cli("annotate", write("a.ptb", TREES), "--reader", "ptb:layers=trees").error


def test_a_masked_document_is_dropped_and_counted(cli, write):
    path = write("a.ptb", "(ROOT (S (NP (PRP __)) (VP (VBD ____)) (. _)))")
    ran = cli("annotate", path)
    assert ran.records == []
    assert "1 text is masked" in ran.err
    assert len(cli("annotate", path, "--reader", "ptb:keep_masked=true").records) == 1


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("(S (NN a)\n(S (NN b))", "never closed"),
        ("(S (NN a)))", '")" stands outside'),
        ("Plain prose.", '"Plain" stands outside'),
        ("(S a (NN b))", "no tag"),
        ("(S (NN a)b)", "no tag"),
        ("(S (a) (NN b))", "no tag"),
        pytest.param("(S " * 10_000 + "(NN a)" + ")" * 10_000, "nested over 1,000 deep", id="deep"),
    ],
)
def test_a_broken_tree_is_refused_with_its_line(cli, write, text, problem):
    error = cli("annotate", write("a.ptb", f"(S (NN fine))\n\n{text}")).error
    assert "a.ptb, line 3" in error
    assert problem in error


def test_the_deepest_tree_allowed_can_be_trimmed(write):
    clause = "(S (NP (PRP we)) (VP (VBD left) (SBAR (IN because) (S (NP (PRP it)) (VP (VBD froze))))))"
    path = write("a.ptb", "(S " * 994 + clause + ")" * 994)
    assert [pair.left.text for pair in df.mine(path, miners="cues", filters="syntax")] == ["we left"]


def test_gums_trees_have_the_words_of_its_conllu_files(data):
    trees, rows = [df.read_documents(data / "gum" / "dev" / kind) for kind in ("ptb", "conllu")]
    words = [{each.id: [s.words for s in each.sentences] for each in documents} for documents in (trees, rows)]
    assert len(words[0]) == 30
    assert words[0] == words[1]
