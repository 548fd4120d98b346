import runpy
from pathlib import Path

import pytest

import discoframe as df
from discoframe import testing
from discoframe.testing.checks import CHECKS

FAULTY = Path(__file__).with_name("faulty.py")
FAULTS = runpy.run_path(str(FAULTY))["FAULTS"]
PLUGIN = """
import discoframe as df

class Shouting:
    requires = {"loud"}

    def apply(self, pairs):
        return [pair if all(s.layer("loud") for s in pair.left.sentences) else df.Drop("quiet") for pair in pairs]

class Loud:
    provides = {"loud"}

    def annotate(self, sentences, layers):
        return [{"loud": "!" in sentence.text} for sentence in sentences]

class Needy(Shouting):
    def check(self):
        raise df.DiscoFrameError("the word list is missing. Run: discoframe fetch words")

class Careless:
    def apply(self, pairs):
        return [pair for pair in pairs if pair.left.text[0]]

discoframe_filters = df.hookimpl(lambda: {"shouting": Shouting, "needy": Needy, "careless": Careless})
discoframe_annotators = df.hookimpl(lambda: {"loud": Loud})
"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    sample = tmp_path_factory.mktemp("faulty") / "sample.txt"
    sample.write_text("We left|it froze\n")
    registry = df.Registry()
    for name, (kind, _, cls) in FAULTS.items():
        registry.register(kind, name, cls)
    return {report.name: report for report in testing.check(*FAULTS, samples=[sample], registry=registry)}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_component_fails_the_check_for_its_fault(reports, name):
    failed = [outcome.check for outcome in reports[name].failures]
    # What fails on ordinary input fails on any.
    assert (failed[:1] if "ordinary input" in failed else failed) == [FAULTS[name][1]], str(reports[name])


def test_every_check_has_a_component_that_fails_it():
    checks = {name for kind in CHECKS.values() for name in kind} | {"loading", "another hash seed"}
    assert {check for _, check, _ in FAULTS.values()} == checks


def test_a_failure_says_what_differed(reports):
    assert reports["Reweighting"].failures[0].detail == "it changed its input: weights: 1.0 became 0.5."


@pytest.mark.parametrize(
    ("kind", "text"), [("label_map", "[label]\na = 'b'"), ("pattern_pack", "[[patterns]]\npattern = 'W1'\nlabel = 'x'")]
)
def test_a_faulty_data_file_fails(write, kind, text):
    registry = df.Registry()
    registry.register(kind, "faulty", write("faulty.toml", text))
    with pytest.raises(AssertionError, match=r"loading: .*faulty\.toml"):
        testing.assert_passes("faulty", registry=registry)


def test_the_command_exits_with_1_on_a_failure_and_says_where_it_was_raised(cli, write):
    ran = cli("plugins", "check", "careless", "--plugin", write("mine.py", PLUGIN))
    assert ran.code == 1
    assert "empty input failed IndexError: string index out of range (mine.py, line" in " ".join(ran.out.split())


def test_a_component_that_lacks_something_says_so_and_does_not_pass(cli, write):
    path = write("mine.py", PLUGIN)
    assert "Not checked: the word list is missing" in cli("plugins", "check", "needy", "--plugin", path).out
    with pytest.raises(AssertionError, match="discoframe fetch words"):
        testing.assert_passes("needy", registry=df.Registry([path]))


def test_a_layer_that_is_not_built_in_comes_from_the_annotator_given(write):
    registry = df.Registry([write("mine.py", PLUGIN)])
    assert 'no annotator is chosen for the layer "loud"' in testing.check("shouting", registry=registry)[0].lacking
    testing.assert_passes("shouting", annotators=["loud"], registry=registry)


def test_an_object_needs_its_kind():
    with pytest.raises(df.DiscoFrameError, match="which kind"):
        testing.check(FAULTS["Ascii"][2]())
    [report] = testing.check(FAULTS["Ascii"][2](), kind="filter")
    assert [outcome.check for outcome in report.failures] == ["non-ASCII input"]
