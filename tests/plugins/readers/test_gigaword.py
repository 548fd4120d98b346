import gzip

import pytest

import discoframe as df

STORY = """<DOC id="XYZ_1" type="story" >
<HEADLINE>
Mill shuts
</HEADLINE>
<DATELINE>LEEDS</DATELINE>
<TEXT>
<P>
The R&D mill shut because
Smith &AMP; Sons sold its bills&notes.
</P>
<P>
``It's 3 &lt; 4,'' she said.
</P>
</TEXT>
</DOC>
"""
TEXT = 'The R&D mill shut because Smith & Sons sold its bills&notes.\n\n"It\'s 3 < 4," she said.'
ADVISORY = '<DOC id="XYZ_2" type="advis" >\n<TEXT>\nEditors: stand by.\n</TEXT>\n</DOC>\n'


@pytest.mark.parametrize("join", ["\n", "\r\n", " "])
def test_stories_are_unwrapped_documents_without_their_headlines(write, join):
    path = write("xyz_eng_199405.gz", gzip.compress((STORY + ADVISORY + STORY).replace("\n", join).encode()))
    assert list(df.read_documents(path)) == [df.Document("XYZ_1", TEXT)] * 2


def test_other_types_are_counted_or_kept(write):
    path = write("xyz", STORY + ADVISORY)
    assert df.mine(path, jobs=1).funnel[0].dropped == {"type is advis": 1}
    assert [d.text for d in df.read_documents(path, reader="gigaword:types=advis")] == ["Editors: stand by."]


def test_documents_come_before_the_file_is_read_to_its_end(write):
    documents = iter(df.read_documents(write("xyz.gz", gzip.compress((STORY * 30_000).encode())[:-100])))
    assert next(documents).text == TEXT
    with pytest.raises(df.DiscoFrameError, match="cannot be read"):
        list(documents)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STORY + STORY[:80], "line 16: this <DOC> has no </DOC>"),
        (STORY.replace("</DOC>", "") + STORY, "line 16: a <DOC> starts here, but that of line 1"),
        (STORY + STORY.partition("\n")[2], 'line 16: "<HEADLINE>" stands outside any <DOC>'),
        (STORY.replace("</TEXT>", ""), "line 15: .*without the other"),
    ],
    ids=["cut short", "no end", "no start", "open text"],
)
def test_a_broken_document_is_named_by_line(write, text, message):
    with pytest.raises(df.DiscoFrameError, match=message):
        list(df.read_documents(write("xyz", text)))
