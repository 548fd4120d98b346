"""How jobs grow with the workers and with the corpus. It needs an idle machine.

    python benchmarks/scale.py workers        two workers against one, mining raw/ and one large file
    python benchmarks/scale.py experiment     the first paper's experiment on raw/ and on 401M words
    python benchmarks/scale.py mining         mining those words, and raw/ in Gigaword's layout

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
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

import psutil
from corpus import write_corpus, write_newswire
from timing import DISCOFRAME, data_folder

EXPERIMENT = Path(__file__).parent.parent / "examples/blair-goldensohn-2007/main.toml"
GRID = ['model.encoders=["stems"]', "model.encoders.stop=0", "sweep.model.encoders.vocabulary=[800,1600,3200,6400]"]
"""24 cells, whatever else the example sweeps."""
WORDS = {"workers": 118_000_000, "experiment": 401_000_000, "mining": 401_000_000}


class Usage(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float

    def show(self, title):
        print(f"{title:52}{self.seconds:8.1f} s{self.processor_seconds:8.1f} CPU s{self.gigabytes:7.2f} GB", flush=True)
        return self.seconds


def peak_memory(job, ended):
    """It seldom looks, since looking takes time from the workers."""
    peak = 0
    while not ended.wait(0.5):
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [job, *job.children(recursive=True)]))
    return peak


def measured(cache, *arguments, resume=False):
    """Python may keep its bytecode, as it does for a user."""
    if not resume:
        shutil.rmtree(cache, ignore_errors=True)
    environment = os.environ | {"DISCOFRAME_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryFile() as log, ThreadPoolExecutor(1) as watcher:
        start, ended = time.monotonic(), Event()
        job = subprocess.Popen([*DISCOFRAME, *map(str, arguments)], stdout=log, stderr=log, env=environment)
        peak = watcher.submit(peak_memory, psutil.Process(job.pid), ended)
        try:
            _, status, usage = os.wait4(job.pid, 0)
        finally:
            ended.set()
        seconds = time.monotonic() - start
        if status:
            log.seek(0)
            sys.exit(log.read().decode())
    return Usage(seconds, usage.ru_utime + usage.ru_stime, peak.result() / 1e9)


def experiment(title, corpus, scratch, **options):
    run = ["run", EXPERIMENT, "-o", scratch / "run", "--jobs", 2, "--set", f"data.mined.path={json.dumps(str(corpus))}"]
    run += [word for setting in GRID for word in ("--set", setting)]
    return measured(scratch / "cache", *run, **options).show(f"experiment, {title}")


def distinct_pairs(run):
    funnel = json.loads((run / "results.json").read_text())["cells"][0]["funnel"]
    stage = next(stage for stage in funnel if stage["name"] == "remove duplicates")
    print(f"    {stage['kept']:,} distinct pairs of {stage['taken']:,}")


def mining(title, corpus, scratch, rounds):
    """The least times of some rounds, in which one worker and two take turns."""

    def mine(jobs):
        (output := scratch / "pairs.jsonl").unlink(missing_ok=True)
        return measured(scratch / "cache", "mine", corpus, "-o", output, "--jobs", jobs)

    turns = zip(*[(mine(1), mine(2)) for _ in range(rounds)], strict=True)
    one, two = (min(usages).show(f"mine, {title}, --jobs {jobs}") for jobs, usages in enumerate(turns, 1))
    print(f"    two workers are {one / two:.2f} times as fast as one")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=WORDS)
    parser.add_argument("--words", type=int, help="in the large corpus: by default 118M for workers, and else 401M")
    parser.add_argument("--rounds", type=int, default=1, help="for mining, take the least time of this many")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work here and keep the corpus; allow 8 GB")
    arguments = parser.parse_args()
    words, small = arguments.words or WORDS[arguments.job], data_folder() / "raw"
    if arguments.keep:
        arguments.keep.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.keep) as name:
        scratch, size = Path(name).absolute(), f"{words / 1e6:.0f}M words"
        if not (large := (arguments.keep or scratch).absolute() / f"corpus-{words}").exists():
            write_corpus(small, scratch / "draft", words)
            (scratch / "draft").rename(large)
        # A first run on a machine compiles kernels, which would flatter the ratios.
        measured(scratch / "cache", "run", "quickstart", "-o", scratch / "run")
        if arguments.job == "workers":
            with (scratch / "one.jsonl.gz").open("wb") as joined:
                joined.writelines(path.read_bytes() for path in sorted(large.iterdir()))
            mining("raw/", small, scratch, arguments.rounds)
            mining(f"{size} in one file", scratch / "one.jsonl.gz", scratch, arguments.rounds)
        elif arguments.job == "mining":
            write_newswire(small, scratch / "newswire")
            mining("raw/ in Gigaword's layout", scratch / "newswire", scratch, arguments.rounds)
            mining(size, large, scratch, arguments.rounds)
        else:
            base = experiment("raw/", small, scratch)
            distinct_pairs(scratch / "run")
            seconds = experiment(size, large, scratch)
            distinct_pairs(scratch / "run")
            print(f"    {seconds / base:.1f} times as long")
            experiment(f"{size}, again from the cache", large, scratch, resume=True)


if __name__ == "__main__":
    main()
