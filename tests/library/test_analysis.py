import multiprocessing
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import discoframe as df
from discoframe.stages import parse
from discoframe.stages.engine import Engine

CASES = Path(__file__).parents[1] / "cases" / "analyze"
NEWS = (CASES / "news.txt").read_text("utf-8")


def brief(relations):
    return [(" ".join(each.left.split()), each.cue, " ".join(each.right.split())) for each in relations]


def assert_exact(text, relations):
    for each in relations:
        for span, ranges in ((each.left, each.ranges.left), (each.right, each.ranges.right)):
            assert span == " ".join(text[start:end] for start, end in ranges) != ""
        assert each.ranges.left[0] < each.ranges.right[0]
        assert all(text[sentence.start : sentence.end] == sentence.text for sentence in each.context)
        assert 0 <= each.score <= 1


def test_a_relation_has_its_label_spans_cue_roles_and_offsets():
    [relation] = df.analyze("We left because it froze.")
    record = relation.to_dict()
    assert record.pop("score") > 0.8
    assert record == {
        "doc": "text",
        "left": "We left",
        "right": "it froze",
        "label": "contingency.cause",
        "type": "explicit",
        "cue": "because",
        "roles": ("effect", "cause"),
        "direction": "1<2",
        "ranges": {"left": ((0, 7),), "right": ((16, 24),), "cue": ((8, 15),)},
        "context": ({"start": 0, "end": 25, "text": "We left because it froze."},),
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Because the road was icy, the bus came late.", "the road was icy"),
        ("The bus, because the road was icy, came late.", "the road was icy"),
        ("The road was icy, so the bus came late.", "The road was icy"),
        ("The road was icy. As a result, the bus came late.", "The road was icy"),
        ("The road was icy. The bus therefore came late.", "The road was icy"),
        ("The road was icy. This caused the bus to skid.", "The road was icy"),
    ],
)
def test_the_roles_say_which_span_is_the_cause(text, cause):
    [relation] = df.analyze(text, labels="cause")
    assert dict(zip(relation.roles, (relation.left, relation.right), strict=True))["cause"] == cause


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Since the hall is small, we must limit the tickets.", "contingency.cause"),
        ("The hall has been empty since the club moved away.", "temporal.asynchronous"),
        ("The hall has been empty since April.", None),
        ("We stayed at home, as the roads were closed.", "contingency.cause"),
        ("He waved as the train was leaving.", "temporal.synchronous"),
        ("He works as a driver.", None),
        ("She took notes while he was speaking.", "temporal.synchronous"),
        ("Rents have risen, while wages have fallen.", "comparison.contrast"),
        ("I opened the window so we could hear the band.", "contingency.purpose"),
        ("The tea was so sweet.", None),
        ("We sell apples and pears.", None),
        ("I wonder if the shop is open.", None),
        ("Unless otherwise agreed, the fee is due now.", "contingency.negative-condition"),
        ("The rooms are furnished as described in the list.", None),
        ("It covers costs including, but not limited to, travel.", None),
    ],
)
def test_an_ambiguous_word_is_read_in_its_context(text, label):
    assert [relation.label for relation in df.analyze(text)] == [label] * bool(label)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("news", ("the forecast is still poor", "since", "we are asking people to stay at home")),
        (
            "contract",
            ("The Customer may withhold a disputed sum", "provided that", "it notifies the Supplier in writing"),
        ),
        ("abstract", ("stress may confound the result", "since", "we measured corticosterone in both groups")),
        ("chat", ("why didn't we get an alert", "because", "nobody turned it back on after the migration lol")),
        ("email", ("the lift is old", "although", "it passed its inspection in January")),
    ],
)
def test_each_kind_of_text_gives_clean_spans_whatever_its_line_ends(name, wanted):
    text = (CASES / f"{name}.txt").read_text("utf-8")
    found = df.analyze(text)
    assert wanted in brief(found)
    for variant in (text, "\ufeff" + text.replace("\n", "\r\n"), text.replace("\n", "\r")):
        assert_exact(variant, relations := df.analyze(variant))
        assert brief(relations) == brief(found)


PIECES = [
    "because",
    "and",
    "If",
    "but",
    "However",
    "either",
    "or",
    "then",
    "we left",
    "it froze",
    "said",
    "İ😬",
    "\ud800",
]
MARKS = [" ", " ", ", ", ". ", "\n", "\r\n> ", "\n\n", ":\n- ", " (", ") ", '" ', "; ", " * ", "\ufeff"]


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(MARKS)), max_size=25))
def test_offsets_are_exact_in_any_text(parts):
    text = "".join(word + mark for word, mark in parts)
    found = df.analyze(text, threshold=0)
    assert_exact(text, found)
    assert "".join(filter(str.isalpha, text)) in "".join(filter(str.isalpha, Page(found.to_html()).passages))


@pytest.mark.parametrize("text", ["", " \n", "Because", "这是一个句子。这是另一个。"])
def test_a_text_may_hold_no_relation(text):
    assert len(found := df.analyze(text)) == 0
    assert repr(found) == "No relations found."


def test_a_word_that_is_hyphenated_at_a_line_end_parts_no_clauses():
    [relation] = df.analyze("We left early because the last pas-\nsengers had gone.")
    assert relation.right.endswith("sengers had gone")


@pytest.mark.parametrize("cue", ["if", "because"])
def test_list_items_complete_a_cue_that_stands_before_a_colon(cue):
    [relation] = df.analyze(f"The tenant may leave {cue}:\n(a) the roof leaks;\n(b) the heating fails.\n")
    assert (relation.left, relation.right) == ("The tenant may leave", "the roof leaks the heating fails")


def test_a_folders_markdown_is_analysed_though_it_is_not_mined(tmp_path):
    for name in ("a.txt", "b.md"):
        (tmp_path / name).write_text("We left because it froze.")
    assert [analysis.document.id for analysis in df.Analyzer().analyze_all(tmp_path)] == ["a", "b"]
    assert [document.id for document in df.read_documents(tmp_path)] == ["a"]


def test_a_cue_after_a_long_run_of_commas_is_read():
    [relation] = df.analyze("We left" + "," * 20 + " because it froze.", threshold=0)
    assert (relation.left, relation.cue, relation.right) == ("We left", "because", "it froze")


def test_options_choose_labels_types_and_the_threshold():
    everything = df.analyze(NEWS)
    for options, wanted in [
        ({"labels": "cause"}, lambda each: each.label == "contingency.cause"),
        ({"labels": ["Comparison", "temporal"]}, lambda each: each.label.startswith(("comparison", "temporal"))),
        ({"without": "expansion.conjunction"}, lambda each: each.label != "expansion.conjunction"),
        ({"types": ["altlex", "phrasal"]}, lambda each: each.type in ("altlex", "phrasal")),
        ({"threshold": 0.9}, lambda each: each.score >= 0.9),
    ]:
        chosen = list(df.analyze(NEWS, **options))
        assert chosen == list(filter(wanted, everything))
        assert 0 < len(chosen) < len(everything)


def test_a_word_that_is_probably_no_connective_is_not_shown_at_any_threshold():
    text = "The cat and the dog were asleep."
    assert len(df.mine(df.Document("d", text), miners="possible-cues", annotators="small-tagger", jobs=1)) == 1
    assert len(df.analyze(text, threshold=0)) == 0


def test_sentences_that_a_cue_joins_get_no_implicit_relation():
    found = df.analyze("The road was icy. However, the bus ran. It was full.", threshold=0)
    assert [(each.type, each.right) for each in found] == [("explicit", "the bus ran"), ("implicit", "It was full")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {"labels": "caus"}, 'Did you mean "cause"'),
        ("", {"types": "implict"}, 'Did you mean "implicit"'),
        ("", {"threshold": 60}, "from 0 to 1"),
        (Path("a.txt"), {}, "analyze_all"),
    ],
)
def test_a_mistake_names_its_remedy(text, options, message):
    with pytest.raises(df.DiscoFrameError, match=message):
        df.analyze(text, **options)


def test_a_users_model_judges_the_uncued_pairs_as_it_would_alone():
    pairs = [("It rained", "We got wet", "wet"), ("It rained", "Ann sang", "no-relation")] * 20
    model = df.train(pairs, encoders="words")
    found = df.analyze("It rained. We got wet. Ann sang because she won.", model=model, threshold=0.6)
    assert [(each.label, each.roles) for each in found] == [("wet", None), ("contingency.cause", ("effect", "cause"))]
    assert found[0].score == pytest.approx(model.predict([("It rained", "We got wet")])[0].scores["wet"], abs=1e-3)


def test_a_users_model_gets_tags_from_its_own_annotator():
    class Marks:
        requires, provides = frozenset({"token"}), frozenset({"pos"})

        def annotate(self, sentences, layers):
            return [{"pos": [f"has {len(word)}" for word in each.words]} for each in sentences]

    pairs = [("a", "bbbbbb", "long"), ("a", "bb", "short")] * 20
    model = df.train(pairs, encoders="pos-tags", annotators=Marks())
    assert [each.label for each in df.analyze("Go. Hurray! Go.", model=model)] == ["long", "short"]


def test_the_result_depends_on_no_batch_thread_or_copy():
    text, analyzer = " ".join(NEWS.split() * 6), df.Analyzer(threshold=0.1)
    expected = list(analyzer.analyze(text))
    with ThreadPoolExecutor(3) as threads:
        assert list(map(list, threads.map(analyzer.analyze, [text] * 3))) == [expected] * 3
    assert list(pickle.loads(pickle.dumps(analyzer)).analyze(text)) == expected
    documents = [{"id": "text", "text": each} for each in (text, "", text)]
    assert list(map(list, analyzer.analyze_all(documents, jobs=1))) == [expected, [], expected]


def test_a_long_text_gives_each_relation_once_across_its_windows(monkeypatch):
    monkeypatch.setattr(parse, "_WINDOW", 70)
    found = df.analyze("We left because the road froze. " * 200, types="explicit")
    assert [each.ranges.cue for each in found] == [((32 * n + 8, 32 * n + 15),) for n in range(200)]


def test_a_long_text_is_shared_among_the_workers_with_the_relations_of_one(monkeypatch):
    monkeypatch.setattr(parse, "_WINDOW", 20)
    monkeypatch.setattr(parse, "TASK_CHARACTERS", 2000)
    texts, analyzer = [NEWS[:200], NEWS * 12, " " * 3000, NEWS[:300]], df.Analyzer()
    expected = [analyzer.analyze(df.Document(str(number), text)) for number, text in enumerate(texts)]
    assert len(expected[1]) > 12
    assert analyzer.analyze(texts, jobs=2) == expected


class ProcessParser(df.Parser):
    """Its one relation in each part tells which process found it, and how many parts that had by then."""

    labels, parts = ("cause",), 0

    def parse(self, documents, threshold):
        for each in documents:
            self.parts += 1
            middle = each.bounds[len(each.bounds) // 2 :]
            meta = {"process": os.getpid(), "parts": self.parts}
            found = df.Relation.at(each.text, middle[:1], middle[1:2], label="cause", type="implicit", meta=meta)
            yield each.replace(relations=(found,))


def processes_of_a_long_text(jobs):
    engine = Engine(jobs=1)
    model = df.ParserModel.untrained(engine, engine.build(df.Parser, ProcessParser()))
    return [each.meta for each in df.analyze(f"It {'froze and ' * 7}we left. " * 4000, model=model, jobs=jobs)]


def test_one_long_string_goes_to_workers_that_each_load_the_parser_once():
    found = processes_of_a_long_text(2)
    assert len(found) == 4 and os.getpid() not in {each["process"] for each in found}
    assert max(each["parts"] for each in found) > 1
    assert {each["process"] for each in processes_of_a_long_text(1)} == {os.getpid()}


def test_a_process_that_may_start_none_analyses_a_long_text_itself(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert {each["process"] for each in processes_of_a_long_text(None)} == {os.getpid()}


def test_text_with_no_stops_gives_output_in_proportion_to_its_length():
    sizes = [sum(len(each.to_json()) for each in df.analyze("we ran and " * count)) for count in (1000, 4000)]
    assert 0 < sizes[1] < 4.5 * sizes[0]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.passages, self._inside = [], "", False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "div":
            self._inside = ("class", "text") in attributes

    def handle_data(self, data):
        self.passages += data * self._inside


def test_markup_in_the_text_stays_text_in_a_page_and_a_notebook():
    text = "We left <img src=x> because it froze & </div><i>thawed."
    found = df.analyze(df.Document("<u>", text))
    for html in (found.to_html(), found._repr_html_()):
        page = Page(html)
        assert page.passages.strip() == text
        assert page.tags.count("mark") == len(found) > 0
        assert {"img", "i", "u"}.isdisjoint(page.tags)


def test_a_notebook_shows_only_the_start_of_a_long_text():
    found = df.analyze("We left because it froze.\n\n" * 400)
    assert Page(found._repr_html_()).tags.count("mark") == 300
    assert Page(found.to_html()).tags.count("mark") == len(found.to_frame()) == 400


def test_a_model_in_a_folder_called_default_is_used_only_if_it_is_named(make_pairs, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    df.train(make_pairs(), classifier="naive-bayes", jobs=1).save("default")
    assert [each.cue for each in df.analyze("We left because it froze.")] == ["because"]
    assert isinstance(df.load("default"), df.Model)


def test_a_cue_takes_no_word_from_the_next_relations_cue():
    found = df.analyze("The disk had filled up as a result of unrotated logs, which is why the service failed.")
    assert "as a result of" in [each.cue for each in found]
