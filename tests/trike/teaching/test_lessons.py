"""One lesson on the virtual robot, as in benchmarks/teaching.py, and lessons that must fail."""

import subprocess
import sys

import pytest

from benchmarks import teaching
from benchmarks.teaching import NETLIST
from controller.trace import follows_trace
from evolve.teaching.episode import CannotLearnError
from evolve.teaching.lesson import learn
from robot.embodiment import Embodiment
from robot.recordings import read_ticks
from tests.deploy.processes import PATIENCE_S
from tests.trike.test_replay import replay
from trike.replay.logbook import Logbook


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lesson")


@pytest.fixture(scope="module")
def taught(folder):
    return teaching.give_lesson("green", 50, folder).netlist


@pytest.fixture(scope="module")
def ticks(taught, folder):
    """The lesson as its log holds it, with the grids that a person's ticks lack there."""
    log = Logbook.read(folder)
    numbers = [n for n in range(min(log.swaps)) if log.ticks[n].driver != "paused"]
    grids = log.images(numbers, Embodiment.of(NETLIST).retina.grid_size)
    return [log.ticks[n].replace(retina=grid) for n, grid in zip(numbers, grids, strict=True)]


def test_it_learns_to_avoid_a_post_that_it_ran_into(taught):
    stage = teaching.one_ahead("green")
    before, after = (teaching.avoids(netlist, stage, 51, 10) for netlist in (NETLIST, taught))
    assert before <= 0.5 and after >= 0.8


def test_it_keeps_its_modules_and_its_skills(taught):
    assert taught.fixed == NETLIST.modules and taught.trace and follows_trace(taught)
    before, after = (teaching.earlier_stages(netlist, 52, 128) for netlist in (NETLIST, taught))
    assert after == pytest.approx(before, abs=0.03)


def test_the_clock_ran_on_while_it_grew_and_the_log_replays_across_the_swap(taught, folder):
    found = replay(folder)
    (swap,) = found["swaps"]
    assert (swap["netlist"], found["mismatches"]) == ("taught-1.json", 0)
    waiting = list(read_ticks(folder))[swap["tick"] - 10 : swap["tick"]]
    assert {tick.driver for tick in waiting} == {"paused"}
    assert "taught-1" in {change["module"] for change in found["changes"]}
    assert replay(folder, "--mute", "taught-1")["first_mismatch"] > swap["tick"]


def test_a_netlist_without_stages_is_taught_unchecked(ticks):
    learned = learn(NETLIST.replace(origin={}), ticks, 1)
    assert learned.stages == {} and learned.agreement > 0.7


def test_a_takeover_at_nothing_new_is_refused(ticks):
    ordinary = ticks[:290]
    ordinary[200:220] = [tick.replace(driver="person", wish=(1, -1)) for tick in ordinary[200:220]]
    with pytest.raises(CannotLearnError, match="No new colour"):
        learn(NETLIST, ordinary, 1)


def test_too_little_of_either_kind_of_driving_is_refused(ticks):
    with pytest.raises(CannotLearnError, match="show the move first"):
        learn(NETLIST, ticks[:290], 1)
    with pytest.raises(CannotLearnError, match="drive for 10 s first"):
        learn(NETLIST, ticks[290:370], 1)


def test_a_module_that_spoils_an_earlier_stage_is_refused(ticks, monkeypatch):
    """With no pictures of the stages to go by, it takes the lit patch for a new thing."""
    monkeypatch.setattr("evolve.teaching.lesson.PICTURES_A_STAGE", 1)
    monkeypatch.setattr("evolve.teaching.lesson.CHECK_TRIALS", 64)

    def lit(tick):
        grid = tick.retina.copy()
        grid[grid[..., 1] > 1.1 * grid[..., [0, 2]].max(axis=-1)] = (211, 182, 145)
        return tick.replace(retina=grid)

    with pytest.raises(CannotLearnError, match="would take"):
        learn(NETLIST, [lit(tick) for tick in ticks], 1)


def test_the_growing_process_ends_when_its_parent_has_gone():
    line = [sys.executable, "-P", "-m", "trike.teaching"]
    ended = subprocess.run(line, input=b"{}\n", capture_output=True, timeout=PATIENCE_S)
    assert (ended.returncode, ended.stdout, ended.stderr) == (1, b"", b"")
