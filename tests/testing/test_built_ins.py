import json

import docx
import pytest
from matplotlib.figure import Figure

import discoframe as df
from discoframe import testing

ELSEWHERE = {"transformer", "embeddings", "label-shift", "cloze", "llm", "brat"}
"""tests/plugins/huggingface/test_contract.py checks the first four, with an encoder that is small enough to be quick.
`llm` needs a server: see tests/plugins/llm/test_llm.py.
`brat` reads two files, and the checks copy only one: see tests/plugins/readers/test_brat.py."""
ENTRIES = [(entry.kind, entry.name) for entry in df.Registry(installed=False).entries() if entry.name not in ELSEWHERE]
STRETCH = {"RawText": "Zoë left", "CharacterSpanList": [[0, 8]]}
FILES = {
    "text": ("a.txt", "Zoë left the café.\n\nIt was shut.\n"),
    "jsonl": ("a.jsonl", '{"left": "Zoë left", "right": "it froze", "label": "cause"}\n' * 2),
    "table": ("a.csv", 'left,right,label\n"Zoë, sadly, left",it froze,cause\n'),
    "markdown": ("a.md", "# Zoë\n\nShe left the **café**.\n"),
    "html": ("a.html", "<h1>Zoë</h1><p>She left the café.\n"),
    "rels": (
        "a.rels",
        "doc\tunit1_toks\tunit2_toks\tunit1_txt\tunit2_txt\ts1_toks\ts2_toks\tunit1_sent\tunit2_sent\tlabel\n"
        "d\t1-2\t3,5\tZoë left\tit <*> froze\t1-2\t3-5\tZoë left\tit all froze\tcause\n",
    ),
    "conllu": (
        "a.conllu",
        "1\tZoë\tZoë\tPROPN\tNNP\t_\t2\tnsubj\t_\t_\n2\tleft\tleave\tVERB\tVBD\t_\t0\troot\t_\t_\n\n",
    ),
    "tok": ("a.tok", "1\tZoë" + "\t_" * 7 + "\tSeg=B-seg\n2\tleft" + "\t_" * 7 + "\tSeg=O\n"),
    "ptb": ("a.ptb", "(ROOT (S (NP (NNP Zoë)) (VP (VBD left)) (. .)))\n"),
    "rst": (
        "a.rs3",
        '<rst><header><relations><rel name="cause" type="rst"/></relations></header><body>'
        '<segment id="1">Zoë left</segment><segment id="2" parent="1" relname="cause">as it froze .</segment>'
        "</body></rst>",
    ),
    "pdtb": (
        "a.csv",
        "Relation,Section,FileNumber,Arg1_SpanList,Arg1_RawText,Arg2_SpanList,Arg2_RawText\n"
        "EntRel,2,1,0..8,Zoë left,16..24,it froze\n",
    ),
    "conll16": (
        "relations.json",
        json.dumps({"Arg1": STRETCH, "Arg2": STRETCH, "DocID": "d", "Type": "Implicit", "Sense": ["Contingency"]}),
    ),
    "wsd": (
        "a.xml",
        '<corpus lang="en"><text id="d"><sentence><wf lemma="Zoë" pos="NOUN">Zoë</wf>'
        '<instance lemma="set_off" pos="VERB">set off</instance></sentence></text></corpus>',
    ),
    "gigaword": ("a", '<DOC id="a" type="story">\n<TEXT>\n<P>\nZoë &amp; Al left.\n</P>\n</TEXT>\n</DOC>\n'),
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Checked together, since each call starts a process."""
    folder = tmp_path_factory.mktemp("samples")
    for reader, (name, text) in FILES.items():
        (folder / reader).mkdir()
        (folder / reader / name).write_text(text, "utf-8")
    samples = {reader: [folder / reader / name] for reader, (name, _) in FILES.items()}
    samples["parquet"] = [folder / "a.parquet"]
    df.read_pairs(samples["jsonl"]).save(folder / "a.parquet")
    samples |= {"word": [folder / "a.docx"], "pdf": [folder / "a.pdf"]}
    (word := docx.Document()).add_paragraph("Zoë left the café.")
    word.save(folder / "a.docx")
    (figure := Figure()).text(0.2, 0.5, "We left the hall.")
    figure.savefig(folder / "a.pdf")
    names = dict.fromkeys(name for _, name in ENTRIES)
    choices = [f"{name}:passes=2" if name == "neural" else name for name in names]
    found = testing.check(*choices, samples=samples, registry=df.Registry(installed=False))
    return {(report.kind, report.name): report for report in found}


@pytest.mark.parametrize(("kind", "name"), ENTRIES)
def test_every_built_in_passes(reports, kind, name):
    report = reports[kind, name]
    assert not report.failures, str(report)
    if report.lacking:
        assert "discoframe fetch" in report.lacking or "pip install" in report.lacking or "download" in report.lacking
        pytest.skip(report.lacking)
    if kind == "reader":
        assert {outcome.state for outcome in report.outcomes} == {"passed"}
