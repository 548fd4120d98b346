"""What a model's files can and cannot make the loader do."""

import json
import pickle
import shutil
import sys

import pytest
from safetensors.numpy import load_file

import discoframe as df
from discoframe.files import model_folder

MARKING = "import pathlib\npathlib.Path(__file__).with_name('ran').touch()\nclass Thing: pass"
ENCODER = """
import discoframe as df

class Split:
    def encode(self, pairs):
        return df.Symbols.from_pairs((pair.left.text.split(), pair.right.text.split()) for pair in pairs)

discoframe_encoders = df.hookimpl(lambda: {"NAME": Split})
"""


@pytest.fixture
def marker(write, tmp_path, monkeypatch):
    """A file that appears if the importable module `marking` is ever run."""
    write("path/marking.py", MARKING)
    monkeypatch.syspath_prepend(tmp_path / "path")
    yield tmp_path / "path/ran"
    sys.modules.pop("marking", None)


@pytest.fixture
def model(pairs, tmp_path):
    df.train(pairs, encoders="words", classifier="sklearn", jobs=1).save(tmp_path / "model")
    return tmp_path / "model"


def edit(model, change):
    description = json.loads((model / "model.json").read_text())
    change(description["model"])
    description["checksum"] = model_folder._checksum(description["model"], load_file(model / model_folder.ARRAYS))
    (model / "model.json").write_text(json.dumps(description))


def test_an_edit_with_a_new_checksum_gets_past_the_checksum(model):
    edit(model, lambda body: body.update(labels=["one", "two"]))
    assert df.load(model).labels == ("one", "two")


@pytest.mark.parametrize("target", ["marking:Thing", "marking.Thing", "marking", "FILE"])
@pytest.mark.parametrize("place", ["name", "provider", "estimator", "use"])
def test_no_name_in_a_model_is_imported(model, marker, place, target):
    target = target.replace("FILE", str(marker.with_name("marking.py")))

    def change(body):
        part = body["classifier"]
        (part if place in part else part["options"])[place] = target

    edit(model, change)
    if place == "use":
        assert df.load(model).recipe.classifier.name == "sklearn"
    else:
        with pytest.raises(df.DiscoFrameError, match="marking"):
            df.load(model)
    assert not marker.exists()
    assert "marking" not in sys.modules


def test_a_plugin_file_inside_the_model_is_not_run(model, monkeypatch):
    (model / "marking.py").write_text(MARKING)
    edit(model, lambda body: body["encoders"][0].update(name="thing", provider="marking.py"))
    monkeypatch.chdir(model)
    with pytest.raises(df.DiscoFrameError, match="Give that plugin again"):
        df.load(model)
    assert not (model / "ran").exists()


def test_a_pickle_in_place_of_the_arrays_is_not_unpickled(model, tmp_path):
    class Marking:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (model / model_folder.ARRAYS).write_bytes(pickle.dumps(Marking()))
    with pytest.raises(df.DiscoFrameError, match="damaged"):
        df.load(model)
    assert not (tmp_path / "ran").exists()


def test_the_distribution_of_a_missing_plugin_is_named(cli, install, pairs):
    info = install("discoframe-split", "split", {"split.py": ENCODER.replace("NAME", "split")})
    assert cli("train", pairs, "--encoder", "split", "-o", "model").code == 0
    assert len(cli("predict", "model", pairs).records) == 12
    shutil.rmtree(info)
    assert 'encoder "split" from discoframe-split. Install the distribution discoframe-split' in (
        cli("predict", "model", pairs).error
    )


def test_a_built_in_never_stands_in_for_a_missing_plugin_of_its_name(cli, write, pairs):
    write("mine.py", ENCODER.replace("NAME", "direction"))
    assert cli("train", pairs, "--encoder", "mine.py/direction", "--plugin", "mine.py", "-o", "model").code == 0
    assert "from mine.py" in cli("predict", "model", pairs).error
