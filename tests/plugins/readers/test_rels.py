import pytest

import discoframe as df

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
