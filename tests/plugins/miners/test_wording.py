import shutil
from pathlib import Path

import pytest

import discoframe as df
from discoframe_plugins.annotators.basic import markup, splitting

CASES = Path(__file__).parents[2] / "cases"


def mined(text, **options):
    pairs = df.mine({"text": text}, jobs=1, **{"miners": "cues"} | options)
    for pair in pairs:
        assert all(span.text == " ".join(text[a:b] for a, b in span.ranges) for span in (pair.left, pair.right))
    return [(pair.left.text, pair.cue, pair.right.text) for pair in pairs]


def test_quoted_mail_citations_and_lists_leave_clean_spans():
    assert [(left, " ".join(right.split())) for left, _, right in mined((CASES / "markup.txt").read_text("utf-8"))] == [
        ("The launch slipped", "the vendor shipped the wrong part, and we had to reorder it"),
        ("The town grew quickly", "the mill closed in 1921"),
        ("The bridge was rebuilt", "the flood destroyed it"),
        ("We cut the budget", "sales fell"),
        ("Costs rose", "prices stayed flat"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The **old** mill closed *because* the _whole_ river froze.",
        "The __old *mill* closed__ because the ~~whole~~ `river` froze.",
        "The [old mill](https://example.org/a_(b).html) closed[1, 2] because the whole[note 3] river froze.[4][5]",
        "The old mill[citation needed] closed,12 because the whole river² froze.13,14",
        "The <b>old</b> mill closed<sup>3</sup> because the whole <!-- check --> river froze. 🥶",
        "The \x1b[1;31mold mill\x1b[0m closed because the whole river froze.\x1b[0m",
        "> > The old mill\r\n> > closed because the whole\r\n> > river froze.",
        "The old mill closed be\xadcause the whole river froze.",
        "> The old mill closed be-\n> cause the whole river froze.",
        "The old mill closed be\xad\r\ncause the whole river froze.",
        "- We swam\n- The old mill closed because the whole river froze\n- We skated",
    ],
)
def test_markup_and_broken_words_change_no_pair(text):
    assert mined(text) == [("The old mill closed", "because", "the whole river froze")]


@pytest.mark.parametrize("kept", ["2 * 3 * 4", "max_open_files", "x[1]", "5 km²", "a [sic] b", "[0, 1]", "Fig.2"])
def test_what_only_looks_like_markup_stays(kept):
    assert mined(f"We left because it showed {kept} twice.") == [("We left", "because", f"it showed {kept} twice")]


def test_a_broken_word_is_whole_in_its_span_and_in_the_cues_range():
    text = "It was fro-\nzen. How-\never, we sai\xadled."
    [pair] = df.mine({"text": text}, miners="cues", jobs=1)
    assert (pair.left.text, pair.right.text) == ("It was fro-\nzen", "we sai\xadled")
    assert [text[start:end] for start, end in pair.cue_ranges] == ["How-\never"]


def test_a_cue_may_run_over_a_quoted_line():
    assert mined("> It froze. As a\n> result, we left.") == [("It froze", "as a result", "we left")]


@pytest.mark.parametrize("miner", ["no-relation:gap=0", "adjacent"])
def test_no_label_can_be_told_from_markup(miner):
    assert mined("The **old** mill closed.[3] It froze[4] hard.12", miners=miner) == [
        ("The old mill closed", None, "It froze hard")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "It wasn't because it froze.",
        "We left, and it wasn’t because of the frost.",
        "We left. That isn't really because it froze.",
        "We left, but not necessarily because it froze.",
        "It was n't just because it froze .",
        "We left not at all because it froze.",
        "We never left, nor was it because it froze.",
        "Was it because it froze?",
        "We didn't leave because it froze, but because we were tired.",
    ],
)
def test_a_denied_cause_is_no_cause(text):
    assert [cue for _, cue, _ in mined(text) if cue.startswith("because")] == []


def test_what_did_not_happen_may_have_a_cause():
    assert mined("We didn't go because it froze.") == [("We didn't go", "because", "it froze")]


@pytest.fixture
def german(write):
    shutil.copy(CASES / "german.txt", write("german.txt", ""))
    return write("de.toml", 'language = "de"\n' + (CASES / "german-patterns.toml").read_text("utf-8"))


def test_a_pack_that_names_its_language_has_text_split_by_it(cli, german):
    ran = cli("mine", "german.txt", "--miner", "cues:patterns=de.toml", "--miner", "no-relation")
    spans = [(record["left"], record["right"]) for record in ran.records]
    assert ("Das Fest am 3. Oktober fiel aus", "es z. B. an Geld fehlte") in spans
    assert ("Die Stadt zahlt ca. 5 Mio. Euro", "sie pleite ist") in spans
    assert "der Mann" not in dict(spans) and "1 the main clause cannot be told" in ran.err


def test_a_pack_has_the_language_of_one_that_it_includes(write, german):
    own = write("own.toml", 'include = [{ pack = "de.toml" }]')
    assert mined("Am 3. Mai ging er, weil es fror.", miners=f"cues:patterns={own}")[0][0] == "Am 3. Mai ging er"


def test_packs_of_two_languages_and_unknown_languages_are_refused(cli, write, german):
    pattern = '[[patterns]]\npattern = "BOS W1 porque W2 EOS"\nlabel = "cause"\n'
    write("es.toml", f'language = "es"\n{pattern}')
    write("bad.toml", f'language = "spanish"\n{pattern}')
    assert (
        "different languages: de, es" in cli("mine", "german.txt", "--miner", "cues:patterns=[de.toml,es.toml]").error
    )
    assert 'Did you mean "es"' in cli("mine", "german.txt", "--miner", "cues:patterns=bad.toml").error


def test_an_experiments_saved_config_leaves_the_language_to_the_pack(cli, write, german):
    texts = [f"Am 3. Mai sank Boot {n}, weil es fror. Am 4. Mai kam Boot {n}, obwohl es fror." for n in range(30)]
    write("texts.jsonl", [{"id": f"d{n}", "text": text} for n, text in enumerate(texts)])
    write("a.toml", 'jobs = 1\ndata.mined = { path = "texts.jsonl", miners = ["cues:patterns=de.toml"] }')
    assert cli("run", "a.toml", "-o", "first").code == 0
    assert "basic" not in Path("first/config.toml").read_text("utf-8")


def test_mining_searches_a_document_for_markup_only_once(monkeypatch):
    text, searched = "We left **early** because it froze.", []
    monkeypatch.setattr(splitting, "unmarked", lambda text: searched.append(text) or markup.unmarked(text))
    [pair] = df.mine({"text": text}, jobs=1, cache=False)
    assert (pair.left.text, searched) == ("We left early", [text])
