import pytest
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df

TEXT = "Zoë left the café.\r\nIt’s shut.\n\nWe walked home.\n"


def test_a_file_is_one_document_with_its_text_untouched(write):
    assert list(df.read_documents(write("day.txt", TEXT))) == [df.Document("day", TEXT)]


def test_lines_may_be_sentences(write):
    [document] = df.read_documents(write("day.txt", TEXT), reader="text:lines=sentences")
    assert [sentence.text for sentence in document.sentences] == ["Zoë left the café.", "It’s shut.", "We walked home."]


def test_lines_may_be_documents_named_by_their_line(write):
    documents = df.read_documents(write("day.txt", TEXT), reader="text:lines=documents")
    assert [document.id for document in documents] == ["day:1", "day:2", "day:4"]


def test_running_text_is_refused_where_pairs_are_wanted(write):
    with pytest.raises(df.DiscoFrameError, match=r"day\.txt: holds running text.*discoframe mine"):
        df.read_pairs(write("day.txt", TEXT))


@given(
    text=st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_is_read_back_exactly(tmp_path_factory, text, encoding):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(f"A{text}".encode(encoding))
    assert [document.text for document in df.read_documents(path, reader="text")] == [f"A{text}"]
