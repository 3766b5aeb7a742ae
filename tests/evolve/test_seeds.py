"""Several seeds, here and on a real Dask scheduler with two worker processes on loopback."""

import json
import math
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean

import pytest

from controller.documents import BadInputError
from evolve import cluster, seeds
from evolve.cluster import spread
from evolve.driving import Driving
from evolve.job import Job
from evolve.problem import FINAL
from evolve.run import Run
from evolve.schedule import read_schedule
from robot.description import Robot
from tests.evolve.tiny import FIND, GO, evolve, files_in, invoke, refusal, write_schedule

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def schedule(tmp_path_factory):
    return write_schedule(tmp_path_factory.mktemp("schedule") / "tiny.toml", GO, FIND)


@pytest.fixture(scope="module")
def local(tmp_path_factory, schedule):
    out = tmp_path_factory.mktemp("local")
    return out, evolve("--schedule", schedule, "--seed", 4, "--seeds", 3, "--out", out)


@contextmanager
def scheduler_on_loopback():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as running:
        yield running


@contextmanager
def worker_of(address, folder, source=ROOT):
    """It works in a folder of its own."""
    folder.mkdir()
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1"]
    command += ["--host=127.0.0.1", "--no-nanny", "--no-dashboard"]
    command += ["--dashboard-address=127.0.0.1:0", f"--name={folder.name}"]
    environment = os.environ | {"PYTHONPATH": str(source)}
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline_s = time.monotonic() + 120
    while not (answer := condition()):
        assert time.monotonic() < deadline_s
        time.sleep(0.002)
    return answer


def test_each_seed_is_the_run_it_would_be_alone_and_the_best_is_kept(local, schedule, tmp_path):
    out, summary = local
    means = {int(seed): fmean(one["selection"].values()) for seed, one in summary["seeds"].items()}
    assert sorted(means) == [4, 5, 6]
    assert means[summary["seed"]] == max(means.values()) > min(means.values())
    alone = evolve("--schedule", schedule, "--seed", summary["seed"], "--out", tmp_path)
    assert files_in(tmp_path) == files_in(out / f"seed-{summary['seed']}")
    assert files_in(tmp_path).items() < files_in(out).items()
    assert alone["stages"] == summary["stages"]


def test_the_final_trials_have_no_say_in_the_choice(local, tmp_path, monkeypatch):
    def scorer(problem, netlist):
        def score(candidates, stage, trials):
            scores = honest(problem, netlist)(candidates, stage, trials)
            return (
                scores._replace(success=1 - scores.success) if trials.purpose == FINAL else scores
            )

        return score

    honest = Driving.scorer
    monkeypatch.setattr(Driving, "scorer", scorer)
    summary = evolve("--resume", "--out", shutil.copytree(local[0], tmp_path / "run"))
    assert summary["stages"] != local[1]["stages"]
    assert list(summary["seeds"]) == list(local[1]["seeds"])


def test_passing_more_stages_beats_a_higher_mean():
    job = Job(schedule=read_schedule("default"), robot=Robot())
    steady, uneven = {"shadow": 0.91, "walls": 0.91}, {"shadow": 1.0, "walls": 0.89}
    assert seeds.merit(steady, job) > seeds.merit(uneven, job)


def test_resuming_may_add_seeds_and_stages_but_drops_none(local, schedule, tmp_path):
    evolve("--schedule", schedule, "--seed", 4, "--seeds", 2, "--until", "go", "--out", tmp_path)
    assert "can only raise it" in refusal("--resume", "--seeds", 1, "--out", tmp_path)
    assert "without --seeds" in refusal("--resume", "--seeds", 2, "--out", tmp_path / "seed-4")
    assert "Kept seed" in invoke("--resume", "--seeds", 3, "--out", tmp_path).stdout
    assert files_in(tmp_path) == files_in(local[0])


def test_a_cluster_gives_the_local_result_through_an_interrupt_and_a_killed_worker(
    local, schedule, tmp_path, monkeypatch
):
    out, keep, kept = tmp_path / "run", Run.keep, []
    with scheduler_on_loopback() as running, ExitStack() as stack:
        address, known = running.scheduler_address, running.scheduler.workers
        processes = {n: stack.enter_context(worker_of(address, tmp_path / n)) for n in "ab"}
        wait_until(lambda: len(known) == 2)

        def keep_amid_trouble(run, state):
            keep(run, state)
            kept.append(state)
            if len(kept) == 4:
                raise KeyboardInterrupt
            if len(kept) == 5:
                busy = [worker.name for worker in list(known.values()) if worker.processing]
                processes[busy[0] if busy else "a"].kill()

        monkeypatch.setattr(Run, "keep", keep_amid_trouble)
        monkeypatch.setattr(seeds, "STINT_S", 0)
        where = ["--out", out, "--scheduler", address]
        assert invoke("--schedule", schedule, "--seed", 4, "--seeds", 3, *where).exit_code == 130
        summary = evolve("--resume", *where)
        assert len(known) == 1
        assert sorted(spread(math.sqrt, [9, 4], address)) == [(0, 3), (1, 2)]
        with pytest.raises(ValueError, match=r"math domain|nonnegative"):
            list(spread(math.sqrt, [-1], address))
        done_by_workers = running.scheduler.n_tasks
        with pytest.raises(BadInputError, match="was lost"), cluster.workers(address) as submit:
            endless = submit(time.sleep, 3600)
            running.close()
            endless.result(timeout=60)
    assert done_by_workers >= len(kept) > 6
    assert files_in(out) == files_in(local[0])
    for key in ("stages", "seeds", "robot_steps"):
        assert summary[key] == local[1][key]
    assert not [path for name in "ab" for path in (tmp_path / name).rglob("*.json")]


def test_a_cluster_that_cannot_do_the_work_is_refused_before_anything_is_written(
    schedule, tmp_path, monkeypatch
):
    other = tmp_path / "other"
    for package in cluster.COMPUTING_PACKAGES:
        shutil.copytree(ROOT / package, other / package, ignore=shutil.ignore_patterns("*.pyc"))
    (other / "sim" / "newer.py").write_text("SPEED = 2\n")
    line = ["--schedule", schedule, "--seeds", 2, "--out", tmp_path / "run", "--scheduler"]
    with scheduler_on_loopback() as running:
        address = running.scheduler_address
        with monkeypatch.context() as patch:
            patch.setattr(cluster, "FIRST_WORKER_S", 0.1)
            assert "has no workers" in refusal(*line, address)
        with worker_of(address, tmp_path / "a", other):
            wait_until(lambda: running.scheduler.workers)
            assert "has trike 0." in refusal(*line, address)
            monkeypatch.setattr(cluster, "_inspect", lambda *_: None)  # as if it had joined later
            with pytest.raises(BadInputError, match="a worker has trike"):
                list(spread(math.sqrt, [1], address))
    monkeypatch.setattr(cluster, "ANSWER_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "no Dask scheduler" in refusal(*line, f"127.0.0.1:{deaf.getsockname()[1]}")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "-m pip install 'dask[distributed]" in refusal(*line, address)
    assert not list((tmp_path / "run").iterdir())


def test_work_spread_here_comes_as_it_finishes_and_the_rest_can_be_dropped():
    assert sorted(spread(json.loads, ["1", "[2]"], None)) == [(0, 1), (1, [2])]
    endless = spread(time.sleep, [0, 3600, 3600], None)
    assert next(endless) == (0, None)
    endless.close()
