import shutil
import subprocess
import sys
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

ROOT = Path(__file__).parents[2]
CARD = "plugins/discoframe_plugins/english/MODEL_CARD.md"
PAGES = sorted(path.relative_to(ROOT / "docs").as_posix() for path in ROOT.glob("docs/**/*.md"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Zensical writes beside its config, so it builds a copy. A broken link or anchor stops it."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "docs", folder / "docs")
    (folder / CARD).parent.mkdir(parents=True)
    for name in (CARD, "zensical.toml"):
        shutil.copy(ROOT / name, folder / name)
    ran = subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], cwd=folder, capture_output=True)
    assert ran.returncode == 0, ran
    return folder / "site"


@pytest.fixture(scope="module")
def page(site, browser):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page(color_scheme="dark")
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        yield page
        server.shutdown()


def listed(entry):
    if isinstance(entry, str):
        return [entry]
    return [name for each in (entry.values() if isinstance(entry, dict) else entry) for name in listed(each)]


def test_every_page_is_in_the_menu_and_is_built(site):
    assert sorted(listed(tomllib.loads((ROOT / "zensical.toml").read_text("utf-8"))["project"]["nav"])) == PAGES
    assert len(list(site.rglob("index.html"))) == len(PAGES)


def test_the_site_holds_the_packaged_model_card(site):
    assert "Princeton" in (site / "results/model-card/index.html").read_text("utf-8")


def test_the_site_is_dark_where_the_system_is(page):
    assert page.get_attribute("body", "data-md-color-scheme") == "slate"


@pytest.mark.parametrize(("query", "first"), [("installation", "/install/"), ("write a plugin", "/tutorials/plugin/")])
def test_search_puts_the_right_page_first(page, query, first):
    page.reload()
    page.get_by_role("button", name="Search").click()
    page.get_by_role("combobox").fill(query)
    assert page.get_by_role("option").first.get_attribute("href").endswith(first)
