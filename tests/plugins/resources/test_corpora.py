import gzip
import re
import tomllib
from hashlib import sha256

import pytest

import discoframe as df
from discoframe_plugins.resources.corpora import Disrpt, Disrpt25, Gum

FILES = {"LICENSE": b"Free to use.\n", "train/a.txt": b"We left because it froze.\n", "dev/b.txt": b"It thawed.\n"}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DISCOFRAME_DATA", str(tmp_path / "data"))
    return tmp_path / "data" / "tiny"


@pytest.fixture
def fetch(cli, write, server, folder, monkeypatch):
    """Runs `fetch gum` on the pins of a corpus of three files, which the local server has."""
    pins = 'terms = "Free to use."\n'
    for path, content in FILES.items():
        part, _, name = path.rpartition("/")
        server.files[f"/owner/repository/commit/{name}"] = content
        pins += f'[[folders]]\nsource = "owner/repository/commit"\ntarget = "{part or "."}"\n'
        pins += f'files = {{ "{name}" = "{sha256(content).hexdigest()}" }}\n' + f'part = "{part}"\n' * bool(part)
    monkeypatch.setattr(Gum, "pins", write("tiny.toml", pins))
    return lambda options="": cli("fetch", f"gum:mirror={server.url}{options}")


def test_a_corpus_arrives_once_with_its_terms(fetch, folder, server):
    ran = fetch()
    assert (ran.code, ran.out, contents(folder)) == (0, f"{folder}\n", FILES)
    assert "Free to use." in ran.err
    assert fetch().code == 0
    assert len(server.asked) == len(FILES)


def test_a_part_comes_with_the_licence(fetch, folder):
    assert fetch(",parts=dev").code == 0
    assert contents(folder).keys() == {"LICENSE", "dev/b.txt"}
    assert 'Did you mean "train"' in fetch(",parts=trian").error


def test_a_file_with_a_wrong_checksum_is_not_kept(fetch, folder, server):
    server.files["/owner/repository/commit/b.txt"] = b"It thawed!\n"
    assert "b.txt does not have its pinned checksum" in fetch().error
    assert contents(folder).items() < FILES.items()
    assert Gum().location() is None


def test_an_interrupted_download_leaves_whole_files_and_can_go_on(fetch, folder, server):
    server.cut_short.add("/owner/repository/commit/b.txt")
    assert "fetch again" in fetch().error
    assert contents(folder).items() < FILES.items()
    server.cut_short.clear()
    server.asked.clear()
    assert fetch().code == 0
    assert (server.asked, contents(folder)) == (["/owner/repository/commit/b.txt"], FILES)


def test_a_file_that_the_server_lacks_is_named(fetch, server):
    del server.files["/owner/repository/commit/a.txt"]
    assert re.search(r"a\.txt: 404", fetch().error)


def test_the_user_s_edited_and_compressed_files_are_left_alone(fetch, folder, write):
    write("data/tiny/train/a.txt", "Restored text.")
    write("data/tiny/dev/b.txt.gz", gzip.compress(FILES["dev/b.txt"]))
    before = contents(folder)
    assert fetch().code == 0
    assert contents(folder) == before | {"LICENSE": FILES["LICENSE"]}


def test_looking_for_a_corpus_downloads_and_writes_nothing(fetch, folder, server):
    corpus = Gum(mirror=server.url)
    corpus.check()
    assert (corpus.location(), server.asked, folder.parent.exists()) == (None, [], False)


@pytest.mark.parametrize(("corpus", "part"), [(Gum, "dis"), (Disrpt, "eng.pdtb.tedm"), (Disrpt25, "zho.rst.sctb")])
def test_the_real_pins_lay_real_files_out_as_the_examples_expect(corpus, part, data, server, tmp_path):
    def stored(path):
        with df.Source(path if path.exists() else path.with_name(f"{path.name}.gz")).open() as file:
            return file.read()

    name = corpus.pins.stem
    for pinned in tomllib.loads(corpus.pins.read_text("utf-8"))["folders"]:
        assert re.match(r"[\w-]+/\w+/[0-9a-f]{40}\b", pinned["source"])
        for file in pinned["files"] if pinned.get("part", part) == part else ():
            server.files[f"/{pinned['source']}/{file}"] = stored(data / name / pinned["target"] / file)
    fetched = contents(df.fetch(corpus(parts=(part,), into=str(tmp_path), mirror=server.url)))
    assert len(fetched) == len(server.files) > 1
    assert all(content == stored(data / name / path) for path, content in fetched.items())
