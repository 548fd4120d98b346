import csv
import re
from io import StringIO
from pathlib import Path

import pytest

import discoframe as df
from discoframe.report.progress import ProgressDisplay

HOSTILE = "<script>window.hacked=1</script><img/src=x/onerror=window.hacked=1>"
LABELS = ("=1+1", "50%_&$x$", "</svg><b>")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, make_pairs):
    folder = tmp_path_factory.mktemp("report")
    records = [r | {"left": f"{r['left']} {HOSTILE}", "cue": HOSTILE} for r in make_pairs(600, LABELS, signal=0.3)]
    df.PairSet.of(records).save(folder / "pairs.jsonl")

    class CutFirstWord:
        def apply(self, pairs):
            return [pair.replace(left=pair.left.without([(0, 4)])) for pair in pairs]

    tables = {
        "name": HOSTILE,
        "data": {"=cmd": {"path": folder / "pairs.jsonl", "filters": [CutFirstWord()]}},
        "model": {"classifier": "naive-bayes"},
        "evaluation": {"pairwise": True, "test_share": 0.3, "learning_curve": [0.3]},
        "sweep": {"model.classifier.smoothing": [0.1, 1]},
    }
    df.run(tables, folder / "run")
    return folder / "run"


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [1280, 360])
def test_the_report_works_offline_fits_the_window_and_keeps_text_as_text(browser, folder, width, scheme):
    page = browser.new_context(viewport={"width": width, "height": 800}, offline=True, color_scheme=scheme).new_page()
    requests, faults = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda fault: faults.append(fault))
    page.goto((folder / "report.html").as_uri())
    assert (len(requests), faults, page.evaluate("window.hacked")) == (1, [], None)
    assert page.inner_text("h1") == HOSTILE
    assert HOSTILE in page.inner_text("#error-list li >> nth=0")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("figure svg").count() == 2
    assert "50%_&$x$" in page.text_content("#curve svg")
    cut = page.locator("#samples .sample del").first
    assert len(cut.inner_text().strip()) == 4
    assert cut.evaluate("node => getComputedStyle(node).textDecorationLine") == "line-through"
    paper = lightness(page, "body", "backgroundColor")
    assert (paper < 0.1) == (scheme == "dark")
    inks = [lightness(page, each, "color") for each in ("h1", ".note", "nav a", "del", "select")]
    papers = [paper, *(lightness(page, each, "backgroundColor") for each in (".left", ".right", ".marked", "select"))]
    assert all(contrast(ink, paper) >= 4.5 for ink in [*inks, lightness(page, "svg text", "fill")])
    assert all(contrast(inks[0], each) >= 4.5 for each in papers)


def lightness(page, selector, name):
    """The relative luminance of WCAG."""
    colour = page.locator(selector).first.evaluate("(node, name) => getComputedStyle(node)[name]", name)
    shares = [int(each) / 255 for each in re.findall(r"\d+", colour)[:3]]
    linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(one, other):
    return (max(one, other) + 0.05) / (min(one, other) + 0.05)


def test_every_table_and_figure_has_its_downloads_and_the_keyboard_reaches_them(browser, folder):
    page = browser.new_page()
    page.goto((folder / "report.html").as_uri())
    tables = page.locator(".scroll").count() + 1  # The features' tables are one download.
    assert [page.locator(f"a[download$='.{end}']").count() for end in ("csv", "tex", "svg")] == [tables, tables, 2]

    def tab_to(selector):
        for _ in range(100):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return page.evaluate("getComputedStyle(document.activeElement).outlineStyle")
        return None

    def downloaded(selector):
        assert tab_to(selector) == "solid"
        with page.expect_download() as download:
            page.keyboard.press("Enter")
        return download.value.path().read_bytes()

    assert downloaded("a[download='results.csv']") == (folder / "tables/results.csv").read_bytes()
    assert downloaded("a[download='sweep.svg']") == (folder / "figures/sweep.svg").read_bytes()
    _, *rows = csv.reader(downloaded("a[download^=confusion][download$=csv]").decode().splitlines())
    results = df.Results.load(folder)
    first = next(row for row in results.rows if row["cell"] == results.chosen)
    assert [list(map(int, row[1:])) for row in rows] == [list(own.values()) for own in first["confusion"].values()]
    assert tab_to("input[name=text]") == "solid"
    page.keyboard.type("no such words")
    assert page.inner_text("#matching") == "0"


def test_filters_are_still_applied_after_back(browser, folder):
    page = browser.new_page()
    page.goto((folder / "report.html").as_uri())
    page.select_option("select[name=gold]", "=1+1")
    matching = page.inner_text("#matching")
    page.goto((folder / "figures/sweep.svg").as_uri())
    page.go_back()
    page.wait_for_function("matching => document.getElementById('matching').textContent === matching", arg=matching)
    assert page.input_value("select[name=gold]") == "=1+1"
    shown = page.locator("#error-list li:visible")
    assert set(shown.evaluate_all("items => items.map(item => item.dataset.gold)")) == {"=1+1"}


def test_systems_are_named_by_all_that_differs_and_the_tuning_data_is_told_from_the_test(cli, write, make_pairs):
    def pairs(*arguments, **options):
        return [r | {"right": r["right"].replace("markcause", "because")} for r in make_pairs(*arguments, **options)]

    write("train.jsonl", [*pairs(400), {"doc": "d0", "left": "a", "right": "b", "label": "cuase"}])
    write("dev.jsonl", [*pairs(60, seed=1, prefix="e"), {"doc": "e0", "left": "c", "right": "d", "label": "rare"}])
    sweep = '[sweep]\n"model.classifier" = ["naive-bayes", "boosting"]'
    data = "".join(f'[data.{name}]\npath = "{name}.jsonl"\n' for name in ("train", "dev"))
    write("e.toml", f'{data}[evaluation]\ntrain = "train"\ntest = "dev"\n{sweep}')
    out, results = " ".join(cli("run", "e.toml", "-o", "run").out.split()), df.Results.load("run")
    assert [results.system(cell) for cell in (0, 1)] == ["naive-bayes, stems:vocabulary=1600", "boosting, stems"]
    size, page = results.dev_rows[0]["pairs"], Path("run/report.html").read_text("utf-8")
    assert f'boosting, stems was chosen on the tuning data: {size} pairs held out of "train".' in out
    assert "one example" in out and "only one training pair, which is too few to learn from: cuase." in out
    assert "one example" in page and not re.search(r"[Cc]ell \d", out + page)
    assert any("becaus" in each["feature"].split() for each in results.features["cause"])
    assert ": because<" in page and "becaus<" not in page
    rows = list(csv.DictReader(Path("run/tables/sweep.csv").read_text("utf-8").splitlines()))
    assert float(rows[1]["test: dev low"]) < float(rows[1]["test: dev"]) <= float(rows[1]["test: dev high"])
    assert float(rows[1]["test: dev"]) == pytest.approx(100 * results.rows[1]["accuracy"], abs=0.005)


def test_errors_can_be_filtered_searched_and_paged(browser, folder):
    page = browser.new_page()
    page.goto((folder / "report.html").as_uri())
    shown = page.locator("#error-list li:visible")
    assert shown.count() == 15
    page.click("#more")
    assert shown.count() > 15
    page.select_option("select[name=gold]", "=1+1")
    assert set(shown.evaluate_all("items => items.map(item => item.dataset.gold)")) == {"=1+1"}
    page.fill("input[name=text]", "no such words")
    assert (shown.count(), page.inner_text("#matching")) == (0, "0")


def test_text_stays_text_in_csv_latex_and_markdown(folder):
    rows = list(csv.reader(StringIO((folder / "tables/results.csv").read_text("utf-8"))))
    assert rows[1][0] == "'=cmd"
    assert not any(cell.startswith("=") for row in rows for cell in row)
    body = (folder / "tables/results.tex").read_text("utf-8").partition("\\midrule")[2]
    assert r"50\%\_\&\$x\$" in body
    assert not re.search(r"(?<!\\)[%_$<>]", body)
    assert r"\</svg\>\<b\>" in (folder / "tables/results.md").read_text("utf-8")


def test_runs_are_compared_by_a_paired_test_where_they_share_their_pairs(cli, write, make_pairs):
    write("pairs.jsonl", make_pairs(1500))
    write("e.toml", '[data.a]\npath = "pairs.jsonl"\n')
    for name, setting in {"base": "model.classifier=majority", "bayes": "seed=0", "other": "seed=1"}.items():
        assert cli("run", "e.toml", "--set", f"name={name}", "--set", setting).code == 0
    rows = list(
        csv.DictReader(StringIO(cli("compare", "runs/base", "runs/bayes", "runs/other", "--format", "csv").out))
    )
    assert [(row["run"], row["p"] and float(row["p"]) < 0.001) for row in rows] == [
        ("base", ""),
        ("bayes", True),
        ("other", ""),
    ]
    assert "not paired" in cli("compare", "runs/base", "runs/other").out
    assert float(rows[1]["difference"]) > 30
    assert "is not a run's folder" in cli("compare", "runs/base", "absent").error


def test_a_terminal_shows_a_bar_while_work_goes_on():
    from rich.console import Console

    screen = StringIO()
    with ProgressDisplay(Console(file=screen, force_terminal=True, width=80)) as display:
        display.discoframe_progress(df.Progress("parse", 1500, 4000, "sentences"))
    assert "1,500 of 4,000 sentences" in screen.getvalue()
