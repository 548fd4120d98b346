"""Times a feature's call of the library, in a process of its own. run.py starts it:

    python benchmarks/calls.py SETUP STATEMENT NAMES...

Each of NAMES is a JSON object of variables. The last is timed; any before it load libraries and compiled code.
"""

import json
import sys
from pathlib import Path

from timing import clock

import discoframe as df
from discoframe_plugins.annotators.basic.words import intern_words
from discoframe_plugins.readers import delimited, screening  # noqa: F401 (a small table is read without Arrow)


def spans(path):
    with Path(path).open(encoding="utf-8") as file:
        return [(pair["left"], pair["right"]) for pair in map(json.loads, file)]


def analyses(path):
    return list(df.Analyzer().analyze_all(path, jobs=1))


if __name__ == "__main__":
    setup, statement, *rounds = sys.argv[1:]
    intern_words(["A small job would leave this unloaded."])
    for names in map(json.loads, rounds):
        exec(setup, names := names | {"df": df, "Path": Path, "spans": spans, "analyses": analyses})
        with clock():
            exec(statement, names)
