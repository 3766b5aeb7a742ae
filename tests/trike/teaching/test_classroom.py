import threading
from contextlib import closing

import pytest

from deploy.controls import Controls
from deploy.pilots import NetlistPilot
from deploy.runtime import Runtime
from tests.deploy.processes import wait_for
from tests.deploy.robots import on_bench, random_netlist
from tests.trike.teaching.growers import HeldGrowers, reversing
from tests.trike.test_replay import ROBOT, replay
from trike.teaching.classroom import Classroom
from trike.teaching.messages import Reply
from trike.teaching.process import GrowingProcess

NETLIST = random_netlist(ROBOT)


@pytest.fixture
def growers(monkeypatch):
    return HeldGrowers(monkeypatch)


def run(folder, script):
    """`script` yields the keys to press before each tick, and is sent that tick's snapshot."""
    pilot = NetlistPilot(NETLIST)
    with (
        on_bench(ROBOT) as (_, rig),
        rig.open_log(folder, "deploy", "hash") as log,
        closing(Classroom(pilot, ROBOT, folder)) as classroom,
    ):
        NETLIST.save(folder / "netlist.json")
        runtime, steps = Runtime(rig, pilot, log), script(classroom)
        controls = Controls(runtime, rig.clock, lessons=classroom)
        next(steps)

        def after_tick(snapshot):
            classroom.note(snapshot)
            for key in steps.send(snapshot):
                controls.press(key)

        assert runtime.run(60, after_tick).stopped_by == "user"
    return classroom


def idle(ticks):
    for _ in range(ticks):
        snapshot = yield ""
    return snapshot


def show_and_learn(key="a"):
    yield from idle(7)
    yield key
    yield "gl"


def test_a_module_drives_from_its_acceptance_to_its_undoing(tmp_path, growers):
    def script(classroom):
        yield ""
        yield "lyu"
        assert classroom.offers == () and growers.requests.empty()
        yield from show_and_learn()
        yield "y"  # Too early.
        yield from idle(5)
        growers.answers.put(reversing)
        wait_for(lambda: "accept" in classroom.offers)
        yield from idle(3)
        assert (yield "y").decision.swapped_to == 1
        assert (yield from idle(6)).motors == (-1, -1)
        assert classroom.taught_file == tmp_path / "taught-1.json"
        assert (yield "u").decision.swapped_to == 0
        yield from idle(20)
        yield "q"

    assert run(tmp_path, script).taught_file is None
    found = replay(tmp_path)
    assert [swap["netlist"] for swap in found["swaps"]] == ["taught-1.json", "netlist.json"]
    assert found["mismatches"] == found["wish_mismatches"] == 0
    # The old neurons ran on as if the module had never come.
    without = replay(tmp_path, "--netlist", tmp_path / "netlist.json")
    assert 0 < without["wish_mismatches"] <= 7


def test_accepting_does_not_end_a_pause(tmp_path, growers):
    def script(classroom):
        growers.answers.put(reversing)
        yield from show_and_learn()
        wait_for(lambda: "accept" in classroom.offers)
        yield " y"
        assert (yield from idle(5)).motors == (0, 0)
        assert (yield "g").decision.swapped_to == 1
        yield "q"

    run(tmp_path, script)
    assert replay(tmp_path)["mismatches"] == 0


def test_a_refusal_keeps_what_was_shown_and_a_discard_forgets_it(tmp_path, growers):
    def shown():
        return {t.wish for t in growers.requests.get(timeout=90).ticks if t.driver == "person"}

    def script(classroom):
        growers.answers.put(lambda netlist: Reply(refusal="Show more."))
        yield from show_and_learn("a")
        wait_for(lambda: "Show more." in classroom.news)
        assert shown() == {(-1, 1)}
        threads = set(threading.enumerate())
        yield from show_and_learn("d")
        assert shown() == {(-1, 1), (1, -1)}
        yield "n"
        wait_for(lambda: set(threading.enumerate()) <= threads)
        assert (classroom.offers, growers.kills) == ((), 1)
        yield from show_and_learn("s")
        assert shown() == {(-1, -1)}
        yield "q"

    assert run(tmp_path, script).taught_file is None
    assert growers.kills == 2


def test_a_growing_process_that_dies_is_a_refusal():
    process = GrowingProcess()
    process.kill()
    assert "process failed" in process.ask(Reply()).refusal
