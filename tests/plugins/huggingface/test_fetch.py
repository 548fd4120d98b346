"""The Hub here is a local server with a small encoder."""

import json
from hashlib import md5, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

NAME = "town/tiny"


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    files = {file.name: file.read_bytes() for file in tiny.iterdir()}
    extras = dict.fromkeys(["pytorch_model.bin", "modeling.py", "onnx/model.safetensors", "README.md"], b"unwanted")
    state = SimpleNamespace(files=files | extras, wanted=sorted(files), refused=set(), requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            name, body = self.path.rpartition("/")[2], None
            if self.path.startswith(f"/api/models/{NAME}/tree/"):
                listed = [{"type": "file", "path": path, "size": 1, "oid": "0"} for path in state.files]
                body = json.dumps(listed).encode()
            elif self.path.startswith(f"/{NAME}/resolve/") and name not in state.refused:
                body = state.files[name]
            elif self.path.startswith("/stanza/"):
                body = state.stanza_list if name.endswith(".json") else b"model"
            self.send_response(404 if body is None else 200)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", sha256(body or b"").hexdigest())
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body or b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    # The environment may set a timeout that is too long for a socket to take.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 10)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.address = f"http://127.0.0.1:{server.server_port}"
        # The client's default address is here too, so that a stray request is seen and goes nowhere else.
        default = f"{state.address}/default"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", default)
        template = default + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield state
        server.shutdown()


@pytest.fixture
def train(cli, write, make_pairs):
    pairs = write("pairs.jsonl", make_pairs(10))
    return lambda model: cli(
        "train", pairs, "-o", "m", "--encoder", "text", "--classifier", f"transformer:model={model}"
    )


@pytest.mark.parametrize("model", [NAME, f"{NAME}@v2"])
def test_only_fetch_downloads_and_only_what_is_needed(cli, hub, train, tmp_path, model):
    assert train(model).error.endswith(f"Run: discoframe fetch huggingface:model={model}")
    assert not hub.requests
    fetched = cli("fetch", f"huggingface:model={model},mirror={hub.address}")
    assert fetched.code == 0, fetched.err
    assert sorted(file.name for file in (tmp_path / fetched.out.strip()).iterdir()) == hub.wanted
    hub.requests.clear()
    assert cli("fetch", f"huggingface:model={model},mirror={hub.address}").out == fetched.out
    assert train(model).code == 0 and not hub.requests


def test_a_fetch_that_was_cut_short_counts_as_absent_and_can_be_finished(cli, hub, train):
    fetch = ["fetch", f"huggingface:model={NAME},mirror={hub.address}"]
    hub.refused.add("tokenizer_config.json")
    assert "fetch again" in cli(*fetch).error
    assert "discoframe fetch" in train(NAME).error
    hub.refused.clear()
    assert cli(*fetch).code == 0 and train(NAME).code == 0


def test_a_wrong_name_is_reported(cli, hub, train):
    assert 'cannot fetch "town/absent"' in cli("fetch", f"huggingface:model=town/absent,mirror={hub.address}").error
    assert "neither a folder nor a name" in train("./no/such/folder").error


def test_a_repository_without_pytorch_weights_is_refused(cli, hub):
    del hub.files["model.safetensors"], hub.files["pytorch_model.bin"]
    assert "PyTorch weights" in cli("fetch", f"huggingface:model={NAME},mirror={hub.address}").error


def test_a_stanza_package_comes_with_the_encoder_that_it_is_built_on(cli, hub, write, monkeypatch, tmp_path):
    packages = pytest.importorskip("stanza.resources.default_packages", reason="the stanza extra is not installed")
    monkeypatch.setitem(packages.TRANSFORMER_NICKNAMES, NAME, "tiny")
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", hub.address)
    template = hub.address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    chosen = {"tokenize": "small", "pos": "small_tiny"}
    language = {processor: {name: {"md5": md5(b"model").hexdigest()}} for processor, name in chosen.items()}
    hub.stanza_list = json.dumps({"en": language | {"packages": {"default_accurate": chosen}}}).encode()
    stanza = f"stanza:package=default_accurate,models={tmp_path / 'models'}"
    fetch = ["fetch", f"{stanza},mirror={hub.address}/stanza"]

    hub.refused.add("model.safetensors")
    assert f'cannot fetch "{NAME}"' in cli(*fetch).error
    annotators = ["--annotator", "basic", "--annotator", stanza]
    tagging = cli("annotate", write("a.txt", "It sank."), "--layer", "pos", *annotators, "--jobs", 1)
    assert "discoframe fetch stanza:package=default_accurate" in tagging.error
    hub.refused.clear()
    assert cli(*fetch).code == 0
    assert sorted(file.name for file in tmp_path.glob("hub/*/snapshots/*/*")) == hub.wanted


def test_embeddings_name_the_command_too(cli, hub, write):
    ran = cli("encode", write("pairs.jsonl", [{"left": "a", "right": "b"}]), "--encoder", f"embeddings:model={NAME}")
    assert ran.error.endswith(f"Run: discoframe fetch huggingface:model={NAME}") and not hub.requests
