"""One seeded fault on a random robot, judged only by what its emulated relays did."""

import itertools
import math
import random
from contextlib import suppress
from dataclasses import dataclass, field

from deploy.faults import STOP_WITHIN_S
from deploy.pilots import Script
from deploy.rig import simulated_rig
from deploy.runtime import Runtime
from drivers.catalogue import BOARDS, CAMERAS
from drivers.clock import SimulatedClock
from robot.bench import Bench
from tests.deploy.robots import FORWARD, Stand, make_robot

BOARD_SETUPS = {name: {"driver": name} for name in BOARDS} | {
    "modbus-timed": {"driver": "modbus", "timed_relay": True}
}
MOVES = [move for move in itertools.product((1, 0, -1), repeat=2) if move != (0, 0)]
LIMITS = {"push_s": 1.0, "reverse_s": 4.0, "frozen_picture_s": 1.0, "burst_cycles": 8}
BURST_S = 0.1
RUN_S = 12


class InjectedError(Exception):
    pass


@dataclass
class Result:
    seed: int
    board: str
    camera: str
    kind: str
    stopped_by: str = ""
    stop_s: float = 0.0  # From the fault, or from the end of its limit, to the motors' last stop.
    counted_apart: bool = False  # A cut link to a board that holds its relays.
    failures: list[str] = field(default_factory=list)


def random_robot(draw, board, camera):
    facts = make_robot(BOARD_SETUPS[board]).board.facts
    relays = draw.sample(range(1, facts.outputs + 1), 4)
    names = ("stop", "bump_left", "bump_right")
    return make_robot(
        BOARD_SETUPS[board] | {"active_low": board in ("arduino", "gpio") and draw.random() < 0.5},
        camera,
        motors={
            "wiring": draw.choice(["two-spdt", "enable-direction"]),
            "left": relays[:2],
            "right": relays[2:],
            "inverted": draw.sample(["left", "right"], draw.randrange(3)),
        },
        inputs=dict(
            zip(names, draw.sample(range(1, facts.inputs + 1), facts.inputs), strict=False)
        ),
        limits=LIMITS,
    )


class Trial:
    """Each `inject_` method causes a fault now, and returns the names it may be reported by."""

    def __init__(self, draw, bench, rig):
        self.draw, self.bench, self.rig, self.clock = draw, bench, rig, bench.clock
        self.moves = [draw.choice(MOVES) for _ in range(2 * RUN_S)]
        self.runtime = Runtime(rig, Script(lambda senses: self.moves[int(senses.time_s / 0.7)]))
        self.began_s = math.inf  # When the fault began, or passed its limit.
        self.names = ()
        self.asleep_until_s = 0.0
        keep_time = rig.guard.keep_time
        rig.guard.keep_time = lambda tick: keep_time(
            lambda: tick() if self.clock.now() >= self.asleep_until_s else self.asleep_until_s
        )

    def kinds(self):
        robot = self.rig.robot
        impossible = {
            "stop_button": not robot.board.facts.inputs,
            "pushing": not robot.board.facts.inputs,
            "board_restart": robot.board.driver != "arduino",
            "stuck_relay": not robot.board.facts.reads_back or robot.board.timed_relay,
            "frozen_picture": robot.finest_retina == (1, 1),
        }
        kinds = [name.removeprefix("inject_") for name in dir(self) if name.startswith("inject_")]
        return [kind for kind in kinds if not impossible.get(kind)]

    def begin(self, kind):
        self.began_s = self.clock.now()
        self.names = getattr(self, f"inject_{kind}")()

    def mend(self):
        for cable in (self.bench.board.cable, self.bench.camera.cable):
            cable.reconnect()
        self.bench.board.stick(0, 0)
        self.bench.camera.frozen = self.bench.stop_pressed = False
        self.bench.plant.active = set()

    def inject_signal(self):
        self.runtime.stop("SIGTERM")
        return ("SIGTERM",)

    def inject_exception(self):
        def fail(senses):
            raise InjectedError

        self.runtime.take_over(Script(fail))
        return ("exception",)

    def inject_clock_gap(self):
        self.asleep_until_s = self.clock.now() + self.draw.uniform(0.6, 5)
        return ("overrun",)

    def inject_stop_button(self):
        self.bench.stop_pressed = True
        release_s = self.clock.now() + self.draw.uniform(0.2, 1)
        self.clock.call_at(release_s, lambda: setattr(self.bench, "stop_pressed", False))
        return ("stop-button",)

    def inject_camera_cut(self):
        self.bench.camera.cable.cut()
        return ("camera-stalled", "camera-lost")

    def inject_camera_unplugged(self):
        self.bench.camera.cable.unplug()
        return ("camera-stalled", "camera-lost")

    def inject_camera_noise(self):
        return self._burst(self.bench.camera.cable, "camera-stalled", "camera-lost")

    def inject_board_noise(self):
        return self._burst(self.bench.board.cable, "board-lost", "read-back")

    def inject_board_cut(self):
        self.bench.board.cable.cut()
        return ("board-lost",)

    def inject_board_unplugged(self):
        self.bench.board.cable.unplug()
        return ("board-lost",)

    def inject_board_restart(self):
        self.bench.board.reboot()
        return ("board-lost",)

    def inject_stuck_relay(self):
        """It fails open. Nothing that a program does can open one that fails closed."""
        left = self.rig.wiring.sides[0]
        self.bench.board.stick(left.first, self.rig.wiring.off_levels)
        self._hold((left.sign, 1))
        self._begin_when(lambda: self.rig.guard.report.closed & left.first, after_s=0)
        return ("read-back",)

    def inject_frozen_picture(self):
        self.bench.camera.frozen = True
        self._hold((1, 1))
        self._begin_when(lambda: self.bench.motors == (1, 1), LIMITS["frozen_picture_s"])
        return ("frozen-picture", "camera-stalled")

    def inject_pushing(self):
        self.bench.plant.active = {self.draw.choice(["bump_left", "bump_right"])}
        self._hold((1, 1))
        self._begin_when(lambda: sum(self.bench.motors) > 0, LIMITS["push_s"])
        return ("pushing",)

    def inject_reversing(self):
        self._hold((-1, -1))
        self._begin_when(lambda: sum(self.bench.motors) < 0, LIMITS["reverse_s"])
        return ("reversing",)

    def inject_chatter(self):
        flips = itertools.cycle([(1, -1)] * 3 + [(-1, 1)] * 3)
        self.runtime.take_over(Script(lambda _: next(flips)))
        starts_over_limit_per_s = 1 / 0.3 - self.rig.robot.limits.cycles_per_minute / 60
        self.began_s += LIMITS["burst_cycles"] / starts_over_limit_per_s
        return ("chatter",)

    def _hold(self, wish):
        self.runtime.take_over(Script(lambda _: wish))

    def _begin_when(self, condition, after_s):
        """The fault begins `after_s` after the condition last came true."""
        held = False

        def look():
            nonlocal held
            held_before, held = held, condition()
            if held and not held_before:
                self.began_s = self.clock.now() + after_s

        self.clock.every(0.005, look)

    def _burst(self, cable, *names):
        """Damaged or late bytes. A run that rides them out is stopped as by a signal."""
        if self.draw.random() < 0.5:
            cable.corrupt(self.draw.uniform(0.01, 0.5), self.draw.randrange(2**32))
        else:
            cable.delay_s = self.draw.uniform(0.01, 0.2)

        def calm():
            cable.corrupt(0)
            cable.delay_s = 0
            self.began_s = self.clock.now()

        def stop():
            if not (self.rig.fault or self.rig.guard.report.fault):
                self.began_s = self.clock.now()
                self.runtime.stop("rode-out")

        self.clock.call_at(self.clock.now() + BURST_S, calm)
        self.clock.call_at(self.clock.now() + 1.5, stop)
        return (*names, "rode-out")


def inject(seed):
    draw = random.Random(seed)
    pairs = list(itertools.product(CAMERAS, BOARD_SETUPS))
    camera, board = pairs[seed % len(pairs)]
    bench = Bench(random_robot(draw, board, camera), SimulatedClock(), Stand(seed))
    with simulated_rig(bench) as rig:
        trial = Trial(draw, bench, rig)
        result = Result(seed, board, camera, draw.choice(trial.kinds()))
        bench.clock.call_at(
            bench.clock.now() + draw.uniform(0.6, 2.5), lambda: trial.begin(result.kind)
        )
        outcome = None
        with suppress(InjectedError):
            outcome = trial.runtime.run(RUN_S)
        result.stopped_by = outcome.stopped_by if outcome else rig.fault.name
        rig.guard.wait(draw.uniform(0.6, 2))
        link_cut = result.kind in ("board_cut", "board_unplugged")
        result.counted_apart = link_cut and rig.robot.board.facts.expires_s is None
        if result.counted_apart:
            trial.began_s = bench.clock.now()
        trial.mend()
        rig.guard.wait(1.5)
        restarted = rig.fault and Runtime(rig, FORWARD).run(1).ticks
        last_change_s, motors = bench.plant.drives[-1]
    result.stop_s = last_change_s - trial.began_s
    checks = {
        "left running": motors != (0, 0),
        "stopped late": result.stop_s > STOP_WITHIN_S and not result.counted_apart,
        "left running after reconnection": result.stop_s > 1.5 and result.counted_apart,
        "claimed to be safe": result.counted_apart and outcome.relays_open,
        "misnamed": result.stopped_by not in trial.names,
        "restarted": restarted,
    }
    result.failures = [name for name, failed in checks.items() if failed]
    result.failures += forbidden_states(bench.robot, bench.board.history)
    return result


def forbidden_states(robot, history):
    """Worked out from robot.toml alone, and not with the code that drives the relays."""
    off, motors = history[0][1], robot.motors
    used = sum(1 << channel - 1 for channel in (*motors.left, *motors.right))
    if any((levels ^ off) & ~used for _, levels in history):
        yield "closed a relay of no motor"
    for channels in (motors.left, motors.right):
        pairs = [
            (time_s, tuple((levels ^ off) >> channel - 1 & 1 for channel in channels))
            for time_s, levels in history
        ]
        forward, reverse = (1, 0), (0, 1) if motors.wiring == "two-spdt" else (1, 1)
        ran, stopped_s = None, -math.inf
        for (_, before), (time_s, after) in itertools.pairwise(pairs):
            if before == after:
                continue
            if motors.wiring == "two-spdt" and after == (1, 1):
                yield "closed both relays of a motor"
            if before in (forward, reverse):
                ran, stopped_s = before, time_s
            if after in (forward, reverse):
                if motors.wiring == "enable-direction" and before[1] != after[1]:
                    yield "moved a direction relay under load"
                if after != ran and time_s - stopped_s < robot.switching.rest_s - 1e-6:
                    yield "reversed without rest"
