"""NLTK's downloader refuses servers on this machine, so here it is replaced at the one call that is made of it."""

from pathlib import Path
from types import SimpleNamespace
from urllib.error import URLError
from zipfile import ZipFile

import nltk
import pytest
from nltk.downloader import Downloader, ErrorMessage


@pytest.fixture
def downloader(tmp_path, monkeypatch):
    """Writes a package as NLTK does, unless it is given a `fault`, into a data folder that does not exist yet."""
    state = SimpleNamespace(asked=[], fault=None, folder=tmp_path / "nltk_data")

    def incr_download(self, name, folder):
        state.asked.append(name)
        if isinstance(state.fault, Exception):
            raise state.fault
        if state.fault:
            yield ErrorMessage(None, state.fault)
            return
        Path(folder).mkdir(0o700)
        (parent := Path(folder, "corpora" if name == "wordnet" else "taggers")).mkdir(0o700)
        with ZipFile(parent / f"{name}.zip", "w") as archive:
            archive.writestr(f"{name}/README", "Words.")
        (parent / f"{name}.zip").chmod(0o600)

    monkeypatch.setenv("NLTK_DATA", str(state.folder))
    monkeypatch.setattr(nltk.data, "path", [str(state.folder)])
    monkeypatch.setattr(Downloader, "incr_download", incr_download)
    return state


@pytest.mark.parametrize(
    ("name", "package"), [("wordnet", "corpora/wordnet"), ("nltk-tagger", "taggers/averaged_perceptron_tagger_eng")]
)
def test_a_package_arrives_once_where_nltk_data_says(cli, downloader, name, package):
    assert cli("fetch", name).out == cli("fetch", name).out == f"{downloader.folder / package}.zip\n"
    assert downloader.asked == [Path(package).name]


@pytest.mark.parametrize("fault", ["sha256 mismatch", URLError("no route")])
def test_a_failure_gives_its_cause_and_a_remedy(cli, downloader, fault):
    downloader.fault = fault
    message = cli("fetch", "wordnet").error
    assert str(fault) in message
    assert "NLTK_DATA" in message


def test_doctor_names_the_command_and_downloads_nothing(cli, downloader):
    assert "Run: discoframe fetch wordnet" in cli("doctor").out
    assert downloader.asked == []
