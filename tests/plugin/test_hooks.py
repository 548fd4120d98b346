from collections import defaultdict
from pathlib import Path

import pytest

import discoframe as df
from discoframe.plugin import hooks

HOOKS = [name for name in vars(hooks) if name.startswith("discoframe_")]
OBSERVING = sorted(set(HOOKS) - {f"discoframe_{kind}s" for kind in hooks.KINDS})
ROOT = Path(__file__).parents[2]


@pytest.fixture
def experiment(pairs):
    return {"name": "watched", "jobs": 1, "data": {"d": {"path": str(pairs)}}, "evaluation": {"folds": 3}}


def observer(names, function):
    def observing(name):
        return staticmethod(df.hookimpl(lambda event: function(name, event)))

    return type("Observer", (), {name: observing(name) for name in names})()


def test_every_observing_hook_hears_of_a_run(experiment):
    heard = []
    results = df.run(experiment, registry=df.Registry([observer(OBSERVING, lambda *call: heard.append(call))]))
    events = defaultdict(list)
    for name, event in heard:
        events[name.removeprefix("discoframe_")].append(event)

    assert sorted(f"discoframe_{name}" for name in events) == OBSERVING
    assert heard[0][1] == df.RunStarted("watched", 1)
    assert heard[-1][1] == df.RunFinished("watched", tuple(results.rows))
    assert ("read", 12) in [(event.stage.name, event.stage.kept) for event in events["stage_finished"]]
    assert [(event.cell, event.fold, list(event.accuracy)) for event in events["fold_finished"]] == [
        (0, fold, ["d"]) for fold in range(3)
    ]
    assert df.Progress("read", 1, 1, "files") in events["progress"]


@pytest.mark.parametrize("hook", OBSERVING)
def test_an_observer_that_raises_is_named(experiment, hook):
    with pytest.raises(df.PluginError, match=f"the plugin Observer failed in {hook}: ZeroDivisionError"):
        df.run(experiment, registry=df.Registry([observer([hook], lambda *_: 1 / 0)]))


def test_a_file_that_is_given_twice_observes_once(experiment, write, capsys):
    path = write("watch.py", "import discoframe\n@discoframe.hookimpl\ndef discoframe_run_started():\n    print('go')")
    df.run(experiment | {"plugins": [str(path)]}, registry=df.Registry([path]))
    assert capsys.readouterr().out == "go\n"


@pytest.mark.parametrize("hook", HOOKS)
def test_every_hook_has_a_docstring_that_is_in_the_reference(hook):
    summary = (getattr(hooks, hook).__doc__ or "").partition("\n")[0]
    reference = (ROOT / "docs/reference/hooks.md").read_text()
    assert summary
    assert hook in reference
    assert summary in reference


def test_observers_are_ordered_and_wrapped_as_pluggy_has_it(experiment):
    heard = []

    def plugin(name, function, **marks):
        return type(name, (), {"discoframe_run_started": staticmethod(df.hookimpl(**marks)(function))})()

    def around(event):
        heard.append("before")
        result = yield
        heard.append("after")
        return result

    plugins = [
        plugin("Wrapper", around, wrapper=True),
        plugin("First", lambda: heard.append("first"), tryfirst=True),
        plugin("Plain", lambda: heard.append("plain")),
        plugin("Last", lambda: heard.append("last"), trylast=True),
    ]
    df.run(experiment, registry=df.Registry(plugins))
    assert heard == ["before", "first", "plain", "last", "after"]
    with pytest.raises(df.PluginError, match="the plugin Faulty failed"):
        df.run(experiment, registry=df.Registry([*plugins, plugin("Faulty", lambda: 1 / 0)]))
