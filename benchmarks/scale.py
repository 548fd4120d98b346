"""How the first paper's experiment and mining grow with the corpus and the workers. It needs an idle machine.

Times are by the clock, for whole processes, from an empty cache. Memory is the peak sum over a job's processes.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from corpus import write_corpus, write_newswire
from timing import DISCOFRAME, data_folder

EXPERIMENT = Path(__file__).parent.parent / "examples/blair-goldensohn-2007/main.toml"
GRID = ['model.encoders=["stems"]', "model.encoders.stop=0", "sweep.model.encoders.vocabulary=[800,1600,3200,6400]"]
"""24 cells, whatever else the example sweeps."""


def measured(title, cache, *arguments, resume=False):
    if not resume:
        shutil.rmtree(cache, ignore_errors=True)
    start, peak = time.monotonic(), 0
    with tempfile.TemporaryFile() as log:
        job = psutil.Popen(
            [*DISCOFRAME, *map(str, arguments)],
            stdout=log,
            stderr=log,
            env=os.environ | {"DISCOFRAME_CACHE": str(cache)},
        )
        while job.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [job, *job.children(recursive=True)]))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                job.wait(0.1)
        if job.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
    seconds = time.monotonic() - start
    print(f"{title:52}{seconds:8.1f} s{peak / 1e9:7.2f} GB", flush=True)
    return seconds


def experiment(title, corpus, scratch, **options):
    run = ["run", EXPERIMENT, "-o", scratch / "run", "--jobs", 2, "--set", f"data.mined.path={json.dumps(str(corpus))}"]
    run += [word for setting in GRID for word in ("--set", setting)]
    return measured(f"experiment, {title}", scratch / "cache", *run, **options)


def distinct_pairs(run):
    funnel = json.loads((run / "results.json").read_text())["cells"][0]["funnel"]
    stage = next(stage for stage in funnel if stage["name"] == "remove duplicates")
    print(f"    {stage['kept']:,} distinct pairs of {stage['taken']:,}")


def mining(title, corpus, scratch):
    mine = ["mine", corpus, "-o", scratch / "pairs.jsonl"]
    one, two = (measured(f"mine, {title}, --jobs {n}", scratch / "cache", *mine, "--jobs", n) for n in (1, 2))
    print(f"    two workers are {one / two:.2f} times as fast as one")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the large corpus is made, or was made before; allow 8 GB")
    parser.add_argument("--words", type=int, default=401_000_000)
    parser.add_argument("--only", choices=["experiment", "mining"])
    arguments = parser.parse_args()
    small, large = data_folder() / "raw", arguments.folder.absolute() / f"corpus-{arguments.words}"
    size = f"{arguments.words / 1e6:.0f}M words"
    if not large.exists():
        write_corpus(small, large, arguments.words)
    with tempfile.TemporaryDirectory(dir=large.parent) as name:
        scratch = Path(name)
        if arguments.only != "mining":
            # A first run on a machine compiles kernels, which would flatter the ratio.
            measured("warming up", scratch / "cache", "run", "quickstart", "-o", scratch / "run")
            base = experiment("raw/", small, scratch)
            distinct_pairs(scratch / "run")
            seconds = experiment(size, large, scratch)
            distinct_pairs(scratch / "run")
            print(f"    {seconds / base:.1f} times as long")
            experiment(f"{size}, again from the cache", large, scratch, resume=True)
        if arguments.only != "experiment":
            with (scratch / "one.jsonl.gz").open("wb") as joined:
                joined.writelines(path.read_bytes() for path in sorted(large.glob("0[0-2]-*.gz")))
            mining("raw/", small, scratch)
            write_newswire(small, scratch / "newswire")
            mining("raw/ in Gigaword's layout", scratch / "newswire", scratch)
            mining("three copies in one file", scratch / "one.jsonl.gz", scratch)
            mining(size, large, scratch)


if __name__ == "__main__":
    main()
