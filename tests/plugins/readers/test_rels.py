import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.readers.rels import RelsReader

SENTENCE = '" We , sadly , left because it froze .'
ROW = {
    "doc": "d1",
    "unit1_toks": "1-2,6",
    "unit2_toks": "7-10",
    "unit1_txt": '" We <*> left',
    "unit2_txt": "because it froze .",
    "u1_raw": '"We <*> left',
    "u2_raw": "because it froze.",
    "s1_toks": "1-10",
    "s2_toks": "1-10",
    "unit1_sent": SENTENCE,
    "unit2_sent": SENTENCE,
    "dir": "1<2",
    "rel_type": "explicit",
    "orig_label": "contingency.cause.reason;temporal.synchronous",
    "label": "Causal ",
}
MASKED = ROW | {"unit1_txt": "_ __ <*> ____", "unit2_txt": "_______ __ _____ _"}


def rels(*rows, without=()):
    names = [name for name in ROW if name not in without]
    return "".join("\t".join(cells) + "\n" for cells in [names, *([row[name] for name in names] for row in rows)])


@pytest.mark.parametrize("without", [(), ("u1_raw", "u2_raw"), ("u1_raw", "u2_raw", "rel_type")])
def test_every_editions_layout_loads_with_quotes_as_text_and_no_gap_marks(write, without):
    [pair] = df.read_pairs(write("a.rels", rels(ROW, without=without)))
    assert (pair.doc, pair.left.text, pair.right.text) == ("d1", '" We left', "because it froze .")
    assert (pair.label, pair.direction) == ("causal", "1<2")
    assert pair.type == (None if "rel_type" in without else "explicit")


def test_spans_are_ranges_of_their_sentences(write):
    [pair] = df.read_pairs(write("a.rels", rels(ROW)))
    assert [sentence.text for sentence in pair.context] == [SENTENCE]
    assert [SENTENCE[start:end] for start, end in pair.left.ranges] == ['" We', "left"]


def test_token_numbers_that_do_not_fit_leave_the_text_right(write):
    [pair] = df.read_pairs(write("a.rels", rels(ROW | {"unit2_toks": "6-9"})))
    assert [sentence.text for sentence in pair.context] == ['" We left', "because it froze ."]


def test_the_original_label_may_hold_several_senses(write):
    [pair] = df.read_pairs(write("a.rels", rels(ROW)), reader="rels:label=orig_label")
    assert (pair.label, pair.other_labels) == ("contingency.cause.reason", ("temporal.synchronous",))


def test_rows_may_have_the_raw_columns_that_their_header_lacks(write):
    text = rels(without=("u1_raw", "u2_raw")) + rels(ROW).partition("\n")[2]
    assert df.read_pairs(write("a.rels", text)).column("label") == ["causal"]


def test_masked_rows_are_counted_with_a_remedy_or_kept(write):
    path = write("a.rels", rels(ROW, MASKED))
    [(reason, count)] = df.read_pairs(path).funnel[-1].dropped.items()
    assert (count, "restore it" in reason) == (1, True)
    assert len(df.read_pairs(path, reader="rels:keep_masked=true")) == 2


def test_a_short_row_is_refused_by_line(write):
    with pytest.raises(df.DiscoFrameError, match=r"a\.rels, line 3: the row has 2 tab-separated cells"):
        df.read_pairs(write("a.rels", rels(ROW) + "d1\t1-2\n"))


def test_a_file_without_its_header_is_refused(write):
    with pytest.raises(df.DiscoFrameError, match='the header has no column "unit1_txt"'):
        df.read_pairs(write("a.rels", rels(ROW).partition("\n")[2]))


@pytest.mark.parametrize("tokens", [3, 4])
def test_a_no_break_space_may_join_a_token_or_part_two(write, tokens):
    sentence, last = "Only 10\xa0000 came", str(tokens)
    row = {"unit1_toks": "1", "unit2_toks": last, "unit1_txt": "Only", "unit2_txt": "came", "label": "a"}
    row |= {"s1_toks": f"1-{last}", "s2_toks": f"1-{last}", "unit1_sent": sentence, "unit2_sent": sentence}
    [pair] = df.read_pairs(write("a.rels", "\t".join(row) + "\n" + "\t".join(row.values())))
    assert pair.right.ranges == ((12, 16),)


def plain_ranges(tokens, first, words):
    """The characters of each range of tokens in a sentence."""
    for part in tokens.split(","):
        low, _, high = part.partition("-")
        low, high = int(low) - first, int(high or low) - first
        if not 0 <= low <= high < len(words):
            raise ValueError
        yield len(" ".join([*words[:low], ""])), len(" ".join(words[: high + 1]))


numbers = st.sampled_from(["3", "4", "5", "3-4", "4-5", " 4-", "3,5", "3,4-5", "5-3", "2", "6", "", "_", "3-4-5"])
sentence = st.lists(st.sampled_from(["a", "éß", "🥶", ""]), min_size=3, max_size=3)


@settings(max_examples=40, deadline=None)
@given(st.lists(st.tuples(numbers, sentence), min_size=1, max_size=6))
def test_ranges_are_those_that_counting_words_gives(tmp_path_factory, units):
    rows = [ROW | {"unit1_toks": tokens, "s1_toks": "3-5", "unit1_sent": " ".join(words)} for tokens, words in units]
    (path := tmp_path_factory.getbasetemp() / "any.rels").write_text(rels(*rows), "utf-8")
    for record, (tokens, words) in zip(RelsReader().read(df.Source(path)), units, strict=True):
        try:
            expected = tuple(plain_ranges(tokens, 3, words))
        except ValueError:
            assert (record.ranges, record.context) == (None, ())
        else:
            start = len(" ".join(words)) + 1
            assert record.ranges == df.Ranges(expected, ((start + 20, start + len(SENTENCE)),))
            assert [(each.start, each.text) for each in record.context] == [(0, " ".join(words)), (start, SENTENCE)]
