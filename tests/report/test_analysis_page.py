import csv

import pytest

import discoframe as df
from discoframe.report import marked

HOSTILE = "</script><img src=x onerror='window.hacked=1'>"
CAUSE = {"label": "contingency.cause", "roles": ("effect", "cause")}


def relation(text, left, cue, right, score, **fields):
    places = [[(text.index(words), text.index(words) + len(words))] for words in (left, right, cue)]
    return df.Relation.at(text, *places, score=score, context=(df.Sentence(0, len(text), text),), **fields)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    one, two = "We left because it froze.\n\nIf it rains, we stay.", f"It snowed, so we slid. {'x' * 200}"
    condition = {"label": "contingency.condition", "roles": ("condition", "outcome")}
    analyses = [
        (
            df.Document("one", one, meta={"note": "=1+1"}),
            [
                relation(one, "We left", "because", "it froze", 0.9, **CAUSE),
                relation(one, "it rains", "If", "we stay", 0.8, **condition),
            ],
        ),
        (df.Document("none", "Hello."), []),
        (
            df.Document(HOSTILE, two, meta={"note": HOSTILE}),
            [relation(two, "It snowed", "so", "we slid", 0.5, **CAUSE | {"roles": ("cause", "effect")})],
        ),
    ]
    path = tmp_path_factory.mktemp("page") / "page.html"
    path.write_text("".join(marked.page(analyses)), "utf-8")
    path.with_name("other.html").write_text("<p>Elsewhere")
    return path


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_context(offline=True).new_page()


@pytest.fixture
def page(tab, path):
    tab.goto(path.with_name("other.html").as_uri())
    tab.goto(path.as_uri())
    return tab


def cues(page):
    return page.locator(".note:visible b").all_inner_texts()


def style(locator, name):
    return locator.evaluate("(node, name) => getComputedStyle(node)[name]", name)


def contrast(first, second):
    def luminance(colour):
        parts = [int(part) / 255 for part in colour[4:-1].split(",")]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    dark, light = sorted(map(luminance, (first, second)))
    return light / dark


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_fits_and_can_be_read(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    assert page.evaluate("[document.documentElement.scrollWidth <= innerWidth, window.hacked]") == [True, None]
    assert page.locator("nav a").all_inner_texts() == ["one", "none", HOSTILE]
    assert "can be missed" in page.inner_text("header")
    paper = style(page.locator("body"), "backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
    for selector in (".text", "mark", ".hint", "nav a"):
        assert contrast(style(page.locator(selector).first, "color"), paper) >= 4.5
    for chip in page.locator(":is(.l, .r) > small").all():
        assert contrast(style(chip, "color"), style(chip, "backgroundColor")) >= 4.5


def test_a_cause_has_one_colour_on_either_side(page):
    colours = []
    for cue, spans in (("because", ["it froze", "We left"]), ("so", ["It snowed", "we slid"])):
        page.locator("mark", has_text=cue).hover()
        colours.append([style(page.locator(".lit", has_text=span), "backgroundColor") for span in spans])
    assert colours[0] == colours[1]
    assert len({*colours[0], "rgba(0, 0, 0, 0)"}) == 3


def test_filters_hold_for_every_document_and_for_the_download(page):
    page.get_by_label("Only contingency.cause").click()
    assert cues(page) == ["because", "so"]
    with page.expect_download() as download:
        page.get_by_text("Download as CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["note"], row["cause"]) for row in rows] == [("'=1+1", "it froze"), (HOSTILE, "It snowed")]
    page.get_by_label("Score from").fill("0.6")
    assert (cues(page), page.inner_text(".count")) == (["because"], "1 of 3 relations shown")
    assert page.locator("nav li small").all_inner_texts() == ["1", "0", "0"]
    page.get_by_label("Hide text").check()
    assert page.locator(".text:visible").all_inner_texts() == ["We left because it froze."]
    page.get_by_text("Show all").click()
    assert (len(cues(page)), page.locator("article:visible").count()) == (3, 3)


def test_filters_are_applied_after_going_back(page, path):
    page.get_by_role("checkbox", name="condition").uncheck()
    page.get_by_label("Score from").fill("0.6")
    page.goto(path.with_name("other.html").as_uri())
    page.go_back()
    page.get_by_text("1 of 3 relations shown").wait_for(timeout=5000)
    assert cues(page) == ["because"]
    assert not page.get_by_role("checkbox", name="condition").is_checked()


def test_it_can_be_worked_by_keyboard_with_the_focus_in_sight(page):
    focused, stops = page.locator(":focus"), 0
    while not page.locator(".note:focus").count():
        page.keyboard.press("Tab")
        assert style(focused, "outlineStyle") == "solid" and (stops := stops + 1) < 20
        if focused.get_attribute("aria-label") == "Only contingency.condition":
            page.keyboard.press("Enter")
        if focused.get_attribute("type") == "range":
            page.keyboard.press("ArrowRight")
    assert (cues(page), page.inner_text(".least b")) == (["if"], "0.51")
    assert page.locator(".lit").all_inner_texts() == ["it rains", "we stay"]


def test_two_outputs_of_a_notebook_are_filtered_apart(page):
    page.set_content(df.analyze("We left because it froze.")._repr_html_() * 2)
    page.get_by_role("checkbox").first.uncheck()
    assert cues(page) == ["because"]
