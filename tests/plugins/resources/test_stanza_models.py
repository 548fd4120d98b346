import json
import logging
from hashlib import md5

import pytest

import discoframe as df
from discoframe_plugins.resources.stanza_models import StanzaModels
from discoframe_plugins.stanza_catalogue import encoders

MODELS = {"tokenize": b"splits", "pos": b"tags", "lemma": b"lemmas", "pretrain": b"vectors", "ner": b"names"}


@pytest.fixture
def models(server, tmp_path):
    """A language with no constituency parser, on the local server."""
    common = pytest.importorskip("stanza.resources.common", reason="the stanza extra is not installed")
    language = {kind: {"small": {"md5": md5(content).hexdigest()}} for kind, content in MODELS.items()}
    language["pos"]["small"]["dependencies"] = [{"model": "pretrain", "package": "small"}]
    language["packages"] = {"default": {kind: "small" for kind in MODELS if kind != "pretrain"}}
    listed = {"nl": language, "dutch": {"alias": "nl"}, "bn": {"pretrain": language["pretrain"]}}
    listed["multilingual"] = {"packages": {"default": {"langid": "small"}}}
    server.files[f"/resources_{common.DEFAULT_RESOURCES_VERSION}.json"] = json.dumps(listed).encode()
    server.files |= {f"/nl/{kind}/small.pt": content for kind, content in MODELS.items()}
    return {"language": "Dutch", "models": str(tmp_path / "models"), "mirror": server.url}


def test_only_the_models_that_the_annotator_loads_arrive_and_only_when_asked(models, server, tmp_path, capsys):
    resource, level = StanzaModels(**models), logging.getLogger("stanza").level
    assert (resource.location(), server.asked) == (None, [])
    assert df.fetch(resource) == resource.location() == tmp_path / "models" / "nl"
    found = {path.parent.name: path.read_bytes() for path in tmp_path.glob("models/nl/*/*")}
    assert found == {kind: content for kind, content in MODELS.items() if kind != "ner"}
    assert (capsys.readouterr(), logging.getLogger("stanza").level) == (("", ""), level)
    server.asked.clear()
    df.fetch(resource)
    assert server.asked == []


@pytest.mark.parametrize("fault", ["checksum", "interruption"])
def test_a_failed_download_changes_nothing(models, server, write, fault):
    earlier = write("models/resources.json", "{}")
    if fault == "checksum":
        server.files["/nl/lemma/small.pt"] = b"something else"
    else:
        server.cut_short.add("/nl/lemma/small.pt")
    with pytest.raises(df.DiscoFrameError, match="Nothing was changed"):
        df.fetch(StanzaModels(**models))
    assert (list(earlier.parent.iterdir()), earlier.read_text()) == ([earlier], "{}")


def test_models_with_one_file_gone_are_absent(models):
    resource = StanzaModels(**models)
    (df.fetch(resource) / "pretrain" / "small.pt").unlink()
    assert resource.location() is None


@pytest.mark.parametrize(("option", "meant"), [({"language": "duch"}, "dutch"), ({"package": "defalt"}, "default")])
def test_a_misspelt_language_or_package_gets_a_suggestion(models, option, meant):
    with pytest.raises(df.DiscoFrameError, match=f'Did you mean "{meant}"'):
        df.fetch(StanzaModels(**models | option))


@pytest.mark.parametrize("language", ["bn", "multilingual"])
def test_a_language_that_is_listed_without_a_tokeniser_is_refused(models, server, language):
    df.fetch(StanzaModels(**models))
    resource = StanzaModels(**models | {"language": language})
    assert resource.location() is None
    with pytest.raises(df.DiscoFrameError, match=f'no tokeniser, tagger or parser for "{language}"'):
        df.fetch(resource)


@pytest.mark.usefixtures("models")
def test_languages_whose_encoders_share_a_nickname_each_get_their_own():
    assert encoders("en", ["combined_electra-large", "combined_charlm"]) == ["google/electra-large-discriminator"]
    assert encoders("zh-hans", ["ctb-51_electra-large"]) == ["hfl/chinese-electra-180g-large-discriminator"]
