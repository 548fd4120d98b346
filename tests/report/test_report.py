import csv
import re
import shutil
from io import StringIO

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


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.mark.parametrize("width", [1280, 360])
def test_the_report_works_offline_fits_the_window_and_keeps_text_as_text(browser, folder, width):
    page = browser.new_context(viewport={"width": width, "height": 800}, offline=True).new_page()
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
    assert [(row["run"], row["p"]) for row in rows] == [("base", ""), ("bayes", "<0.001"), ("other", "not paired")]
    assert float(rows[1]["difference"]) > 30
    assert "is not a run's folder" in cli("compare", "runs/base", "absent").error


def test_a_terminal_shows_a_bar_while_work_goes_on():
    from rich.console import Console

    screen = StringIO()
    with ProgressDisplay(Console(file=screen, force_terminal=True, width=80)) as display:
        display.discoframe_progress(df.Progress("parse", 1500, 4000, "sentences"))
    assert "1,500 of 4,000 sentences" in screen.getvalue()
