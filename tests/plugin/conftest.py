import sys

import pytest


@pytest.fixture
def install(write, tmp_path, monkeypatch):
    """Lay out a distribution as pip would, in a folder on the path."""
    site = tmp_path / "site"

    def install(name, entry_point, files):
        info = f"site/{name.replace('-', '_')}-1.0.dist-info"
        write(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        write(f"{info}/entry_points.txt", f"[discoframe.plugins]\nmain = {entry_point}\n")
        for path, text in files.items():
            write(f"site/{path}", text)
        monkeypatch.syspath_prepend(site)
        return tmp_path / info

    yield install
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(site)):
            del sys.modules[name]


@pytest.fixture
def pairs(write):
    """A file of labelled pairs, each from a document of its own."""
    rows = [
        {"doc": f"d{i}", "left": f"{left} on day {i}", "right": f"we stayed in for {i} hours", "label": label}
        for i in range(12)
        for left, label in [[("It rained", "cause"), ("It was fine", "contrast")][i % 2]]
    ]
    return write("pairs.jsonl", rows)
