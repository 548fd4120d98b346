import gzip

import conllu
import pytest

import discoframe as df


def rows(*lines):
    """Comments as they are, and rows from `id form lemma upos xpos [misc]`."""

    def row(line):
        cells = line.split()
        return "\t".join([*cells[:5], *"____", *(cells[5:] or "_")]) if line[:1].isdigit() else line

    return "\n".join(map(row, lines)) + "\n"


SAIL = rows(
    "# newdoc id = sail",
    "# text = We  can't sail.",
    "1 We we PRON PRP",
    "2-3 can't _ _ _",
    "2 ca can AUX MD",
    "3 n't not PART RB",
    "3.1 go go VERB VB",
    "4 sail sail VERB VB SpaceAfter=No",
    "5 . . PUNCT .",
    "",
    "# newpar",
    "1 Zoë Zoë PROPN NNP",
    "2 swam swim VERB VBD SpaceAfter=No",
    "3 ! ! PUNCT .",
)


def tokens(document):
    return [(token.text, token.lemma, token.pos) for sentence in document.sentences for token in sentence.tokens]


@pytest.mark.parametrize("content", [SAIL, SAIL.replace("\n", "\r\n").encode("utf-8-sig"), SAIL.encode("utf-16")])
def test_words_keep_their_tags_lemmas_and_places_in_the_text(write, content):
    [document] = df.read_documents(write("a.conllu", content))
    assert (document.id, document.text) == ("sail", "We  can't sail.\n\nZoë swam!")
    assert tokens(document)[:4] == [
        ("We", "we", "PRP"),
        ("ca", "can", "MD"),
        ("n't", "not", "RB"),
        ("sail", "sail", "VB"),
    ]
    assert [(token.start, token.end) for token in document.sentence(1).tokens] == [(17, 20), (21, 25), (25, 26)]


def test_a_text_comment_that_disagrees_with_the_words_gives_way(write):
    [document] = df.read_documents(write("a.conllu", SAIL.replace("We  can't", "They can't")))
    assert document.sentence(0).text == "We can't sail."


def test_a_contraction_that_its_words_do_not_spell_stays_one_token(write):
    text = rows("1-2 du _ _ _", "1 de de ADP _", "2 le le DET _", "3 pain pain NOUN _")
    [document] = df.read_documents(write("a.conllu", text))
    assert tokens(document) == [("du", "de+le", "ADP+DET"), ("pain", "pain", "NOUN")]


def test_newdoc_starts_a_document(write):
    word = "1 Hi hi INTJ UH"
    text = rows(word, "", "# newdoc id = b", word, "", word, "", "# newdoc", word)
    found = [(each.id, each.text) for each in df.read_documents(write("a.conllu", text))]
    assert found == [("a", "Hi"), ("b", "Hi Hi"), ("a:9", "Hi")]


@pytest.mark.parametrize("name", ["a.conllu", "a.conllup", "a.cupt"])
@pytest.mark.parametrize(
    "columns",
    [
        "ID FORM UPOS XPOS LEMMA FEATS HEAD DEPREL MISC NE",
        "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE",
        "FORM MISC LEMMA UPOS",
    ],
)
def test_columns_are_read_as_the_first_line_names_them(write, name, columns):
    words = [
        {"ID": "1", "FORM": "Geese", "LEMMA": "goose", "UPOS": "NOUN"},
        {"ID": "2", "FORM": "#", "LEMMA": "#", "UPOS": "SYM", "MISC": "SpaceAfter=No"},
        {"ID": "3", "FORM": "flew", "LEMMA": "fly", "UPOS": "VERB"},
    ]
    lines = ["\t".join(word.get(column, "_") for column in columns.split()) for word in words]
    [document] = df.read_documents(write(name, "\n".join([f"# global.columns = {columns}", *lines])))
    assert [sentence.text for sentence in document.sentences] == ["Geese #flew"]
    assert tokens(document) == [("Geese", "goose", "NOUN"), ("#", "#", "SYM"), ("flew", "fly", "VERB")]


def test_declared_columns_without_words_are_refused(cli, write):
    assert "no FORM column" in cli("annotate", write("a.conllu", "# global.columns = ID UPOS\n1\tX\n")).error


@pytest.mark.parametrize(
    "text",
    [
        *(SAIL.replace(f"\n{id}\t", f"\n# checked\n{id}\t") for id in ("2-3", "2", "3.1", "5")),
        SAIL.replace("\n\n", "\n# checked\n\n"),
        SAIL.replace("\n\n", "\n"),
        SAIL.replace("# newdoc id", "#\xa0newdoc\xa0id"),
        SAIL.replace("\n1\t", "\n\n1\t"),
    ],
)
def test_where_and_how_comments_are_written_changes_nothing(write, text):
    [document] = df.read_documents(write("a.conllu", text))
    assert (document.id, document.text) == ("sail", "We  can't sail.\n\nZoë swam!")
    assert [len(sentence.tokens) for sentence in document.sentences] == [5, 3]


def test_blank_columns_are_left_to_an_annotator(write, tagger, wordnet):
    [document] = df.annotate(write("a.conllu", rows("1 Dogs _ _ _", "2 barked _ _ _")), ["pos", "lemma"])
    assert tokens(document) == [("Dogs", "dog", "NNS"), ("barked", "bark", "VBD")]


def test_only_the_chosen_layers_are_kept(write):
    [document] = df.read_documents(write("a.conllu", SAIL), reader="conllu:layers=lemma")
    assert set(document.layers) == {"sentence", "token", "lemma"}


def test_a_masked_document_is_told_by_its_words_though_its_lemmas_survive(cli, write):
    ran = cli("annotate", write("a.conllu", rows("# newdoc id = masked", "1 ___ be AUX VBD", "") + SAIL))
    assert [record["id"] for record in ran.records] == ["sail"]
    assert "1 text is masked" in ran.err


def test_an_empty_file_has_no_documents(write):
    assert list(df.read_documents(write("a.conllu", ""))) == []


@pytest.mark.parametrize(
    ("row", "problem"),
    [("2\tshort", "this one has 2"), ("two" + "\t_" * 9, 'not "two"'), ("2\t " + "\t_" * 8, "no word")],
)
def test_a_broken_row_is_refused_with_its_line(cli, write, row, problem):
    error = cli("annotate", write("a.conllu", rows("1 Hi hi INTJ UH") + row)).error
    assert "a.conllu, line 2" in error
    assert problem in error


def test_gum_reads_as_the_conllu_package_reads_it(data):
    [path] = (data / "gum" / "dev" / "conllu").glob("GUM_conversation_grounded*")
    sentences = conllu.parse(
        (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    )
    [document] = df.read_documents(path)
    assert [each.text for each in document.sentences] == [each.metadata["text"] for each in sentences]
    words = [word for sentence in sentences for word in sentence if isinstance(word["id"], int)]
    assert tokens(document) == [(w["form"], None if w["lemma"] == "_" else w["lemma"], w["xpos"]) for w in words]
