"""DISRPT's units and connectives: reading them, learning them, and writing them for its scorer."""

import inspect
from random import Random

import pytest

import discoframe as df
from discoframe_plugins.readers.unbroken import LONGEST, sentence_ends

NOUNS = ["mira", "tolo", "senu", "kapi", "doru", "weli", "na-su", "bela"]
SMALL = "neural:width=24,layers=1,passes=12,rate=0.02"


def row(number, form, last):
    return "\t".join([str(number), form, *"_" * 7, last])


def tok(*documents):
    """Each document is words, with any label after a slash."""
    lines = []
    for number, text in enumerate(documents):
        words = [word.partition("/") for word in text.split()]
        lines += [f"# newdoc id = d{number}", *(row(n, w[0], w[2] or "_") for n, w in enumerate(words, 1)), ""]
    return "\n".join(lines) + "\n"


def made_up(count, seed):
    """`zum` and `ok ta` are connectives, and open units. So does a bullet, which is no word to the parser."""
    random, joints = Random(seed), ["zum/Seg=B-seg|Conn=B-conn", "ok/Seg=B-seg|Conn=B-conn ta/Conn=I-conn", "ta"]

    def sentence():
        first, *rest = [*["*"] * random.randint(0, 1), *random.choices(NOUNS, k=3)]
        return " ".join([f"{first}/Seg=B-seg", *rest, random.choice(joints), *random.choices(NOUNS, k=2), "."])

    return tok(*(" ".join(sentence() for _ in range(4)) for _ in range(count)))


def texts(document, ranges):
    return [document.text[start:end] for start, end in ranges]


def positions(text, label):
    """As the shared task's scorer finds a label: anywhere in the last cell of a word's row."""
    rows = [line.split("\t") for line in text.splitlines() if line.partition("\t")[0].isdecimal()]
    return [number for number, cells in enumerate(rows) if label in cells[-1]]


@pytest.mark.parametrize("suffix", ["tok", "conllu"])
@pytest.mark.parametrize(
    ("unit", "first", "rest"),
    [("Seg=B-seg", "Conn=B-conn", "Conn=I-conn"), ("BeginSeg=Yes", "Seg=B-Conn", "Seg=I-Conn")],
)
def test_each_editions_labels_are_read_and_sentences_end_at_stops(write, suffix, unit, first, rest):
    text = f'Dr./{unit} Li left as/{unit}|{first} if/{rest} " late . " It/{unit} rained/{rest} .'
    [document] = df.read_documents(write(f"a.{suffix}", tok(text)))
    assert texts(document, document.bounds) == ['Dr. Li left as if " late . "', "It rained ."]
    assert texts(document, document.units) == ["Dr. Li left", 'as if " late . "', "It rained ."]
    assert texts(document, document.connectives) == ["as if"]
    assert df.Document.from_dict(document.to_dict(), "") == document


def test_speech_with_no_stops_is_cut_into_pieces():
    assert sentence_ends(["well"] * (2 * LONGEST + 1)) == [167, 334, 501]


def test_a_conllu_file_with_no_sentence_breaks_is_mined_like_its_text(write):
    text = " ".join(f"The boat {n} sank because a plank {n} broke ." for n in range(300))
    mined = [len(df.mine(path, miners="cues", jobs=1)) for path in (write("a.conllu", tok(text)), write("a.txt", text))]
    assert mined == [300, 300]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    pytest.importorskip("onnx", reason="the transformers extra is not installed")
    folder = tmp_path_factory.mktemp("disrpt")
    (folder / "train.tok").write_text(made_up(50, seed=0))
    df.train_parser(folder / "train.tok", parser=SMALL, jobs=1).save(folder / "model")
    return folder / "model"


@pytest.mark.parametrize("form", ["tok", "conllu"])
def test_a_parser_learns_both_and_writes_them_on_the_files_own_tokens(cli, write, model, form):
    gold = write(f"dev.{form}", made_up(10, seed=1)).read_text()
    hidden = "\n".join(line.rpartition("\t")[0] + "\t_" if "\t" in line else line for line in gold.splitlines())
    out = cli("predict", model, write(f"hidden.{form}", hidden), "--format", form).out
    for label in ("Seg=B-seg", "Conn=B-conn", "Conn=I-conn"):
        assert positions(out, label) == positions(gold, label) != []
    assert [line.split("\t")[:9] for line in out.split("\n") if line] == [
        x.split("\t")[:9] for x in gold.split("\n") if x
    ]
    measures = df.evaluate_parser(model, f"dev.{form}").measures
    assert {name: (own.f1, own.gold) for name, own in measures.items()} == {
        "connectives": (1, len(positions(gold, "Conn=B-conn"))),
        "units": (1, len(positions(gold, "Seg=B-seg"))),
    }


def test_gold_labels_are_replaced_and_masked_and_multiword_rows_come_out_too(cli, write, model):
    lines = tok("mira/Seg=O tolo/Seg=B-seg|Gloss=x senu zum kapi doru .", "___/Seg=B-seg __").splitlines()
    lines.insert(3, row("3-4", "senum", "_"))
    ran = cli("predict", model, write("a.tok", "\n".join(lines)), "-o", "out.tok")
    cells = [line.rpartition("\t")[2] for line in write("a.tok", "").with_name("out.tok").read_text().splitlines()]
    assert cells[1:6] == ["Seg=B-seg", "Gloss=x|Seg=O", "_", "Seg=O", "Seg=B-seg"]
    assert cells[-2:] == ["Seg=O", "Seg=O"] and "1 text is masked" in ran.err
    assert "use `analyze`" in cli("predict", model, write("a.txt", "mira tolo.")).error


def test_annotate_finds_units_with_the_packaged_parser_or_ones_own(cli, write, model):
    write("a.txt", "The ferry stayed in port because the wind was too strong. We took the train.")
    [document] = cli("annotate", "a.txt", "--layer", "unit").records
    starts = [document["text"][start:].split()[0] for start, _ in document["units"]]
    assert {"The", "because", "We"} <= set(starts) and len(starts) < 6
    [document] = df.annotate(write("b.txt", "mira tolo senu zum kapi doru ."), "unit", model=model)
    assert texts(document, document.units) == ["mira tolo senu", "zum kapi doru ."]


class Because(df.Parser):
    labels = ("cause",)

    def parse(self, documents, threshold):
        for each in documents:
            at = each.text.find("cause")
            places = [(0, 2)], [(at + 6, len(each.text))], [(at, at + 5)]
            found = [df.Relation.at(each.text, *places, label="cause", type="explicit")] if at > 0 else []
            yield each.replace(relations=tuple(found))


def test_a_parser_of_relations_gives_their_connectives_and_says_that_it_lacks_units(cli, write):
    hook = "@df.hookimpl\ndef discoframe_parsers():\n return {'because': Because}"
    options = "--plugin", write("own.py", f"import discoframe as df\n{inspect.getsource(Because)}\n{hook}")
    out = cli("predict", "because", write("b.tok", tok("We left because/Conn=O it froze .")), *options).out
    assert positions(out, "Conn=B-conn") == [2]
    assert "it marks units" in cli("predict", "because", write("a.tok", tok("We/Seg=B-seg left")), *options).error
    error = cli("annotate", write("a.txt", "We left."), "--layer", "unit", "--model", "because", *options).error
    assert "has not learnt discourse units" in error
