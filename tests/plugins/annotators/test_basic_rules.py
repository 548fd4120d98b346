from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.annotators.basic import BasicAnnotator
from discoframe_plugins.annotators.basic.tokens import split_word
from discoframe_plugins.annotators.basic.words import intern_words


def sentences(text):
    [document] = df.annotate(df.Document("d", text), "token", jobs=1)
    return document.sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee met J. R. Smith in the U.S. Senate.", "It rained!", "Why?", "Nobody knew."],
        ["It went to Acme Inc.", "But the staff stayed."],
        ["He said, “We left.", "It froze.”", "Then he sat."],
        ["“Why?” he asked.", "It cost 3.5 million, e.g. Two boats."],
        ["It fell.[3]", "However, it rose."],
        ["It causes fever.12,13", "The rest is known.4–6", "We stayed.²", "They left.†", "Done."],
        ["It fell.[citation needed]", "It rose.[4][a]", "It held.[^2]", "See Fig.2 There."],
        ["Great game 😀", "We won! 🎉🎉", "Then home :)", "Now I ❤ Leeds."],
        ["It was cooled to 77 K.", "Resistance fell at 20 °C.", "Take vitamin C.", "In 1990 J. Smith did."],
        ["_It fell._", "Then it rose.", "**So it goes.**", "*Why?*", "Nobody knew."],
        ["She ran Acct. & Fin. for years.", "The Acct. & Comms. Committee met in the Govt. Office."],
        ["We left .", "it froze ."],
        ["we left.", "it froze"],
    ],
)
def test_sentences_end_at_stops_and_not_at_abbreviations(expected):
    assert [sentence.text for sentence in sentences(" ".join(expected))] == expected


def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not():
    found = sentences("\ufeffNews \r\n \r\nThe mill\r\nclosed.\r\n")
    assert [sentence.text for sentence in found] == ["News", "The mill\r\nclosed."]


def test_raw_and_tokenised_text_give_the_same_tokens():
    tokenised = "We ca n't , and Jo 's well - known boats wo n't ; they can not cost $ 1,200.50 in the U.S. today ."
    raw = "We can't, and Jo's well-known boats won't; they cannot cost $1,200.50 in the U.S. today."
    assert sentences(raw)[0].words == sentences(tokenised)[0].words == tokenised.split()


@given(st.lists(st.text("ab.'nté🌧 \t\n\xa0\x1c\0", max_size=30), max_size=4).map(lambda texts: texts * 2))
def test_the_compiled_tokeniser_equals_the_plain_one(texts):
    with patch("discoframe_plugins.annotators.basic._WORTH_COMPILING", 0), patch("discoframe.data.views._BLOCK", 3):
        fast = BasicAnnotator().tokenise(texts)
    plain = [[token for word in text.split() for token in split_word(word)] for text in texts]
    assert [span for pair in range(len(fast)) for span in fast[pair]] == plain


def test_the_compiled_tokeniser_copes_with_more_words_than_its_first_table_holds():
    words = [f"w{n}" for n in range(400_000)]
    assert intern_words([" ".join(words), "w7"])[0] == (words, ["w7"])


def test_a_missing_space_ends_a_sentence_except_in_a_name():
    found = sentences("It was shut.We left.Nobody saw System.Out or java.util.List here!Then Mr.Lee came.")
    assert [each.text for each in found] == [
        "It was shut.",
        "We left.",
        "Nobody saw System.Out or java.util.List here!",
        "Then Mr.Lee came.",
    ]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["Das Fest am 3. Oktober fiel aus, weil es z. B. an\nGeld fehlte.[3]", "Es kostet ca. 5 Mio. Euro."]),
        ("de-AT", ["Am 3. Oktober 🎉 war es **kalt.**", "Wir blieben."]),
        ("es", ["El Sr. García llegó.", "¿Vino la Dra. Pérez?", "Sí."]),
        ("ja", ["雨が降った。", "家にいた。"]),
    ],
)
def test_other_languages_are_split_by_their_own_rules(language, expected):
    [document] = df.annotate(df.Document("d", " ".join(expected)), annotators=f"basic:language={language}", jobs=1)
    assert [sentence.text for sentence in document.sentences] == expected


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fr", "L'eau d’ici", "L' eau d’ ici"),
        ("de", "Geht's um 2,5?", "Geht's um 2,5 ?"),
        ("zh", "下雨ok。", "下 雨 ok 。"),
    ],
)
def test_other_languages_have_their_own_tokens(language, text, tokens):
    annotator = BasicAnnotator(language=language)
    [document] = df.annotate(df.Document("d", text), annotators=annotator, jobs=1)
    assert document.sentences[0].words == annotator.tokenise([text, ""])[0][0] == tokens.split()


@pytest.mark.parametrize(("name", "advice"), [("german", 'Did you mean "de"'), ("deu", "ISO 639-1")])
def test_an_unknown_language_is_refused(name, advice):
    with pytest.raises(df.DiscoFrameError, match=advice):
        df.annotate(df.Document("d", "Ja."), annotators=f"basic:language={name}")


def test_a_long_paragraph_in_another_language_is_split_as_a_short_one():
    expected = ["Am 3. Mai war es z. B. kalt.", f"Es war {'sehr ' * 3000}kalt."] + ["Am 4. Mai taute es."] * 900
    [document] = df.annotate(df.Document("d", " ".join(expected)), "sentence", annotators="basic:language=de", jobs=1)
    assert [sentence.text for sentence in document.sentences] == expected
