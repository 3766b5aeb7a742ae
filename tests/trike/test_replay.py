import base64
import io
import json
import re

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from controller.netlist import Connection, Module, Neuron
from deploy.pilots import NetlistPilot, Script
from deploy.runtime import Runtime
from robot.retina import Level, Retina
from tests.deploy.robots import FORWARD, Stand, embodied, make_robot, on_bench, random_netlist
from trike.cli import app

ROBOT = make_robot(limits={"burst_cycles": 1000})


def replay(*words, status=0):
    result = CliRunner().invoke(app, ["replay", *map(str, words), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if result.stdout else result.stderr


def deploy(folder, netlist, seconds=6, events=None, plant=None, **options):
    """`events` maps a count of ticks to what then happens to the runtime."""
    pilot = NetlistPilot(netlist)
    with (
        on_bench(ROBOT, plant) as (_, rig),
        rig.open_log(folder, "deploy", "hash", **options) as log,
    ):
        netlist.save(folder / "netlist.json")
        runtime = Runtime(rig, pilot, log, **options)
        runtime.run(seconds, lambda now: (events or {}).get(now.ticks, id)(runtime) and None)
    return folder


class Spotlight(Stand):
    """A grey view, in which the pixel at row 1 and column 2 of 4x4 is red for two seconds."""

    def view(self):
        picture = super().view() // 128 + 100
        if 5 <= self.time_s < 7:
            picture[3:6, 8:12] = (250, 20, 20)
        return picture


def cautious_netlist(name="brake"):
    """One module cruises. Another, which reads every pixel, stops at one red one."""

    def module(name, bias, weight, links):
        neuron = Neuron(id=f"{name} cell", type="sigmoid", parameters={"bias": bias})
        links = [Connection(source=s, target=neuron.id, weight=w) for s, w in links.items()]
        output = Connection(source=neuron.id, target="drive", weight=weight)
        return Module(name=name, neurons=(neuron,), connections=(*links, output))

    weights = dict.fromkeys(Level.unscaled(4, 4).input_names, 0.001) | {"4x4.r1c2.redness": 3}
    modules = module("cruise", 5, 1, {}), module(name, -5, -1, weights)
    return embodied(ROBOT, (), ()).replace(fixed=modules, newest=None, trace=None)


@pytest.fixture(scope="module")
def braking(tmp_path_factory):
    return deploy(tmp_path_factory.mktemp("log"), cautious_netlist(), plant=Spotlight())


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_relays_match_through_pauses_and_take_overs(tmp_path, seed):
    pilots = []

    def hand_over(runtime):
        pilots.append(runtime.pilot)
        runtime.take_over(Script(lambda senses: (-1, 1)))

    events = {11: Runtime.pause, 14: Runtime.resume, 25: hand_over, 26: Runtime.pause}
    events |= {27: Runtime.resume, 32: lambda runtime: runtime.take_over(pilots[0])}
    found = replay(deploy(tmp_path, random_netlist(ROBOT, seed=seed), events=events))
    assert (found["ticks"], found["mismatches"], found["wish_mismatches"]) == (60, 0, 0)
    assert found["drivers"] == {"netlist": 50, "paused": 4, "script": 6}
    assert {change["by"] for change in found["changes"]} >= {"netlist", "paused", "script"}


def test_a_change_is_traced_to_its_module_and_pixel(braking):
    found = replay(braking)
    left = [change for change in found["changes"] if change["motor"] == "left"]
    assert [(c["after"], c["module"], list(c["senses"])) for c in left] == [
        ("forward", "cruise", []),
        ("off", "brake", ["4x4.r1c2"]),
        ("forward", "brake", ["4x4.r1c2"]),
    ]
    assert left[1]["senses"]["4x4.r1c2"] == pytest.approx(1, abs=0.02)
    assert (found["stopped_by"], found["timing"]["seconds"]) == ("time", 6)


def test_going_on_after_a_pause_is_blamed_on_no_module(tmp_path):
    events = {3: Runtime.pause, 6: Runtime.resume}
    found = replay(deploy(tmp_path, cautious_netlist(), 1, events, Spotlight()))
    assert [(c["tick"], c["by"], c["module"]) for c in found["changes"][::2]] == [
        (0, "netlist", "cruise"),
        (3, "paused", None),
        (6, "resumed", None),
    ]


def test_muting_a_module_removes_what_it_did(braking):
    found = replay(braking, "--mute", "brake")
    assert [change["tick"] for change in found["changes"]] == [0, 0]
    assert found["mismatches"] == 20
    assert replay(braking, "--mute", "brake", "--mute", "cruise")["changes"] == []
    assert "among the modules: cruise, brake" in replay(braking, "--mute", "break", status=2)


def test_a_netlist_with_another_retina_is_run_on_the_images(braking, tmp_path):
    netlist = cautious_netlist()
    retina = Retina.model_validate(netlist.robot["retina"])
    finer = Retina(levels=(*retina.levels, Level.unscaled(8, 4))).model_dump(mode="json")
    netlist.replace(robot=netlist.robot | {"retina": finer}).save(tmp_path / "finer.json")
    found = replay(braking, "--netlist", tmp_path / "finer.json")
    assert (found["exact_inputs"], found["mismatches"]) == (False, 0)


def test_a_wrong_relay_in_the_log_is_found(tmp_path):
    file = deploy(tmp_path, cautious_netlist(), 1, plant=Spotlight()) / "ticks.jsonl"
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    lines[7]["relays"] ^= 1
    file.write_text("".join(json.dumps(line) + "\r\n" for line in lines))
    found = replay(tmp_path, status=1)
    assert (found["mismatches"], found["first_mismatch"]) == (1, 7)


def test_a_dry_run_is_compared_by_its_wishes(tmp_path):
    deploy(tmp_path, cautious_netlist(), plant=Spotlight(), dry_run=True)
    found = replay(tmp_path)
    assert (found["dry_run"], found["mismatches"], len(found["changes"])) == (True, 0, 6)
    assert replay(tmp_path, "--mute", "brake")["mismatches"] == 20


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_dry_run_is_guessed_only_where_the_log_does_not_say(tmp_path, dry_run):
    deploy(tmp_path, cautious_netlist(), 1, plant=Spotlight(), dry_run=True)
    header = json.loads((tmp_path / "recording.json").read_text())
    (tmp_path / "recording.json").write_text(json.dumps(header | {"dry_run": dry_run}))
    assert replay(tmp_path, status=int(not dry_run))["dry_run"] == dry_run
    del header["dry_run"]
    (tmp_path / "recording.json").write_text(json.dumps(header))
    assert replay(tmp_path)["dry_run"]


def test_a_limit_is_named_as_the_cause_of_the_stop(tmp_path):
    plant = Spotlight()
    plant.active, plant.view = {"bump_left"}, lambda: Stand.view(plant) // 128 + 100
    found = replay(deploy(tmp_path, cautious_netlist(), plant=plant))
    assert (found["stopped_by"], found["mismatches"]) == ("pushing", 0)
    assert found["limit"] == {"tick": found["ticks"] - 1, "name": "pushing"}
    assert found["changes"][-1]["by"] == "limit: pushing"


def test_a_log_cut_short_by_a_kill_is_replayed_as_far_as_it_goes(tmp_path):
    file = deploy(tmp_path, cautious_netlist(), 1) / "ticks.jsonl"
    (tmp_path / "ending.json").unlink()
    file.write_bytes(file.read_bytes()[:-40])
    found = replay(tmp_path)
    assert (found["ticks"], found["mismatches"], found["stopped_by"]) == (9, 0, "unknown")
    file.write_bytes(b"")
    assert replay(tmp_path)["ticks"] == 0


def test_a_netlist_can_stand_in_for_the_driver_of_a_recording(tmp_path):
    with on_bench(ROBOT, Spotlight()) as (_, rig), rig.open_log(tmp_path / "r", "record") as log:
        Runtime(rig, FORWARD, log).run(6)
    assert "--netlist" in replay(tmp_path / "r", status=2)
    assert "recording.json" in replay(tmp_path, status=2)
    cautious_netlist().save(tmp_path / "n.json")
    assert replay(tmp_path / "r", "--netlist", tmp_path / "n.json")["mismatches"] == 20


def test_the_page_outlines_the_pixel_keeps_names_as_text_and_replaces_no_file(tmp_path):
    deploy(tmp_path / "log", cautious_netlist("<i>$x^$"), plant=Spotlight())
    replay(tmp_path / "log", "--out", tmp_path / "why.HTML")
    page = (tmp_path / "why.HTML").read_text("utf-8")
    assert "by &lt;i&gt;$x^$" in page and "<i>" not in page
    card = re.search(r'base64,([^"]*)"[^>]*><figcaption><b>[^<]*left: forward to off', page)[1]
    red, green, blue = np.array(Image.open(io.BytesIO(base64.b64decode(card))))[:, :160].T
    columns, rows = np.nonzero((red > 200) & (green < 60) & (blue > 200))
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (80, 119, 30, 59)
    assert "exists" in replay(tmp_path / "log", "--out", tmp_path / "why.HTML", status=2)
