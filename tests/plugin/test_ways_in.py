import os
import pickle
import runpy
from pathlib import Path

import cloudpickle
import pytest

import discoframe as df
from discoframe.plugin.hooks import KINDS
from discoframe.stages import sharding

SOURCE = Path(__file__).with_name("every_kind.py").read_text()
FILES = {
    "every_kind.py": SOURCE,
    "labels.toml": '[labels]\nwet = "cause"\ndry = "contrast"\n',
    "pack.toml": '[[patterns]]\npattern = "BOS W1 unless W2 EOS"\nlabel = "condition"\n',
    "trace/.keep": "",
}


@pytest.fixture(params=["entry point", "local file", "objects in code"])
def registry(request, install, write, tmp_path):
    if request.param == "entry point":
        install("every-kind", "every_kind", FILES)
        return df.Registry()
    path, *_ = [write(f"site/{name}", text) for name, text in FILES.items()]
    if request.param == "local file":
        return df.Registry([path])
    write("site/every_kind.py", SOURCE.replace("from __future__ import annotations", ""))
    registry, made = df.Registry(), runpy.run_path(str(path))
    for kind in KINDS:
        for name, target in made[f"discoframe_{kind}s"]().items():
            registry.register(kind, name, target)
    return registry


def test_every_kind_runs_in_an_experiment_in_workers_and_in_its_saved_model(registry, write, tmp_path, monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 1000)
    monkeypatch.setattr(sharding, "GROUP_BYTES", 1)
    lines = [f"{['Rain fell', 'Sun shone'][i % 2]} on day {i}. We walked {i} miles.\n" for i in range(24)]
    corpus = {"path": str(write("days.lines", "".join(lines))), "miners": ["theirs"], "labels": "theirs"}
    experiment = {
        "jobs": 2,
        "executor": "theirs",
        "annotators": ["theirs"],
        "data": {"days": corpus | {"filters": ["learning"]}},
        "model": {"filters": ["theirs"], "encoders": ["theirs:case=upper"], "classifier": "theirs"},
        "evaluation": {"folds": 3},
    }
    results = df.run(experiment, tmp_path / "run", registry=registry)

    assert results.rows[0]["accuracy"] == 1
    trace = [path.name.split() for path in (tmp_path / "site/trace").glob("* *")]
    assert {kind for kind, _ in trace} >= {"reader", "executor", "filter"}
    in_workers = {kind for kind, pid in trace if int(pid) != os.getpid()}
    assert in_workers >= {"annotator", "miner", "encoder", "classifier"}

    model = df.load(tmp_path / "run/model", registry=registry)
    assert [each.label for each in model.predict([("RAIN came.", "Oh."), ("Sun came.", "Oh.")])] == [
        "cause",
        "contrast",
    ]
    assert [each.name for each in model.recipe.components] == ["theirs"] * 3


def test_parsers_pattern_packs_and_resources_come_in_the_same_ways(registry, tmp_path):
    assert [each.right for each in df.analyze("Go. Stop.", model="theirs", registry=registry)] == ["Stop."]
    pairs = df.mine(df.Document("d", "We will go unless it rains."), miners="cues:patterns=theirs", registry=registry)
    assert pairs.column("label") == ["condition"]
    assert df.fetch("theirs", registry=registry) == tmp_path / "site/labels.toml"


def test_a_registry_can_be_sent_to_another_process(registry):
    copy = pickle.loads(cloudpickle.dumps(registry))
    assert copy.build("encoder", "theirs:case=upper").options == {"case": "upper"}


def test_an_experiment_and_a_command_each_take_a_local_file(cli, write, pairs):
    for name, text in FILES.items():
        write(f"plugins/{name}", text)
    config = 'plugins = ["../plugins/every_kind.py"]\njobs = 1\n[data.d]\npath = "../pairs.jsonl"\n'
    write("configs/e.toml", config + '[model]\nclassifier = "theirs"\n[evaluation]\nfolds = 2\n')
    assert cli("run", "configs/e.toml", "-o", "run").code == 0
    assert "every_kind.py. Give that plugin again" in cli("predict", "run/model", pairs).error
    assert len(cli("predict", "run/model", pairs, "--plugin", "plugins/every_kind.py").records) == 12


def test_an_instance_needs_no_registry_until_it_is_saved(pairs, tmp_path):
    class Lengths:
        def encode(self, pairs):
            return df.Symbols.from_pairs(([str(len(pair.left.text.split()))], ["x"]) for pair in pairs)

    model = df.train(pairs, encoders=Lengths(), jobs=1)
    assert model.predict([("It was fine on day 3", "so")])[0].label == "contrast"
    with pytest.raises(df.DiscoFrameError, match=r'registry\.register\("encoder"'):
        model.save(tmp_path / "model")


def test_a_manifest_imports_its_component_only_when_it_is_selected(install):
    manifest = 'api = 1\n[filters.lazy]\ntarget = "lazy_filters:Lazy"\n'
    install(
        "lazy",
        "lazy_filters:registry.toml",
        {"lazy_filters/registry.toml": manifest, "lazy_filters/__init__.py": "1/0"},
    )
    registry = df.Registry()
    assert not registry.broken
    with pytest.raises(df.PluginError, match='the filter "lazy" of lazy cannot be imported: ZeroDivisionError'):
        registry.build("filter", "lazy")


def test_registries_share_nothing():
    first = df.Registry()
    second = first.copy()
    second.register("filter", "extra", dict)
    assert "extra" not in [entry.name for entry in first.entries() + df.Registry().entries()]


def test_a_file_that_is_also_named_through_a_link_is_one_plugin(cli, write, pairs, tmp_path):
    for name, text in FILES.items():
        write(name, text)
    (tmp_path / "link.py").symlink_to("every_kind.py")
    write("e.toml", 'plugins = ["link.py"]\njobs = 1\n[data.d]\npath = "pairs.jsonl"\n[evaluation]\nfolds = 2')
    assert cli("run", "e.toml", "--plugin", "every_kind.py", "--set", "model.classifier=theirs", "-o", "run").code == 0
    assert len(cli("predict", "run/model", pairs, "--plugin", "link.py", "--plugin", "every_kind.py").records) == 12
