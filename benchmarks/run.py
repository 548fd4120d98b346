"""Time every feature beside its peer, through the command line and the library, on small and large inputs.

Times are processor seconds on one core. Each process starts with a cache that holds only the index of WordNet.
The features are in features.toml, their inputs in inputs.py, and their peers in the package peers. Those that
need PyTorch take minutes, and run only if you name them in full, or give `torch` for them all.
"""

import argparse
import json
import os
import re
import shutil
import sys
import time
import tomllib
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import peers
from inputs import Inputs, write_lines
from timing import DISCOFRAME, Cost, cost

import discoframe as df
from discoframe_plugins.miners.cues.pack import Pack

HERE = Path(__file__).parent
FEATURES = {
    f"{group}.{name}": feature
    for group, features in tomllib.loads((HERE / "features.toml").read_text("utf-8")).items()
    for name, feature in features.items()
}
TINY = {"words": 500, "pairs": 60, "files": 1}
MODEL_PAIRS = 6_000


class Row(NamedTuple):
    feature: str
    interface: str
    size: str
    seconds: float
    peer: str
    peer_seconds: float | None
    megabytes: float | None

    @property
    def ratio(self):
        return self.peer_seconds and self.peer_seconds / self.seconds

    def cells(self):
        ours = [f"{self.seconds:.3f}", f"{self.megabytes:.0f}" if self.megabytes else ""]
        against = [f"{self.peer_seconds:.3f}", f"{self.ratio:.{1 + (self.ratio < 1)}f}"] if self.ratio else ["", ""]
        return [self.feature, self.interface, self.size, *ours, self.peer, *against]


class Suite:
    def __init__(self, folder, seed, first_runs):
        self.first_runs = first_runs
        self.folder, self.inputs, self.others = folder, Inputs(folder, seed), Inputs(folder, seed + 1)

    def rows(self, name, size, rounds):
        """The least times of several rounds, in which the sides take turns so that all meet the same load."""
        feature = FEATURES[name]
        shown = f"{size:,} {getattr(Inputs, feature['input']).unit}".removesuffix("s" * (size == 1)) if size else ""
        for same in zip(*[list(self._round(feature, size)) for _ in range(rounds)], strict=True):
            interfaces, ours, titles, theirs = zip(*same, strict=True)
            least = min(ours)
            yield Row(name, interfaces[0], shown, least.seconds, titles[0], theirs[0] and min(theirs), least.megabytes)

    def _round(self, feature, size):
        names = [feature["peer"]] if isinstance(feature.get("peer"), str) else feature.get("peer", [])
        ours = dict(self._ours(feature, size))
        for title, whole, loaded in [self._peer(name, feature, size) for name in names] or [("none", None, None)]:
            for interface, own in ours.items():
                if interface == "library":
                    yield interface, own, title, loaded
                else:
                    yield interface, own, *(("none", None) if feature.get("only_in_library") else (title, whole))

    def _ours(self, feature, size):
        """The library goes first, since its untimed call compiles whatever has not been compiled."""
        if "library" in feature:
            tiny = TINY[getattr(Inputs, feature["input"]).unit]
            with self._job(feature, tiny, self.others) as (warm, _), self._job(feature, size) as (names, environment):
                call = [
                    HERE / "calls.py",
                    feature.get("setup", ""),
                    feature["library"],
                    *map(json.dumps, (warm, names)),
                ]
                yield "library", Cost(float(cost(sys.executable, *call, **environment).output.split()[-1]), 0, "")
        if "command" in feature:
            if "library" not in feature:
                self._command(feature, size)
            yield "command", self._command(feature, size)
            if self.first_runs and feature.get("first") and size == feature.get("small", size):
                with TemporaryDirectory() as empty:
                    yield "first run", self._command(feature, size, NUMBA_CACHE_DIR=empty, DISCOFRAME_CACHE=empty)
        elif "setup" not in feature:
            with self._job(feature, size) as (names, environment):
                script = feature.get("script") or f"import discoframe as df\ninput = {names['input']!r}\n"
                yield "script", cost(sys.executable, "-c", script + feature.get("library", ""), **environment)

    def _command(self, feature, size, **changes):
        with self._job(feature, size) as (names, environment):
            arguments = [word.format(**names) for word in feature["command"].split()]
            return cost(*DISCOFRAME, *arguments, **environment | changes)

    def _peer(self, name, feature, size):
        """Its title, and its seconds as a whole process and once loaded."""
        title = peers.named(name).title
        more = [self._peer_model()] if name.startswith("tfidf") and "model" in feature else []
        more += [self._cues()] if name == "spacy_mine" else []
        with self._job(feature, size) as (names, _):
            whole = cost(sys.executable, HERE / "peer.py", name, names["input"], names["output"], *more)
        last = whole.output.splitlines()[-1]
        return (f"{title} ({last})", None, None) if last.startswith("missing") else (title, whole.seconds, float(last))

    @contextmanager
    def _job(self, feature, size, inputs=None):
        """The names that a feature's statements use, and an environment with a cache of the job's own."""
        with TemporaryDirectory() as folder:
            names = {"output": f"{folder}/output"}
            if "input" in feature:
                names["input"] = str(getattr(inputs or self.inputs, feature["input"])(size))
            if "model" in feature:
                names["model"] = str(self._model(feature["model"], feature.get("model_pairs", MODEL_PAIRS)))
            if "config" in feature:
                names["config"] = f"{folder}/experiment.toml"
                Path(names["config"]).write_text(feature["config"].format(**names), "utf-8")
            if feature.get("wordnet"):
                self._index_wordnet()
                (own := Path(folder, df.cache_folder().name)).mkdir()
                for index in df.cache_folder().glob("wordnet-*"):
                    shutil.copy(index, own)
            yield names, {"DISCOFRAME_CACHE": folder}

    def _model(self, options, pairs):
        if not (path := self.folder / f"{self.inputs.seed}-model{re.sub('[:/]', '-', options)}").exists():
            cost(*DISCOFRAME, "train", self.inputs.scidtb(pairs), "-j", 1, "-o", path, *options.split())
        return path

    def _peer_model(self):
        if not (path := self.folder / f"{self.inputs.seed}-model.pickle").exists():
            cost(sys.executable, HERE / "peer.py", "tfidf_train", self.inputs.scidtb(MODEL_PAIRS), path)
        return path

    def _cues(self):
        pack = Pack([str(df.Registry().file("pattern_pack", "cause-contrast"))])
        write_lines(path := self.folder / "cues.jsonl", pack.patterns)
        return path

    @staticmethod
    @cache
    def _index_wordnet():
        list(df.annotate({"text": "The banks failed."}, "sense", jobs=1))


def group_of(name):
    return "torch" if FEATURES[name].get("torch") else name.split(".")[0]


def sizes(feature, wanted):
    if "input" not in feature:
        return [0]
    if wanted == "tiny":
        return [min(TINY[getattr(Inputs, feature["input"]).unit], feature.get("small", sys.maxsize))]
    if wanted and wanted.isdigit():
        return [int(wanted)]
    return [feature[size] for size in ("small", "large") if size in feature and wanted in (None, size)]


def show(rows):
    """A Markdown table, with the worst gap first."""
    lines = [["Feature", "Interface", "Input", "Seconds", "MB", "Peer", "Its seconds", "Times as fast"]]
    lines += [row.cells() for row in sorted(rows, key=lambda row: row.ratio or float("inf"))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=f"a group, or one of: {', '.join(FEATURES)}")
    parser.add_argument("--size", help="tiny, small, large or a number; by default, both small and large")
    parser.add_argument("--rounds", type=int, default=1, help="take the least time of this many")
    parser.add_argument("--first", action="store_true", help="also time first runs, with nothing compiled or indexed")
    parser.add_argument("--seed", type=int, default=0, help="decides the inputs")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the inputs and models here for another run")
    arguments = parser.parse_args()
    if unknown := set(arguments.features) - {*FEATURES, *map(group_of, FEATURES)}:
        parser.error(f"there is no feature {min(unknown)}. {df.suggest(min(unknown), FEATURES)}")
    if not (arguments.size in (None, "tiny", "small", "large") or arguments.size.isdigit()):
        parser.error("--size must be tiny, small, large or a number.")
    wanted = set(arguments.features or map(group_of, FEATURES)) - (set() if arguments.features else {"torch"})
    chosen = [name for name in FEATURES if {name, group_of(name)} & wanted]
    start = time.monotonic()
    with TemporaryDirectory() as scratch:
        (folder := (arguments.keep or Path(scratch)).absolute()).mkdir(exist_ok=True)
        os.environ["DISCOFRAME_CACHE"] = str(folder)
        suite, rows, failed = Suite(folder, arguments.seed, arguments.first), [], []
        for name, size in [(each, n) for each in chosen for n in sizes(FEATURES[each], arguments.size)]:
            try:
                for row in suite.rows(name, size, arguments.rounds):
                    print(*row.cells(), sep="  ", file=sys.stderr)
                    rows.append(row)
            except (SystemExit, df.DiscoFrameError) as error:
                failed.append(f"{name} failed: {str(error).strip().splitlines()[-1]}")
                print(error, file=sys.stderr)
    show(rows)
    print(f"\nThe run took {(time.monotonic() - start) / 60:.1f} minutes.")
    sys.exit("\n".join(failed) or None)


if __name__ == "__main__":
    main()
