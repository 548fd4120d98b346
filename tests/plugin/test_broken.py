from pathlib import Path

import pytest

import discoframe as df

GOOD = """
import discoframe as df

class Keep:
    def apply(self, pairs):
        return pairs

@df.hookimpl
def discoframe_filters():
    return {"keep": Keep}
"""
BROKEN = {
    "import": ("import absent_module", "ModuleNotFoundError: No module named 'absent_module'"),
    "syntax": ("def (", "SyntaxError"),
    "exit": ("raise SystemExit(3)", "SystemExit: 3"),
    "api": (GOOD + "DISCOFRAME_API = 2", "written for plugin API 2, and this DiscoFrame has API 1"),
    "misspelt": (
        GOOD.replace("_filters", "_fliters"),
        'no hook "discoframe_fliters". Did you mean "discoframe_filters"?',
    ),
    "undecorated": (GOOD.replace("@df.hookimpl", ""), "lacks the @discoframe.hookimpl decorator"),
    "argument": (GOOD.replace("filters()", "filters(colour)"), "colour"),
    "raising": (GOOD.replace('{"keep": Keep}', "1 / 0"), "ZeroDivisionError"),
    "list": (GOOD.replace('{"keep": Keep}', "[Keep]"), "must return a dict"),
    "instance": (GOOD.replace(": Keep}", ": Keep()}"), "must be a class"),
    "name": (GOOD.replace('"keep"', '"a:b"'), "cannot name a component"),
    "empty": ("", "implements no hook"),
}
MANIFESTS = {
    "api = 2\n[parsers.new]\n": "written for plugin API 2",
    '[filters.keep]\ntarget = "bad:Keep"': "must start with the plugin API version",
    'api = 1\n[filter.keep]\ntarget = "bad:Keep"': 'Did you mean "filters"?',
    'api = 1\n[filters.keep]\ntraget = "bad:Keep"': 'Did you mean "target"?',
    "api = 1\n[filters.keep]\ntarget = 3": "must be a class",
    'api = 1\n[filters.keep]\ntarget = "bad:Absent"': "cannot be imported: AttributeError",
    'api = 1\n[readers.keep]\ntarget = "bad:Keep"\nopening = "("': "not a regular expression",
    'api = 1\n[label_maps.keep]\ntarget = "bad:absent.toml"': 'no file "absent.toml"',
    "api = ": "registry.toml",
}


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize(("source", "why"), BROKEN.values(), ids=BROKEN)
def test_a_broken_plugin_is_listed_with_its_fault_and_breaks_nothing_else(cli, install, pairs, source, why):
    install("a-bad-one", "bad", {"bad.py": source})
    install("good", "good", {"good.py": GOOD.replace('"keep"', '"fine"')})
    listed = cli("plugins", "list")
    assert listed.code == 0
    broken = flat(listed.out.partition("Broken plugins")[2])
    assert "a-bad-one" in broken
    assert why in broken
    assert len(cli("filter", pairs, "--filter", "fine", "--filter", "length").records) == 12
    assert "The plugin a-bad-one is broken" in cli("filter", pairs, "--filter", "keep").err


@pytest.mark.parametrize(("manifest", "why"), MANIFESTS.items())
def test_a_faulty_manifest_is_listed_with_its_fault(cli, install, pairs, manifest, why):
    install("bad", "bad:registry.toml", {"bad/__init__.py": GOOD, "bad/registry.toml": manifest})
    assert why in flat(cli("plugins", "list").out.partition("Broken plugins")[2])
    assert len(cli("filter", pairs, "--filter", "length").records) == 12


def test_a_broken_local_file_is_noted_and_is_forgiven_once_mended(cli, write, pairs):
    path = write("mine.py", "import absent_module")
    ran = cli("filter", pairs, "--filter", "length", "--plugin", path)
    assert (ran.code, "mine.py is broken: ModuleNotFoundError" in ran.err) == (0, True)
    registry = df.Registry([path])
    registry.add(write("mine.py", GOOD))
    assert (registry.broken, registry.find("filter", "keep").provider) == ({}, "mine.py")


def test_a_missing_extra_is_named(cli, install):
    manifest = 'api = 1\n[filters.big]\ntarget = "big:Big"\nextra = "heavy"\nmodules = ["absent_module.part"]'
    install("big", "big:registry.toml", {"big/__init__.py": "import absent_module", "big/registry.toml": manifest})
    assert "Needs the heavy extra" in cli("plugins", "list").out
    assert 'pip install "big[heavy]"' in flat(cli("plugins", "check", "big").out)


def test_a_built_in_keeps_its_name(cli, install, pairs):
    install("usurper", "usurper", {"usurper.py": GOOD.replace('"keep"', '"length"')})
    listed = flat(cli("plugins", "list").out)
    assert 'usurper/length usurper The name "length" is taken' in listed
    assert cli("filter", pairs, "--filter", "length:max=3").out == ""
    assert len(cli("filter", pairs, "--filter", "usurper/length").records) == 12


def test_a_name_that_two_plugins_offer_must_be_written_in_full(cli, install, pairs):
    install("one", "one", {"one.py": GOOD})
    install("two", "two", {"two.py": GOOD})
    assert "Write one of: one/keep, two/keep" in cli("filter", pairs, "--filter", "keep").error
    assert len(cli("filter", pairs, "--filter", "two/keep").records) == 12


RAISING = """
import discoframe as df

def look(text):
    if "day 7" in text:
        raise KeyError("boom")
    return text

class Fragile:
    provides = {"lemma"}
    requires = {"token"}

    def read(self, source):
        return [df.Document("d", look(line)) for line in source.lines()]

    def annotate(self, sentences, layers):
        return [{"lemma": each.words} for each in sentences if look(each.text)]

    def mine(self, document, seed):
        return [df.Drop(look(document.text)[:1])]

    def apply(self, pairs):
        return [pair for pair in pairs if look(pair.left.text)]

    def encode(self, pairs):
        return df.Symbols.from_pairs(([look(pair.left.text)], []) for pair in pairs)

class Hopeless:
    def fit(self, data):
        look("day 7")

    restore = fit

def offering(cls):
    return df.hookimpl(lambda: {"fragile": cls})

discoframe_readers = discoframe_annotators = discoframe_miners = offering(Fragile)
discoframe_filters = discoframe_encoders = offering(Fragile)
discoframe_classifiers = offering(Hopeless)
"""


@pytest.mark.parametrize(
    ("kind", "command", "place"),
    [
        ("reader", "mine texts.jsonl --reader fragile", "texts.jsonl, line 8"),
        ("annotator", "annotate texts.jsonl --layer lemma --annotator fragile", 'document "d7"'),
        ("annotator", "train pairs.jsonl -o m --encoder lemmas --annotator fragile", 'document "d7"'),
        ("miner", "mine texts.jsonl --miner fragile", 'document "d7"'),
        ("filter", "filter pairs.jsonl --filter fragile", 'document "d7"'),
        ("encoder", "train pairs.jsonl -o m --encoder fragile", 'document "d7"'),
        ("classifier", "train pairs.jsonl -o m --classifier fragile", ""),
    ],
)
def test_a_component_that_raises_is_named_with_the_document(cli, install, write, pairs, kind, command, place):
    install("shaky", "shaky", {"shaky.py": RAISING})
    write("texts.jsonl", [{"id": f"d{i}", "text": f"It rained on day {i}."} for i in range(12)])
    message = cli(*command.split()).error
    assert f'the {kind} "fragile" of shaky failed' in message
    assert "KeyError: 'boom'" in message
    assert place in message
    assert message.count("the document") <= 1


def test_one_that_raises_in_a_worker_is_named_too(write):
    documents = [df.Document("long", "Rain. " * 340_000, {"sentence": []}), df.Document("d7", "It was day 7.")]
    registry = df.Registry([write("shaky.py", RAISING)])
    with pytest.raises(df.PluginError, match=r'the miner "fragile" of shaky\.py failed on the document "d7"') as raised:
        df.mine(documents, miners="fragile", jobs=2, registry=registry)
    assert "Remote" in type(raised.value.__cause__).__name__


def test_a_class_that_lacks_its_method_is_refused_before_any_work(cli, write):
    write("mine.py", GOOD.replace("def apply", "def aply"))
    command = "filter", "absent.jsonl", "--filter", "keep", "--plugin", "mine.py"
    assert 'Did you mean "apply"' in cli(*command).error
    write("mine.py", Path("mine.py").read_text().replace("aply", "run"))
    assert "must have `apply`" in cli(*command).error
