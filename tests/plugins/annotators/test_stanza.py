import json
import logging
import pickle
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import discoframe as df
from discoframe_plugins.annotators import stanza_layers
from discoframe_plugins.annotators.stanza import StanzaAnnotator, _load, import_stanza
from discoframe_plugins.trees import read_trees, unescaped

pytestmark = pytest.mark.usefixtures("stanza_models")

STORY = [
    "The morning was calm.",
    "We left the harbour early because the wind was rising.",
    "Gulls followed the boat.",
    "It sank because it leaked.",
    "The crew swam ashore.",
    "However, the cargo was lost.",
    "Nobody was hurt.",
]


@pytest.fixture(autouse=True)
def parsed(stanza_models, monkeypatch, tmp_path):
    """The words of each sentence that reaches Stanza in this process, starting from an empty cache."""
    monkeypatch.setenv("DISCOFRAME_CACHE", str(tmp_path / "cache"))
    pipeline, seen = import_stanza().Pipeline, []
    process = pipeline.process

    def watched(self, sentences, *arguments):
        seen.extend(" ".join(words) for words in sentences if isinstance(words, list))
        return process(self, sentences, *arguments)

    monkeypatch.setattr(pipeline, "process", watched)
    return seen


@pytest.fixture
def models(tmp_path):
    """A folder of our own with the installed English models."""
    installed, folder = Path(import_stanza().resources.common.DEFAULT_MODEL_DIR), tmp_path / "models"
    (folder / "en").mkdir(parents=True)
    (folder / "resources.json").write_bytes((installed / "resources.json").read_bytes())
    for processor in (installed / "en").iterdir():
        (folder / "en" / processor.name).symlink_to(processor)
    return folder


def annotate(cli, path, *options, layers=("tree",), annotator="stanza"):
    wanted = [word for layer in layers for word in ("--layer", layer)]
    return cli("annotate", path, *wanted, "--annotator", annotator, "--jobs", 1, *options)


def leaves(tree):
    return [unescaped(word) for _, word in next(read_trees(tree)).tagged]


def test_offsets_stay_exact_through_clitics(cli, write):
    text = "We can't sail because Jo's mast broke."
    [record] = annotate(cli, write("a.txt", text), layers=("tree", "pos", "lemma")).records
    [sentence] = record["sentences"]
    words = ["We", "ca", "n't", "sail", "because", "Jo", "'s", "mast", "broke", "."]
    assert [text[token["start"] : token["end"]] for token in sentence["tokens"]] == words == leaves(sentence["tree"])
    assert [(token["pos"], token["lemma"]) for token in sentence["tokens"][1:3]] == [("MD", "can"), ("RB", "not")]
    [pair] = cli("mine", "a.txt", "--filter", "syntax", "--jobs", 1).records
    assert (pair["left"], pair["right"]) == ("We can't sail", "Jo's mast broke")
    assert (pair["ranges"]["left"], pair["ranges"]["right"]) == ([[0, 13]], [[22, 37]])


def test_stanza_finds_sentences_and_tokens_inside_the_layout_and_tags_nothing(write, parsed):
    text = "# News\n\n> We can't sail. The mast\n> broke in the night.\n\n- It's over"
    [document] = df.annotate(df.Document("d", text), "token", annotators="stanza", jobs=1)
    assert [s.text for s in document.sentences] == [
        "News",
        "We can't sail.",
        "The mast\n> broke in the night.",
        "It's over",
    ]
    assert (document.sentences[1].words, parsed) == (["We", "ca", "n't", "sail", "."], [])


def test_an_annotator_named_first_gives_the_tokens():
    document = df.Document("d", "It costs $5.50 (U.S.).")
    [own], [tagged] = (
        df.annotate(document, jobs=1),
        df.annotate(document, "pos", annotators=["basic", "stanza"], jobs=1),
    )
    assert tagged.layers["token"] == own.layers["token"]
    assert tagged.layers["pos"][0][:2] == ["PRP", "VBZ"]


def test_a_token_that_its_words_do_not_spell_stays_whole_and_gets_the_tags_of_all():
    found = SimpleNamespace(start_char=7, end_char=12, words=[SimpleNamespace(text=word) for word in ("to", "the")])
    tokens = [stanza_layers.Token(word, (0, 0), (word,)) for word in ("We", "ran", "town")]
    tokens[2:2] = stanza_layers.split_token("We ran t'the town", found)
    [layers] = stanza_layers.annotated(_load(StanzaAnnotator(), frozenset({"pos", "lemma", "tree"})), [tokens])
    assert (layers["pos"][2], layers["lemma"][2]) == ("IN+DT", "to+the")
    assert leaves(layers["tree"]) == ["We", "ran", "t'the", "town"]


def test_other_languages_get_universal_tags_too(models):
    listed = json.loads((models / "resources.json").read_text("utf-8"))
    (models / "resources.json").write_text(json.dumps({"de": listed["en"]}))
    (models / "en").rename(models / "de")
    annotator = StanzaAnnotator(language="de", models=str(models))
    [document] = df.annotate(df.Document("d", "We left."), "pos", annotators=annotator, jobs=1)
    assert [(token.pos, token.upos) for token in document.sentences[0].tokens[:2]] == [("PRP", "PRON"), ("VBD", "VERB")]


def test_brackets_emoji_and_endless_words_stay_the_leaves(cli, write):
    [record] = annotate(cli, write("a.txt", f"İzmir (the  old port) smiled 😀 at {'z' * 900}.")).records
    [sentence] = record["sentences"]
    assert leaves(sentence["tree"]) == [token["text"] for token in sentence["tokens"]]


def test_a_sentence_of_1200_tokens_is_skipped_and_counted_and_the_rest_is_parsed(cli, write, parsed):
    endless = "We stayed because it rained" + " on the hills" * 398 + "."
    path = write("a.jsonl", [{"id": "d", "sentences": [STORY[1], endless, STORY[3]]}])
    ran = annotate(cli, path)
    sentences = ran.records[0]["sentences"]
    assert len(sentences[1]["tokens"]) == 1200
    assert [bool(sentence["tree"]) for sentence in sentences] == [True, False, True]
    assert "1 stanza: a sentence has more than 200 tokens" in ran.err
    assert len(parsed) == 2


def test_a_pair_whose_sentence_is_skipped_is_dropped_and_counted(write):
    path = write("a.txt", " ".join(STORY))
    pairs = df.mine(path, miners="cues", filters="syntax", annotators="stanza:max_tokens=8", jobs=1)
    assert [pair.right.text for pair in pairs] == ["it leaked", "the cargo was lost"]
    assert pairs.funnel[-1].dropped == {"stanza: a sentence has more than 8 tokens": 1}


def test_workers_give_the_trees_that_one_process_gives(write, monkeypatch, tmp_path, parsed):
    path = write("a.txt", " ".join(f"Boat {n} sank." for n in range(300)))
    [shared] = df.annotate(path, "tree", jobs=2)
    assert not parsed
    monkeypatch.setenv("DISCOFRAME_CACHE", str(tmp_path / "other"))
    assert [shared] == list(df.annotate(path, "tree", jobs=1))


def test_a_sentence_that_makes_stanza_fail_costs_only_itself(cli, write, monkeypatch):
    pipeline = import_stanza().Pipeline
    process = pipeline.process

    def failing(self, sentences, *arguments):
        if any("Gulls" in words for words in sentences if isinstance(words, list)):
            raise RecursionError
        return process(self, sentences, *arguments)

    monkeypatch.setattr(pipeline, "process", failing)
    ran = annotate(cli, write("a.txt", " ".join(STORY)))
    assert [i for i, sentence in enumerate(ran.records[0]["sentences"]) if not sentence["tree"]] == [2]
    assert "1 stanza: failed with RecursionError" in ran.err


def test_a_second_run_parses_nothing_again(cli, write, parsed):
    path = write("a.txt", " ".join(STORY * 2))
    first = annotate(cli, path).records
    assert len(parsed) == len(STORY)
    assert annotate(cli, path).records == first
    assert annotate(cli, path, layers=("tree", "pos")).records[0]["sentences"][0]["tokens"][0]["pos"] == "DT"
    assert len(parsed) == len(STORY)


def test_only_the_sentences_of_surviving_pairs_that_can_be_trimmed_are_parsed(write, parsed):
    pairs = df.mine(write("a.txt", " ".join(STORY)), filters=["length:min=3", "syntax"], jobs=1)
    assert {pair.label for pair in pairs} == {"cause", "contrast", "no-relation"}
    assert parsed == ["We left the harbour early because the wind was rising ."]


def test_the_cells_of_a_sweep_share_their_parses(write, parsed, tmp_path):
    texts = [f"Boat {n} sank because plank {n} broke. Crew {n} swam, but cargo {n} was lost." for n in range(30)]
    write("texts.jsonl", [{"id": f"d{n}", "text": text} for n, text in enumerate(texts)])
    config = """
        jobs = 1
        data.mined = { path = "texts.jsonl", miners = ["cues"] }
        evaluation = { test_share = 0.2, dev_share = 0.2 }
        sweep."data.mined.filters" = [["syntax"], ["syntax:rules=paper"], ["length", "syntax"]]
    """
    df.run(write("experiment.toml", config))
    assert 20 < len(parsed) == len(set(parsed)) < 60


def test_stanza_parses_a_treebanks_own_tokens(cli, write):
    path = write("a.ptb", "(X (X It) (X is) (X well-known) (X .))")
    [record] = annotate(cli, path, "--reader", "ptb:layers=token").records
    tree = record["sentences"][0]["tree"]
    assert leaves(tree) == ["It", "is", "well-known", "."]
    assert "(PRP It)" in tree


def test_other_models_are_another_version(models):
    before = StanzaAnnotator(models=str(models))
    assert before.version == pickle.loads(pickle.dumps(before)).version == StanzaAnnotator(models=str(models)).version
    listed = json.loads((models / "resources.json").read_text("utf-8"))
    next(iter(listed["en"]["constituency"].values()))["md5"] = "0"
    (models / "resources.json").write_text(json.dumps(listed))
    assert StanzaAnnotator(models=str(models)).version != before.version


def test_a_folder_of_models_may_start_with_a_tilde_as_it_may_for_fetch(models, monkeypatch):
    monkeypatch.setenv("HOME", str(models.parent))
    monkeypatch.setenv("STANZA_RESOURCES_DIR", f"~/{models.name}")
    assert StanzaAnnotator().version == StanzaAnnotator(models=str(models)).version


def test_missing_models_name_the_command_that_gets_them(cli, write, models, tmp_path, monkeypatch):
    path = write("a.txt", STORY[0])
    with monkeypatch.context() as patch:
        patch.setenv("STANZA_RESOURCES_DIR", str(tmp_path))
        assert annotate(cli, path).error.endswith("discoframe fetch stanza")
    assert "fetch stanza:language=de" in annotate(cli, path, annotator=f"stanza:models={models},language=de").error
    assert 'Did you mean "default"' in annotate(cli, path, annotator="stanza:package=defalt").error
    (models / "en" / "constituency").unlink()
    assert f"discoframe fetch stanza:models={models}" in annotate(cli, path, annotator=f"stanza:models={models}").error


TAGGER = {"tokenize": "small", "pos": "small"}


@pytest.mark.parametrize(
    ("entry", "advice"),
    [
        ({"pretrain": {"small": {}}}, "no tokeniser, tagger or parser"),
        ({"tokenize": {}, "packages": {"default": {"tokenize": "small"}}}, 'no pos model for "en", in any package'),
        ({"tokenize": {}, "packages": {"default": TAGGER}}, "in any package. Leave out what needs one"),
        ({"tokenize": {}, "packages": {"default": TAGGER, "full": {"constituency": "small"}}}, "package=full"),
    ],
)
def test_advice_on_a_model_that_is_lacking_can_be_followed(cli, write, models, entry, advice):
    (models / "resources.json").write_text(json.dumps({"en": entry}))
    ran = annotate(cli, write("a.txt", STORY[0]), "--annotator", f"stanza:models={models}", annotator="basic")
    assert advice in ran.error


def test_a_device_that_does_not_exist_is_a_users_mistake(cli, write):
    assert 'the device "gpu"' in annotate(cli, write("a.txt", STORY[0]), annotator="stanza:device=gpu").error


def test_the_library_prints_nothing_and_leaves_logging_alone():
    script = (
        "import logging, discoframe as df\n"
        "[document] = df.annotate(df.Document('d', 'It sank.'), 'tree', jobs=1)\n"
        "logger = logging.getLogger('stanza')\n"
        "print(document.layers['tree'][0][:5], logger.level, logger.handlers, logging.root.handlers)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (ran.stdout, ran.stderr) == (f"(ROOT {logging.NOTSET} [] []\n", "")
