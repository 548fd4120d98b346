import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import discoframe as df
from discoframe_plugins.parsers.neural.language import only_english
from discoframe_plugins.parsers.neural.words import WINDOW, reading_windows, spelled, split_words, training_windows


def words_of(*sentences):
    return split_words(df.Document.from_sentences("d", sentences))


@pytest.mark.parametrize(
    "text",
    [
        "The café 's lift did n't work , sadly .",
        "The cafe\u0301’s lift didn’t work, sadly.",
        "The **café**'s lift didn't work,sadly.[12] 😞",
        "The ca\u00adfé's li-\nft didn't\n> work, sadly.",
    ],
)
def test_a_text_reads_the_same_however_it_was_typed(text):
    assert "".join(spelled(words_of(text))) == "The café's lift didn't work, sadly."


@given(st.lists(st.integers(1, 400), max_size=12))
def test_windows_deal_with_each_word_once_and_are_never_too_long(lengths):
    words = words_of(*["word " * length for length in lengths])
    everything = list(range(sum(lengths)))
    read, taught = list(reading_windows(words)), list(training_windows(words, np.random.default_rng(0)))
    assert [at for window, context in read for at in everything[window][context:]] == everything
    assert [at for window in taught for at in everything[window]] == everything
    assert all(len(words[window]) <= WINDOW for window in [*taught, *(window for window, _ in read)])
    assert all(context for _, context in read[1:])


@pytest.mark.parametrize(
    "text",
    [
        "Wir blieben zu Hause, weil es regnete.",
        "Nous sommes restés parce que la route était fermée.",
        "No salimos porque llovía, pero no importa.",
        "O voo foi cancelado porque nevou.",
        "Siamo rimasti a casa perché pioveva.",
        "De trein was te laat omdat het sneeuwde.",
        "Мы остались дома, потому что шёл дождь.",
        "因为下雨，所以我们没有出门。",
        "Watoto walicheza mpira uwanjani mpaka jioni kisha wakarudi nyumbani kula chakula " * 3,
    ],
)
def test_other_languages_are_not_taken_for_english(text):
    assert not len(only_english(words_of(text)))


@pytest.mark.parametrize(
    "text",
    [
        "Smoking causes cancer.",
        "Flight delayed due to fog",
        "José de la Cruz left São Paulo because El Niño ruined his café.",
        "TNF-α and IL-1β induce apoptosis (van der Berg et al., 2019).",
        "im late cuz traffic",
    ],
)
def test_terse_english_and_foreign_names_are_english(text):
    assert len(only_english(words := words_of(text))) == len(words)


def test_foreign_sentences_are_left_out_of_an_english_text():
    english = "We left because it froze and the roads were closed."
    german = "Es war sehr kalt, und die Straßen waren gesperrt."
    assert only_english(words_of(*[english] * 4, *[german] * 3)).forms == words_of(*[english] * 4).forms
