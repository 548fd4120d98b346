import re
import runpy
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df

WE_LEFT, IT_FROZE = "(S (NP we/PRP) (VP left/VBD))", "(S (NP it/PRP) (VP froze/VBD))"
JO_STAYED, BECAUSE = "(S (NP Jo/NNP) (VP stayed/VBD))", f"(SBAR because/IN {IT_FROZE})"
CAUSE = f"(S (NP we/PRP) (VP left/VBD {BECAUSE}))"
REPORTED = f"(S (NP Jo/NNP) (VP said/VBD (SBAR {CAUSE})) ./.)"
PREDICATES = "(S (NP Jo/NNP) (VP (VP ran/VBD far/RB) ,/, but/CC (VP fell/VBD down/RP)))"


def bracketed(tree):
    return re.sub(r"([^\s()]+)/([^\s()]+)", r"(\2 \1)", f"(ROOT {tree})")


def pair_of(tree, cue, layer=None):
    """The pair of everything before the cue and everything after it, or on each side of a fronted cue's comma."""
    words = re.findall(r"([^\s()]+)/", tree)
    text = " ".join(words)
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    document = df.Document.from_sentences("d", [text], token=[tokens], tree=[layer or bracketed(tree)])
    start = text.index(cue)
    end = start + len(cue)
    left, right = (0, len(text[:start].rstrip(" ,;"))), (len(text) - len(text[end:].lstrip(" ,")), len(text))
    if not start:
        left, right = (end + 1, text.index(" ,")), (text.index(" ,") + 3, len(text))
    spans = [df.Span.of(document, [side]) for side in (left, right)]
    return df.Pair(*spans, doc="d", label="cause", cue=cue, cue_ranges=((start, end),))


def trim(tree, cue, rules="clauses"):
    [pair] = df.filter([pair_of(tree, cue)], f"syntax:rules={rules}", jobs=1)
    return f"{pair.left.text} | {pair.right.text}"


CASES = {
    "a reporting clause before": (REPORTED, "because", "we left | it froze"),
    "a report with that": (f"(S (NP Jo/NNP) (VP said/VBD (SBAR that/IN {CAUSE})))", "because", "we left | it froze"),
    "a reported question": (
        f"(S (NP Jo/NNP) (VP asked/VBD (SBAR whether/IN {CAUSE})))",
        "because",
        "we left | it froze",
    ),
    "a report whose cue is attached beside its clause": (
        f"(S (NP Jo/NNP) (VP said/VBD (SBAR that/IN {WE_LEFT} {BECAUSE})))",
        "because",
        "we left | it froze",
    ),
    "a reporting clause after": (f"(S {CAUSE} ,/, (NP Jo/NNP) (VP said/VBD))", "because", "we left | it froze"),
    "a reporting clause inside": (
        f"(S (NP we/PRP) (PRN ,/, (S (NP Jo/NNP) (VP said/VBD)) ,/,) (VP left/VBD {BECAUSE}))",
        "because",
        "we left | it froze",
    ),
    "a reporting clause that ends a conjunct": (
        f"(S (S {WE_LEFT} ,/, (NP Jo/NNP) (VP said/VBD)) ,/, but/CC {IT_FROZE})",
        "but",
        "we left | it froze",
    ),
    "saying that is itself explained": (
        f"(S (NP Jo/NNP) (VP said/VBD (NP nothing/NN) {BECAUSE}))",
        "because",
        "Jo said nothing | it froze",
    ),
    "the subject of an infinitive": (
        f"(S (NP we/PRP) (VP had/VBD (S (VP to/TO (VP go/VB {BECAUSE})))))",
        "because",
        "we had to go | it froze",
    ),
    "a copula": (f"(S (NP that/DT) (VP is/VBZ (SBAR why/WRB {CAUSE})))", "because", "that is why we left | it froze"),
    "a relative clause": (
        f"(S (NP we/PRP) (VP met/VBD (NP (NML Jo/NNP) (SBAR (WHNP who/WP) (S (VP left/VBD {BECAUSE}))))))",
        "because",
        "who left | it froze",
    ),
    "clauses on either side": (f"(S {JO_STAYED} and/CC {CAUSE} ;/: {JO_STAYED})", "because", "we left | it froze"),
    "two predicates of one subject": (PREDICATES, "but", "Jo ran far | fell down"),
    "a list of clauses": (
        f"(S {JO_STAYED} ,/, and/CC {WE_LEFT} ,/, but/CC {IT_FROZE} ,/, so/IN {JO_STAYED})",
        "but",
        "we left | it froze",
    ),
    "a parenthetical after the cue": (
        f"(S {WE_LEFT} ,/, but/CC (PRN alas/UH) {IT_FROZE})",
        "but",
        "we left | alas it froze",
    ),
    "a citation": (f"(S {WE_LEFT} but/CC {IT_FROZE} (PRN [/-LRB- 4/CD ]/-RRB-))", "but", "we left | it froze"),
    "a fronted cue": (
        f"(S (S (SBAR although/IN {IT_FROZE}) ,/, (NP we/PRP) (VP left/VBD)) and/CC {JO_STAYED})",
        "although",
        "it froze | we left",
    ),
    "an adverb as the cue": (
        f"(S (NP Jo/NNP) (VP said/VBD (S {IT_FROZE} and/CC (ADVP thus/RB) {WE_LEFT})))",
        "and thus",
        "it froze | we left",
    ),
    "a cue of two words": (
        "(S (NP Jo/NNP) (VP said/VBD (SBAR (S (NP we/PRP) (VP left/VBD (PP because/IN of/IN (NP ice/NN)))))))",
        "because of",
        "we left | ice",
    ),
}


@pytest.mark.parametrize(("tree", "cue", "spans"), CASES.values(), ids=CASES)
def test_the_default_rules_keep_the_whole_clauses_that_the_cue_joins(tree, cue, spans):
    assert trim(tree, cue) == spans


@pytest.mark.parametrize(
    ("tree", "cue", "spans"),
    [
        (REPORTED, "because", "left | it froze"),
        (PREDICATES, "but", "ran far | fell down"),
        (CASES["a parenthetical after the cue"][0], "but", "we left | alas"),
        (CASES["an adverb as the cue"][0], "and thus", "Jo said it froze | we left"),
    ],
)
def test_the_papers_rules_keep_the_phrases_beside_but_and_because(tree, cue, spans):
    assert trim(tree, cue, "paper") == spans


def test_pairs_with_no_cue_or_two_sentences_pass_unchanged_and_need_no_parser(monkeypatch):
    monkeypatch.setattr("discoframe_plugins.annotators.stanza.StanzaAnnotator.check", lambda self: None)
    monkeypatch.setattr("discoframe_plugins.annotators.stanza.StanzaAnnotator.annotate", None)
    pairs = [*df.mine(df.Document("d", "Jo said we left. However, it froze.")), df.Pair.of("Jo said so", "we left")]
    assert [(pair.left.text, pair.right.text) for pair in df.filter(pairs, "syntax")] == [
        ("Jo said we left", "it froze"),
        ("Jo said so", "we left"),
    ]


@pytest.mark.parametrize(("layer", "reason"), [("(S (NN a)", "cannot be read"), ("(S (NN a))", "leaf for each token")])
def test_a_stored_tree_that_does_not_fit_is_counted(layer, reason):
    [found] = df.filter([pair_of(CAUSE, "because", layer)], "syntax").funnel[-1].dropped
    assert reason in found


LEAVES = st.sampled_from(["we/PRP", "said/VBD", "is/VBZ", "and/CC", ",/,", ";/:", "which/WDT", "é/NN"])
LABELS = st.sampled_from(["S", "NP", "VP", "SBAR", "PRN", "FRAG"])


@st.composite
def trees(draw):
    nodes = ["Jo/NNP", *draw(st.lists(LEAVES, max_size=5)), "but/CC", *draw(st.lists(LEAVES, max_size=5)), "ran/VBD"]
    while len(nodes) > 1:
        start = draw(st.integers(0, len(nodes) - 1))
        end = start + draw(st.sampled_from([2, 1, 3]))
        nodes[start:end] = [f"({draw(LABELS)} {' '.join(nodes[start:end])})"]
    return nodes[0]


@given(trees(), st.sampled_from(["clauses", "paper"]))
def test_any_tree_narrows_each_span_and_leaves_it_a_word(tree, rules):
    before = pair_of(tree, "but")
    [after] = df.filter([before], f"syntax:rules={rules}", jobs=1)
    for old, new in ((before.left, after.left), (before.right, after.right)):
        assert any(map(str.isalpha, new.text))
        assert new.text == old.narrow(new.ranges).text


@pytest.mark.parametrize("order", list(permutations(["topic", "syntax", "pos"])), ids="-".join)
def test_filters_work_together_in_any_order(write, order):
    [pair] = df.mine(write("a.ptb", bracketed(REPORTED)), filters=order, jobs=1)
    assert (pair.left.text, pair.right.text) == ("left", "froze")


def test_pairs_stored_with_their_trees_are_trimmed_later(cli, write):
    cli("mine", write("a.ptb", bracketed(REPORTED)), "-o", "pairs.jsonl")
    assert [pair["left"] for pair in cli("filter", "pairs.jsonl", "--filter", "syntax").records] == ["we left"]


def test_on_gums_trees_the_default_rules_beat_the_papers_and_no_trimming(data):
    table = runpy.run_path(Path(__file__).parents[3] / "examples" / "blair-goldensohn-2007" / "table3.py")
    found = list(table["cases"](data / "gum", "ptb"))
    for cue, size, least in (("but", 337, 70), ("because", 195, 76)):
        cases = [case for case in found if case.pair.cue == cue]
        none, paper, default = [table["scores"](table["counts"](cases, f).sum(0)) for f in table["RULES"].values()]
        assert len(cases) == size
        assert default[2] >= least
        assert default[2] > paper[2]
        assert default[3] > none[3]
