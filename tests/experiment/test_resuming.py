"""Real processes, which are interrupted, killed and starved of disk; and real clusters."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

import discoframe as df

PLUGIN = '''
import os
import time
from functools import cache
from pathlib import Path

import numpy as np
from attrs import frozen

import discoframe as df
from discoframe.data import pairset
from discoframe.stages import sharding

# A small corpus then behaves as a large one: a task for each file, and pairs on disk.
sharding.GROUP_BYTES, pairset.SHARD_ROWS = 1, 40


@cache
def log_file():
    return Path(os.environ["WORK_LOG"])


def note(what):
    """Log some work. At the piece that the test names, wait to be stopped, or die; the first time only."""
    log = log_file()
    with log.open("a") as file:
        file.write(f"{what} {os.getpid()}\\n")
    if what == os.environ.get("STOP_AT") and not log.with_name("stopped").exists():
        log.with_name("stopped").touch()
        os._exit(1) if os.environ.get("DIE") else time.sleep(60)


@frozen
class Noting:
    version = "1"

    def mine(self, document, seed):
        if document.id.endswith("0"):
            note(f"mine-{document.id}")
        return []


@frozen
class Counted:
    """Naive Bayes on single symbols."""

    version = "1"
    smoothing: float = 1.0

    def fit(self, data):
        note(f"fit-{self.smoothing}-{'+'.join(data.labels)}")
        counts = np.full((len(data.labels), len(data.batches[0].inputs[0].vocabulary)), self.smoothing)
        for batch in data.batches:
            view = batch.inputs[0]
            np.add.at(counts, (batch.labels.repeat(view.lengths.sum(axis=1)), view.ids), 1)
        return Counts(counts)

    def restore(self, state):
        return Counts(state["counts"])


@frozen
class Counts:
    counts: object

    def predict(self, views):
        shares, [view] = np.log(self.counts / self.counts.sum(axis=1, keepdims=True)), views
        scores = np.exp([shares[:, view.ids[a:b]].sum(axis=1) for a, b in zip(view.offsets[::2], view.offsets[2::2])])
        return scores / scores.sum(axis=1, keepdims=True)

    def export(self):
        return {"counts": self.counts}


@df.hookimpl
def discoframe_miners():
    return {"noting": Noting}


@df.hookimpl
def discoframe_classifiers():
    return {"counted": Counted}
'''
CONFIG = """
plugins = ["plugin.py"]
[data.text]
path = "corpus"
miners = ["cues", "no-relation", "noting"]
filters = ["length:min=3"]
[model]
encoders = ["words"]
classifier = "counted"
[evaluation]
pairwise = true
test_share = 0.3
dev_share = 0.2
[sweep]
"model.classifier.smoothing" = [0.5, 2.0]
"""
ALL_WORK = 6 + 2 * 3 + 1
"""A shard for each file, a model for each cell and task, and the final model."""


class Job:
    def __init__(self, folder, sample):
        self.folder = folder
        (folder / "corpus").mkdir()
        (folder / "plugin.py").write_text(PLUGIN)
        (folder / "experiment.toml").write_text(CONFIG)
        texts = [json.loads(line)["text"] for line in sample.read_text().splitlines()]
        for file in range(6):
            documents = [{"id": f"d{file}{n}", "text": text} for n, text in enumerate(texts[file::6])]
            (folder / f"corpus/{file}.jsonl").write_text("\n".join(map(json.dumps, documents)))
        self.env = {"DISCOFRAME_CACHE": str(folder / "cache"), "WORK_LOG": str(folder / "log")}

    def start(self, *options, output="run", prefix=(), **env):
        command = [*prefix, sys.executable, "-m", "discoframe", "run", "experiment.toml", "-o", output, *options]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        # A shell starts its background jobs with Ctrl-C ignored, and their children would inherit that.
        pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        return subprocess.Popen(
            command, cwd=self.folder, env=os.environ | self.env | env, start_new_session=True, **pipes
        )

    def run(self, *options, **env):
        return self.outputs(self.start(*options, **env))

    def outputs(self, process, output="run"):
        """The run's numbers, predictions and model."""
        _, errors = process.communicate(timeout=120)
        assert process.returncode == 0 and "Traceback" not in errors and "Warning" not in errors, errors
        results = json.loads((self.folder / output / "results.json").read_text())
        del results["config"]
        files = ["predictions/text.jsonl", "model/model.json", "model/arrays.safetensors"]
        return results, [(self.folder / output / name).read_bytes() for name in files]

    def work(self):
        """What has been done since the last call, and by which processes."""
        log = self.folder / "log"
        lines = [line.split() for line in log.read_text().splitlines()] if log.exists() else []
        log.unlink(missing_ok=True)
        return Counter(what for what, _ in lines), {int(pid) for _, pid in lines}

    def leftovers(self):
        return list(self.folder.rglob(".draft-*"))


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def job(tmp_path, sample):
    return Job(tmp_path, sample)


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory, sample):
    job = Job(tmp_path_factory.mktemp("whole"), sample)
    outputs = job.run("--jobs", "1", "--no-cache")
    assert job.work()[0].total() == ALL_WORK
    return outputs


def test_two_runs_share_a_cache_and_a_wider_sweep_fits_only_its_new_cell(job, uninterrupted):
    both = {output: job.start("--jobs", "2", output=output) for output in ("a", "b")}
    assert [job.outputs(process, output) for output, process in both.items()] == [uninterrupted] * 2
    job.work()
    assert job.run("--jobs", "1") == uninterrupted and not job.work()[0]
    job.run("--set", "sweep.model.classifier.smoothing=[0.5,2.0,500.0]")
    assert {what.split("-")[1] for what in job.work()[0]} == {"500.0"}
    assert not job.leftovers()


@pytest.mark.parametrize(
    ("how", "where"), [(signal.SIGINT, "mine-d40"), (signal.SIGKILL, "fit-2.0-contrast+no-relation")]
)
def test_a_stopped_run_goes_on_where_it_was(job, uninterrupted, how, where):
    process = job.start("--jobs", "2", STOP_AT=where)
    until((job.folder / "stopped").exists)
    # The other worker finishes what it has been given.
    kind, count = ("mined", 5) if where.startswith("mine") else ("folds", 5)
    until(lambda: len(list(job.folder.glob(f"cache/*/{kind}/[!.]*"))) == count)
    # A terminal sends Ctrl-C to the workers too, and kill reaches the parent alone.
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    _, errors = process.communicate(timeout=20)
    assert process.returncode == (130 if how == signal.SIGINT else -how) and "Traceback" not in errors
    before, workers = job.work()
    until(lambda: all(map(has_ended, workers)))
    assert not (job.folder / "run").exists()
    assert job.run("--jobs", "2") == uninterrupted
    assert job.work()[0].keys() & before.keys() == {where}
    assert not job.leftovers()


@pytest.mark.parametrize("executor", ["local", "dask"])
def test_workers_give_the_same_even_if_one_is_lost(job, uninterrupted, executor):
    process = job.start("--jobs", "2", "--executor", executor, STOP_AT="mine-d30", DIE="1")
    assert job.outputs(process) == uninterrupted
    work, workers = job.work()
    assert work["mine-d30"] == 2 and len(workers - {process.pid}) > 1
    until(lambda: all(map(has_ended, workers)))


def test_idle_workers_give_up_their_memory_before_a_large_final_model_is_fitted(job):
    process = job.start(
        "--jobs", "2", "--set", 'sweep."model.classifier.smoothing"=[0.5]', STOP_AT="fit-0.5-cause+contrast+no-relation"
    )
    try:
        until((job.folder / "stopped").exists)
        workers = job.work()[1] - {process.pid}
        assert workers and all(map(has_ended, workers))
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def test_a_running_cluster_gives_the_same_from_another_folder(job, uninterrupted, tmp_path_factory, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    monkeypatch.setenv("WORK_LOG", job.env["WORK_LOG"])
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        process = job.start("--set", "executor.use=dask", "--set", f"executor.address={cluster.scheduler_address}")
        assert job.outputs(process) == uninterrupted
        assert job.work()[1] - {process.pid} == {worker.pid for worker in cluster.workers.values()}


def test_a_cluster_without_workers_is_not_waited_for_for_ever(sample):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, dashboard_address=None) as cluster:
        executor = {"use": "dask", "address": cluster.scheduler_address, "timeout": 1}
        with pytest.raises(df.DiscoFrameError, match="no worker for 1 seconds"):
            df.mine(sample, executor=executor, cache=False)


def test_a_full_disk_leaves_the_earlier_run_and_loses_no_finished_work(job, uninterrupted):
    df.run("quickstart", job.folder / "run", settings={"jobs": 1})
    earlier = (job.folder / "run/results.json").read_text()
    limit = "import os, resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (30_000,) * 2)"
    process = job.start("--jobs", "1", prefix=[sys.executable, "-c", f"{limit}; os.execv(sys.argv[1], sys.argv[1:])"])
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 2 and "Traceback" not in errors and "cannot write" in errors
    assert (job.folder / "run/results.json").read_text() == earlier and not job.leftovers()
    before, _ = job.work()
    assert job.run("--jobs", "1") == uninterrupted
    assert len(before) >= 6 and not job.work()[0].keys() & before.keys()


def test_a_worker_that_always_dies_ends_the_job_with_a_message(write):
    class Fatal:
        def mine(self, document, seed):
            os._exit(1)

    with pytest.raises(df.DiscoFrameError, match="a worker process died 3 times"):
        df.mine(write("a.txt", "text"), miners=Fatal(), executor="local")
