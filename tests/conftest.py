import json
import os
import shutil
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest
from hypothesis import settings

from discoframe.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


def _fail_if_skipped(report):
    """Where every resource is meant to be present, a skip hides a fault."""
    if report.skipped and os.environ.get("DISCOFRAME_NO_SKIP"):
        report.outcome, report.longrepr = "failed", f"skipped under DISCOFRAME_NO_SKIP: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISCOFRAME_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("DISCOFRAME_TRACEBACK", raising=False)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora."""
    if not os.environ.get("DISCOFRAME_DATA"):
        pytest.skip("DISCOFRAME_DATA does not name a folder of corpora")
    return Path(os.environ["DISCOFRAME_DATA"])


def _needs_nltk(resource, name):
    import nltk

    for form in (resource, f"{resource}.zip"):
        try:
            return nltk.data.find(form)
        except LookupError:
            continue
    return pytest.skip(f"run: discoframe fetch {name}")


@pytest.fixture(scope="session")
def wordnet():
    _needs_nltk("corpora/wordnet", "wordnet")


@pytest.fixture(scope="session")
def tagger():
    _needs_nltk("taggers/averaged_perceptron_tagger_eng", "nltk-tagger")


@pytest.fixture(scope="session")
def stanza_models():
    common = pytest.importorskip("stanza.resources.common", reason="the stanza extra is not installed")
    if not Path(common.DEFAULT_MODEL_DIR, "en").is_dir():
        pytest.skip("run: discoframe fetch stanza")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def error(self):
        """The one message of a user's mistake."""
        assert self.code == 2, self
        assert "Traceback" not in self.err
        [message] = [line for line in self.err.splitlines() if line.startswith("error: ")]
        return message


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or a list of records to a file in the test's folder."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def sample():
    """The raw text that ships in the package."""
    import discoframe

    return Path(discoframe.__file__).parent / "sample" / "town.jsonl"


@pytest.fixture(scope="session")
def make_pairs():
    """Seeded records of random words. With `signal`, that share of the pairs holds a word that tells the label."""

    def make(count=400, labels=("cause", "contrast"), signal=1.0, per_document=5, seed=0, prefix="d"):
        random = Random(seed)
        words = ["".join(random.choices("bcdfglmnprst", k=3)) + vowel for vowel in "aeiou" * 12]
        records = []
        for number in range(count):
            label = random.choice(labels)
            left, right = (random.choices(words, k=random.randint(3, 7)) for _ in "lr")
            right.append(f"mark{label.replace('-', '')}" if random.random() < signal else random.choice(words))
            doc = f"{prefix}{number // per_document}"
            records.append({"doc": doc, "left": " ".join(left), "right": " ".join(right), "label": label})
        return records

    return make
