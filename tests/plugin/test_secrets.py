"""Secret options reach their component, and nothing else."""

import json
import re
import traceback
from pathlib import Path
from urllib.parse import quote

import pytest
from attrs import frozen

import discoframe as df

PLUGIN = """
from attrs import frozen
import discoframe as df

@frozen(kw_only=True)
class Remote:
    requires = {"token"}
    api_key: str | None = None
    licence: str | None = df.option(None, "The licence.", secret=True)
    headers: dict | None = None
    password: str = "hunter-default"
    mask_token: str = "[MASK]"
    shard_key: str = df.option("doc", "Not a secret.", secret=False)

    def encode(self, pairs):
        if self.api_key not in ("hunter-1", "hunter-2"):
            raise ValueError(f"the server refused {self.api_key}")
        return pairs.symbols()

@df.hookimpl
def discoframe_encoders():
    return {"remote": Remote}
"""
CONFIG = """
plugins = ["remote.py"]
jobs = 1
[data.a]
path = "pairs.jsonl"
[model]
classifier = "naive-bayes"
encoders = [{ use = "remote", api_key = "hunter-1", licence = "hunter-3", headers = { Authorization = "hunter-4" } }]
"""


@pytest.fixture(autouse=True)
def _files(write, make_pairs):
    write("remote.py", PLUGIN)
    write("pairs.jsonl", make_pairs())
    write("e.toml", CONFIG)


@pytest.mark.parametrize(
    "sweep",
    [
        "model.classifier.smoothing=[1,2]",
        "model.encoders.api_key=[hunter-1,hunter-2]",
        'model.encoders=["remote:api_key=hunter-1,mask_token=x",{use="remote",api_key="hunter-2"}]',
    ],
)
def test_a_run_stores_and_shows_no_secret(cli, sweep):
    for options in (["--dry-run"], ["-o", "run"]):
        ran = cli("run", "e.toml", "--set", f"sweep.{sweep}", *options)
        assert ran.code == 0 and "hunter" not in ran.out + ran.err
    assert [path for path in Path("run").rglob("*.*") if b"hunter" in path.read_bytes()] == []
    assert "$DISCOFRAME_REMOTE_API_KEY" in Path("run/config.toml").read_text()
    assert "hunter" not in cli("plugins", "show", "remote", "--plugin", "remote.py").out


def test_a_saved_model_takes_its_secrets_from_the_environment_and_keeps_its_other_options(cli, monkeypatch):
    encoder = "remote:api_key=hunter-1,mask_token=<mask>,shard_key=label"
    assert cli("train", "pairs.jsonl", "--plugin", "remote.py", "--encoder", encoder, "-o", "model").code == 0
    options = json.loads(Path("model/model.json").read_text())["model"]["encoders"][0]["options"]
    assert (options["mask_token"], options["shard_key"]) == ("<mask>", "label")
    predict = ["predict", "model", "pairs.jsonl", "--plugin", "remote.py"]
    assert "Set DISCOFRAME_REMOTE_API_KEY" in cli(*predict).error
    monkeypatch.setenv("DISCOFRAME_REMOTE_API_KEY", "hunter-2")
    assert len(cli(*predict).records) == 400
    monkeypatch.setenv("DISCOFRAME_REMOTE_API_KEY", "hunter-expired")
    assert "the server refused $DISCOFRAME_REMOTE_API_KEY" in cli(*predict).error


def test_no_other_variable_can_be_named(monkeypatch, tmp_path):
    monkeypatch.setenv("OTHER", "private")
    built = df.Registry([tmp_path / "remote.py"]).build("encoder", "remote:api_key=$OTHER")
    assert built.instance.api_key == "$OTHER"


@frozen(kw_only=True)
class Service(df.Filter):
    api_key: str = "hunter/1+x"
    api_keys: tuple[str, ...] = ()
    pin: int | None = df.option(None, "The PIN.", secret=True)
    max_token: int = 5

    def __attrs_post_init__(self):
        if " " in self.api_key:
            raise ValueError(f"{self.api_key} is malformed")

    def apply(self, pairs):
        if len(pairs) == 1:
            raise OSError(f"no answer from /ask?key={quote(self.api_key, safe='')}")
        return [df.Drop(f"401 for {self.api_key}"), *pairs[1:]]


@pytest.fixture
def registry():
    registry = df.Registry()
    registry.register("filter", "service", Service)
    return registry


def test_no_secret_is_in_a_drops_reason_or_a_list_of_keys(registry):
    choice = {"use": "service", "api_key": "hunter-5", "api_keys": ["hunter-6"], "max_token": 7}
    kept = df.filter([("a", "b"), ("c", "d")], [choice], registry=registry)
    assert list(kept.funnel[-1].dropped) == ["401 for $DISCOFRAME_SERVICE_API_KEY"]
    options = registry.build("filter", choice).options
    assert "hunter" not in str(options) and options["max_token"] == 7


@pytest.mark.parametrize(
    "options", ["api_key=hunter/7+x", "api_key=hunter 8", "api_key=hunter-9,oops", "api_key=987654", "pin=987654"]
)
def test_no_secret_is_in_an_error_or_its_traceback(registry, options):
    with pytest.raises(df.DiscoFrameError) as caught:
        df.filter([("a", "b")], f"service:{options}", registry=registry)
    assert not re.search("hunter|987654", "".join(traceback.format_exception(caught.value)))


def test_a_classifier_that_is_not_found_is_named_without_its_options():
    with pytest.raises(df.DiscoFrameError, match=r'^there is no classifier or parser "absent"\.'):
        df.load("absent:api_key=hunter-1")
