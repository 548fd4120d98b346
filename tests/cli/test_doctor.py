import discoframe as df
from discoframe.plugin.spec import Spec


def findings(kind, name, target):
    registry = df.Registry(installed=False)
    registry.register(kind, name, target)
    return [(each.state, each.detail) for each in df.doctor(registry=registry) if each.name == name]


def test_a_broken_plugin_is_named_and_the_rest_is_still_examined(cli, write, monkeypatch, tmp_path):
    monkeypatch.setenv("DISCOFRAME_DATA", str(tmp_path))
    ran = cli("doctor", "--plugin", write("mine.py", "import no_such_module"))
    [line] = [line for line in ran.out.splitlines() if "mine.py" in line]
    assert ran.code == 0
    assert "broken" in line
    assert "no_such_module" in line
    assert "Run: discoframe fetch gum" in ran.out


def test_a_component_that_cannot_be_imported_is_broken():
    [(state, detail)] = findings("filter", "lost", Spec("no_such_module:Filter"))
    assert state == "broken"
    assert "no_such_module" in detail


def test_a_missing_extra_comes_with_the_command_that_installs_it():
    [(state, detail)] = findings("filter", "heavy", Spec("heavy:Filter", extra="big", modules=("no_such_module",)))
    assert state == "missing"
    assert 'pip install "code[big]"' in detail


def test_a_plugin_s_resource_is_missing_until_it_is_fetched(tmp_path):
    class Words:
        def location(self):
            return next(tmp_path.iterdir(), None)

        def fetch(self):
            (tmp_path / "words").touch()
            return self.location()

    assert findings("resource", "lexicon", Words) == [("missing", "Run: discoframe fetch lexicon")]
    assert df.fetch(Words) == tmp_path / "words"
    assert findings("resource", "lexicon", Words) == [("present", str(tmp_path / "words"))]


def test_fetch_suggests_the_name_that_was_meant(cli):
    assert 'Did you mean "wordnet"' in cli("fetch", "wordnt").error
