import io
import sys

import pytest

from discoframe.cli.main import main


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("run quickstart --dry-run", "1 file -> jsonl -> cues"),
        ("run e.toml -j 1", "?? "),
        ("plugins show strip-cue", "strip-cue"),
        ("plugins list", "naive-bayes"),
        ("analyze a.txt", "we left ??"),
    ],
)
def test_a_console_that_is_not_utf8_shows_what_it_can(write, make_pairs, monkeypatch, encoding, command, shown):
    monkeypatch.chdir(write("a.txt", "Because it froze, we left 東京.").parent)
    write("pairs.jsonl", make_pairs(200, ("原因", "contrast")))
    write("e.toml", '[data.a]\npath = "pairs.jsonl"\n[model]\nclassifier = "majority"')
    screen = type("Screen", (io.TextIOWrapper,), {"isatty": lambda _: True})(io.BytesIO(), encoding)
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, screen)
    with pytest.raises(SystemExit) as stop:
        main(command.split())
    screen.flush()
    assert not stop.value.code
    assert shown in screen.buffer.getvalue().decode(encoding)
