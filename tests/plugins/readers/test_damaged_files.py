"""Whatever is done to a file, its reader gives sound items or the user's error. It never crashes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import discoframe as df

STRETCH = {"RawText": "We left", "CharacterSpanList": [[0, 7]]}
RECORD = {"left": "We left", "right": "it froze", "ranges": {"left": [[0, 7]], "right": [[16, 24]]}}
SAMPLES = {
    "a.jsonl": json.dumps(RECORD) + '\n{"Arg1": "a", "Arg2": "b", "sense": ["x", "y"]}\n',
    "a.csv": 'Title\nleft,right,label\n"We, sadly",it froze,cause\n',
    "a.tsv": 'left\tright\tlabel\n"We" left\tit froze\tcause\n',
    "a.rels": "doc\tunit1_toks\tunit2_toks\tunit1_txt\tunit2_txt\ts1_toks\ts2_toks\tunit1_sent\tunit2_sent\tlabel\n"
    "d\t1-2\t3,5\tWe left\tit <*> froze\t1-2\t3-5\tWe left\tit all froze\tcause\n",
    "gold/a.pipe": "Explicit|8..15||||||because|Contingency.Cause||||||0..2;3..7||||||16..24|||||||||||||\n",
    "potts.csv": "Relation,Section,FileNumber,Arg1_SpanList,Arg1_RawText,Arg2_SpanList,Arg2_RawText\n"
    "Implicit,2,1,0..7,We left,16..24,it froze\n",
    "relations.json": json.dumps({"Arg1": STRETCH, "Arg2": STRETCH, "DocID": "d", "Type": "NoRel", "Sense": []}),
    "gigaword": '<DOC id="a" type="story">\n<TEXT>\n<P>\nWe &amp; &#65; left.\n</P>\n</TEXT>\n</DOC>\n',
}
PIECES = [b"", *(bytes([byte]) for byte in b'\n\r\t ,;|"-.09[]{}<>\0\xff\xc3'), b"null", b"\xff\xfe", b"99999999999"]
edits = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 6), st.sampled_from(PIECES)), max_size=3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    (folder / "gold").mkdir()
    (folder / "raw").mkdir()
    (folder / "raw" / "a").write_text("We left because it froze.")
    return folder


@pytest.fixture(scope="module")
def registry():
    return df.Registry()


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=80)
@given(edits=edits)
def test_a_damaged_file_is_read_soundly_or_refused_by_name(folder, registry, name, edits):
    content, path = SAMPLES[name].encode(), folder / name
    for place, cut, piece in edits:
        place %= len(content)
        content = content[:place] + piece + content[place + cut :]
    path.write_bytes(content)
    read = df.read_documents if name == "gigaword" else df.read_pairs
    try:
        items = list(read(path, registry=registry))
    except df.DiscoFrameError as error:
        assert edits and not isinstance(error, df.PluginError)
        assert str(error).startswith(str(path))
        return
    assert items or edits
    for span in [span for item in items if isinstance(item, df.Pair) for span in (item.left, item.right)]:
        assert span.text.strip()
        assert " ".join(piece for _, piece in span.pieces()) == span.text
