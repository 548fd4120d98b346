"""Timing whole processes on one core, for the benchmarks beside this file."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

DISCOFRAME = [sys.executable, "-m", "discoframe"]

_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", usage.ru_utime + usage.ru_stime, usage.ru_maxrss) if not status else sys.exit(1)
"""
"""A child's peak memory is never reported as less than its parent's, so a small process starts it."""


class Cost(NamedTuple):
    seconds: float
    """Processor time, user and system."""
    megabytes: float
    output: str


def data_folder():
    if "DISCOFRAME_DATA" not in os.environ:
        sys.exit("Set DISCOFRAME_DATA to the folder of corpora.")
    return Path(os.environ["DISCOFRAME_DATA"])


@contextmanager
def clock():
    """Print the processor seconds of a block, and of any programs that it ran."""

    def now():
        return time.process_time() + os.times().children_user + os.times().children_system

    start = now()
    yield
    print(f"\n{now() - start}", flush=True)


def cost(*command, **variables):
    """Python may keep its bytecode, as it does for a user."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
    environment = os.environ | threads | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    ran = subprocess.run(launch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment)
    if ran.returncode:
        sys.exit(ran.stdout)
    output, seconds, peak = ran.stdout.rsplit(" ", 2)
    return Cost(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), output)


def best_of(rounds, commands):
    """The least cost of each named command. The commands take turns, so that all meet the same load."""
    costs = [{name: cost(*command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in costs) for name in commands}
