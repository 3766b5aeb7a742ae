"""Robots, plants and Netlists for the tests of the runtime."""

from contextlib import contextmanager

import numpy as np

from controller.netlist import Connection, Module, Netlist, Neuron
from controller.trace import with_trace
from deploy.pilots import Script
from deploy.rig import simulated_rig
from drivers.clock import SimulatedClock
from robot.bench import Bench
from robot.description import SWITCHES, Robot
from robot.embodiment import Embodiment
from robot.retina import Level, Retina

FORWARD = Script(lambda senses: (1, 1))


class Stand:
    """A plant with its wheels in the air. It notes when its motors change."""

    def __init__(self, seed=0):
        self.time_s = 0.0
        self.drives = []
        self.active = set()
        self.colour = None  # Of the whole view. Otherwise each picture is new noise.
        self._pictures = np.random.default_rng(seed).integers(16, 240, (61, 12, 16, 3), np.uint8)
        self._views = 0

    def advance_to(self, time_s):
        assert time_s >= self.time_s
        self.time_s = time_s

    def drive(self, left, right):
        self.drives.append((self.time_s, (left, right)))

    def view(self):
        self._views += 1
        picture = self._pictures[self._views % len(self._pictures)]
        return picture.copy() if self.colour is None else picture // 64 + np.uint8(self.colour)

    def switches(self):
        return {switch: switch in self.active for switch in SWITCHES}

    @property
    def states(self):
        return [motors for _, motors in self.drives]


def make_robot(board="arduino", camera="webcam", **sections):
    board = {"driver": board} if isinstance(board, str) else board
    return Robot.model_validate(
        {"board": {"accept_no_watchdog": True, **board}, "camera": {"driver": camera}, **sections}
    )


@contextmanager
def on_bench(robot=None, plant=None):
    bench = Bench(robot or make_robot(), SimulatedClock(), plant or Stand())
    with simulated_rig(bench) as rig:
        yield bench, rig


def open_benches_instead(monkeypatch):
    """Of real devices. The list gains each that a command opens."""
    opened = []

    def open_rig(robot):
        opened.append(Bench(robot, SimulatedClock(), Stand()))
        return simulated_rig(opened[-1])

    monkeypatch.setattr("deploy.rig.open_rig", open_rig)
    return opened


def embodied(robot, neurons, connections, switches=SWITCHES, camera_settings=None):
    retina = Retina(levels=(Level.unscaled(4, 4).replace(gains=(8,) * 48),))
    embodiment = Embodiment(description=robot, retina=retina, camera_settings=camera_settings or {})
    return with_trace(
        Netlist(
            inputs=(*switches, *retina.input_names),
            outputs=("drive", "turn"),
            newest=Module(name="only", neurons=neurons, connections=connections),
            robot=embodiment.model_dump(mode="json"),
        )
    )


def forward_netlist(robot, **options):
    """Drives for as long as there is any light."""
    link = Connection(source="4x4.r0c0.brightness", target="drive", weight=100)
    return embodied(robot, (), (link,), **options)


def random_netlist(robot, neuron_count=12, links_each=8, seed=0):
    random = np.random.default_rng(seed)
    ids = [f"n{number}" for number in range(neuron_count)]
    sources = [*SWITCHES, *Level.unscaled(4, 4).input_names, *ids]
    connections = [
        Connection(source=str(source), target=target, weight=round(random.normal(), 3))
        for target in [*ids, "drive", "turn"]
        for source in random.choice(sources if target in ids else ids, links_each, replace=False)
    ]
    connections += [Connection(source="bump_left", target="drive", weight=-9)]
    connections += [Connection(source="dark", target="drive", weight=9)]
    return embodied(robot, tuple(Neuron(id=name) for name in ids), tuple(connections))
