import bz2
import gzip
import lzma

import pytest

import discoframe as df

LINES = ["Zoë’s café", "", "shut – sadly"]
MANY = [f"{number} Zoë’s café" for number in range(150_000)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_lines_are_the_same_in_any_encoding_and_with_any_line_end(write, encoding, end):
    source = df.Source(write("a", "".join(line + end for line in LINES).encode(encoding)))
    assert [(source.line, line) for line in source.lines()] == list(enumerate(LINES, 1))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
def test_a_file_of_many_blocks_is_decoded_whole(write, encoding):
    mark = "\ufeff" if "16" in encoding else ""
    assert list(df.Source(write("a", (mark + "\r\n".join(MANY)).encode(encoding))).lines()) == MANY


def test_latin_1_keeps_a_character_for_each_byte(write):
    assert df.Source(write("a", b"caf\xe9 \x81 \xa3")).text() == "café \x81 £"


def test_a_stray_byte_in_utf_8_is_refused_rather_than_garbling_the_rest(write):
    source = df.Source(write("a", "\n".join(MANY).encode() + b"\ncaf\xe9\n"))
    with pytest.raises(df.DiscoFrameError, match="the file is UTF-8, but this line is not"):
        source.text()
    assert source.line == len(MANY) + 1


@pytest.mark.parametrize("content", [b"ab\0cd", "We left.".encode("utf-16-le"), b"\x89\x02\x03\xf0"])
def test_what_is_not_text_is_refused(write, content):
    with pytest.raises(df.DiscoFrameError, match="not a text file"):
        df.Source(write("a", content)).text()


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
@pytest.mark.parametrize("damage", [lambda d: d[:-9], lambda d: d[:30] + d[:29:-1]], ids=["cut short", "scrambled"])
def test_a_damaged_archive_is_the_files_fault(write, suffix, module, damage):
    path = write(f"a.txt{suffix}", damage(module.compress("\n".join(MANY[:500]).encode())))
    with pytest.raises(df.DiscoFrameError, match=rf"a\.txt\{suffix}: cannot be read") as caught:
        list(df.read_documents(path))
    assert not isinstance(caught.value, df.PluginError)
