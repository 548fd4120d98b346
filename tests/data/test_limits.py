import gzip
import io
import json
import os
import random
import subprocess
import sys
import zipfile

import openpyxl
import pytest

import discoframe as df

MEMORY, CPU_SECONDS = 1 << 30, 60
CAPPED = f"""
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, ({MEMORY}, {MEMORY}))
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS}, {CPU_SECONDS}))
import discoframe as df
for path in sys.argv[1:]:
    try:
        list((df.read_documents if "documents" in path else df.read_pairs)(path))
    except df.DiscoFrameError as error:
        print(json.dumps([path, isinstance(error, df.PluginError), str(error)]), flush=True)
"""

LONG = b"word " * 2_000_000
BINARY = random.Random(0).randbytes(100_000)
DEEP = 10_000
LAUGHS = '<!DOCTYPE a [<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10)) + "]>"


def inflating(block, start=b""):
    """Two gigabytes, in a few megabytes."""
    return gzip.compress(start) + gzip.compress(block * (2_000_000 // len(block))) * 1000


def workbook(part, pieces):
    """A workbook with one of its parts replaced."""
    book, plain, file = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["left", "right"])
    book.save(plain)
    with zipfile.ZipFile(plain) as before, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as after:
        for name in before.namelist():
            with after.open(name, "w") as member:
                member.writelines(pieces if name.endswith(part) else [before.read(name)])
    return file.getvalue()


def sheet(*rows):
    cells = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in ("left", "right"))
    body = "".join(f'<row r="{number}">{cells}</row>' for number in rows)
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    return [f'<worksheet xmlns="{space}"><sheetData>{body}</sheetData></worksheet>'.encode()]


LINE, NOT_TEXT = "longer than 8 MB", "not a text file"
PAIR_SUFFIXES = [".jsonl", ".csv", ".rels", ".pipe", ".rsd", ".dis"]
HOSTILE = {
    **{f"long{suffix}": (lambda: LONG, LINE) for suffix in PAIR_SUFFIXES},
    **{f"binary{suffix}": (lambda: BINARY, NOT_TEXT) for suffix in PAIR_SUFFIXES},
    **{f"long-documents{suffix}": (lambda: LONG, LINE) for suffix in (".txt", ".conllu", ".ptb")},
    **{f"binary-documents{suffix}": (lambda: BINARY, NOT_TEXT) for suffix in ("", ".txt", ".conllu", ".ptb")},
    "long-utf-16.jsonl": (lambda: LONG.decode().encode("utf-16"), LINE),
    "long.rs3": (lambda: b"<rst><body><segment id='1'>%b</segment></body></rst>" % LONG, "MB"),
    "binary.rs3": (lambda: BINARY, "XML|not a text file"),
    "binary.xlsx": (lambda: BINARY, "cannot be read as an Excel workbook"),
    "endless-line.jsonl.gz": (lambda: inflating(b"a"), LINE),
    "endless-documents.txt.gz": (lambda: inflating(b"We left.\n"), "more than 200 MB"),
    "endless-story-documents.gz": (lambda: inflating(b"word " * 20 + b"\n", b'<DOC id="a">\n'), "no </DOC> within"),
    "endless.rs3.gz": (lambda: inflating(b"<a/>\n", b"<rst>\n"), "MB"),
    "endless-cell.csv.gz": (lambda: inflating(b"word\n", b'left,right\n"'), "line 2: field larger than"),
    "inflating.xlsx": (lambda: workbook("sheet1.xml", [b" " * 1_000_000] * 201), "unpacks to more than 200 MB"),
    "far-row.xlsx": (lambda: workbook("sheet1.xml", sheet(1, 10**12)), "more rows than Excel allows"),
    "laughs.xlsx": (lambda: workbook("sheet1.xml", [f"{LAUGHS}<a>&e10;</a>".encode()]), "XML entities"),
    "laughs-inside.xlsx": (lambda: workbook("workbook.xml", [f"{LAUGHS}<a>&e10;</a>".encode()]), "XML entities"),
    "laughs.rs3": (lambda: f"{LAUGHS}<rst>&e10;</rst>".encode(), "XML entities"),
    "deep-documents.ptb": (lambda: b"(S " * DEEP + b"(NN a)" + b")" * DEEP, "nested"),
    "deep.dis": (lambda: b"( Root (span 1 2) " + b"( Nucleus (span 1 2) (rel2par span) " * DEEP, "nested"),
    "deep.jsonl": (lambda: b'{"left": "a", "right": "b", "meta": {"a": %b}}' % (b"[" * DEEP + b"]" * DEEP), "depth"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    """One process reads every hostile file, with its memory and time capped."""
    folder = tmp_path_factory.mktemp("hostile")
    for name, (content, _) in HOSTILE.items():
        (folder / name).write_bytes(content())
    command, single = [sys.executable, "-c", CAPPED, *HOSTILE], os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    ran = subprocess.run(command, cwd=folder, env=single, capture_output=True, text=True, check=False)
    for name in HOSTILE:
        (folder / name).unlink()
    assert ran.returncode == 0, ran.stdout[-300:] + ran.stderr
    return {name: (crashed, message) for name, crashed, message in map(json.loads, ran.stdout.splitlines())}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_file_is_refused_clearly_under_a_memory_cap(refusals, name):
    crashed, message = refusals[name]
    assert not crashed
    assert message.startswith(name) and len(message) < 300
    assert any(cause in message for cause in HOSTILE[name][1].split("|"))


def test_a_line_may_be_a_whole_book_and_the_limit_may_be_raised(write):
    [book] = df.read_documents(write("book.jsonl", [{"text": "word " * 1_500_000}]))
    [longer] = df.read_documents(write("long.jsonl", [{"text": LONG.decode()}]), reader="jsonl:longest_line=11")
    assert (len(book.text), len(longer.text)) == (7_500_000, 10_000_000)


def test_a_config_nested_too_deeply_is_refused(write):
    with pytest.raises(df.DiscoFrameError, match="nested too deeply"):
        df.run(write("deep.toml", "a = " + "[" * DEEP + "]" * DEEP))


TOO_LONG = "word " * 4001
PAIRS = [("We left", "it froze", "cause"), ("We sat", "Jo stood", "contrast")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", "\n" + json.dumps({"left": "a", "right": TOO_LONG})),
        ("a.csv", f"left,right\n{TOO_LONG},b"),
        ("a.rels", f"unit1_txt\tunit2_txt\n{TOO_LONG}\tb"),
    ],
    ids=["jsonl", "table", "rels"],
)
def test_an_over_long_span_in_a_file_is_refused_by_line(write, name, text):
    with pytest.raises(df.DiscoFrameError, match="line 2: a span has more than 20,000 characters"):
        df.read_pairs(write(name, text))


@pytest.mark.parametrize(
    "pair", [("a", TOO_LONG, "cause"), {"left": TOO_LONG, "right": "b"}, df.Pair.of(TOO_LONG, "b", label="cause")]
)
def test_an_over_long_span_in_memory_is_refused_on_every_way_in(pair):
    model = df.train(PAIRS, jobs=1)
    for call in (df.train, model.predict, lambda pairs: df.evaluate(model, pairs), lambda p: df.filter(p, "length")):
        with pytest.raises(df.DiscoFrameError, match="a span has more than 20,000 characters"):
            call([*PAIRS, pair])


def test_an_over_long_mined_span_is_counted_and_mining_goes_on():
    mined = df.mine({"text": f"W{TOO_LONG}ended. However, we left the hall. We sat down because it froze."}, jobs=1)
    assert mined.column("left") == ["We sat down"]
    assert sum(stage.dropped[df.limits.LONG_SPAN] for stage in mined.funnel) == 1
