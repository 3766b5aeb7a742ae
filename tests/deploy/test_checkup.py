import itertools

import pytest

from deploy.checkup.checkup import CheckFailedError, Checkup
from deploy.rig import simulated_rig
from drivers.clock import SimulatedClock
from robot.bench import Bench
from robot.wiring import Wiring
from tests.deploy.robots import Stand, make_robot

ACTIONS = {
    "left bumper": "bump_left",
    "right bumper": "bump_right",
    "Shade": "dark",
    "Shine": "bright",
    "Hold the stop": "stop",
}


class Turntable(Stand):
    """Its view changes 0.2 s after it starts to spin."""

    def view(self):
        spins = self.drives and self.states[-1] == (1, -1)
        self.colour = 200 if spins and self.time_s > self.drives[-1][0] + 0.2 else 80
        return super().view()


class Operator:
    """Does what is asked on a bench, and answers from what its relays really did."""

    def __init__(self, bench):
        self.bench = bench
        self.has_power = True

    def __call__(self, question):
        bench = self.bench
        drives, bench.plant.drives = bench.plant.drives, []
        held = next((name for words, name in ACTIONS.items() if words in question), None)
        bench.plant.active, bench.stop_pressed = {held}, held == "stop"
        if held:
            return "" if held in bench.robot.wired_inputs.channels else "s"
        if "lamp dark" in question:
            return "y" if bench.board.outputs == bench.wiring.off_levels else "n"
        moves = [(end[0] - start[0], start[1]) for start, end in itertools.pairwise(drives)]
        lasted_s, move = max(moves, default=(0, (0, 0))) if self.has_power else (0, (0, 0))
        if "What turned" in question:
            words = [side + "_fb"[state] for side, state in zip("lr", move, strict=True) if state]
            return " ".join(words) or "n"
        return "n" if "twitch" in question and lasted_s > 0.5 else "y"


def check(real, described, operator=Operator):
    bench = Bench(real, SimulatedClock(), Turntable())
    saved = []
    checkup = Checkup(
        described, lambda robot: simulated_rig(bench, robot), operator(bench), saved.append
    )
    checkup.run()
    assert bench.motors == (0, 0)
    return saved[-1], checkup.findings


@pytest.mark.parametrize("wiring", ["two-spdt", "enable-direction"])
@pytest.mark.parametrize("number", range(0, 24))
def test_it_finds_any_arrangement_of_the_relays(wiring, number):
    order = list(itertools.permutations((1, 2, 3, 4)))[number]
    inverted = [[], ["left"], ["right"], ["left", "right"]][number % 4]
    motors = {"wiring": wiring, "left": order[:2], "right": order[2:], "inverted": inverted}
    real = make_robot("hidrelay", "cmucam1", motors=motors)
    saved, _ = check(real, make_robot("hidrelay", "cmucam1", motors={"wiring": wiring}))
    for move in itertools.product((-1, 0, 1), repeat=2):
        assert Wiring(real).motors(Wiring(saved).closed(move)) == move


def test_it_finds_polarity_and_inputs_proves_the_cut_off_and_measures():
    inputs = {"bump_left": 3, "bump_right": 6, "stop": 1, "inverted": ["bump_right"]}
    real = make_robot({"driver": "arduino", "active_low": True}, inputs=inputs)
    saved, findings = check(real, make_robot())
    assert (saved.board, saved.inputs) == (real.board, real.inputs)
    assert findings["board_cut_off"] == "proved"
    assert saved.frame_rate_hz == findings["frame_rate_hz"] == 15
    assert 0.2 <= findings["delay_s"] <= 0.4


def test_it_proves_a_timed_relay():
    robot = make_robot({"driver": "modbus", "timed_relay": True})
    assert check(robot, robot)[1]["board_cut_off"] == "proved"


def test_it_fails_a_board_whose_outputs_do_not_expire(monkeypatch):
    monkeypatch.setattr("drivers.emulators.arduino._EXPIRY_S", 99)
    with pytest.raises(CheckFailedError, match="did not stop the motor"):
        check(make_robot(), make_robot())


def test_it_fails_when_no_wheel_turns():
    def unpowered(bench):
        operator = Operator(bench)
        operator.has_power = False
        return operator

    with pytest.raises(CheckFailedError, match="Check motor power"):
        check(make_robot(), make_robot(), unpowered)


def test_it_refuses_a_stop_button_that_is_normally_open():
    def miswired(bench):
        operator = Operator(bench)

        def answer(question):
            said = operator(question)
            bench.stop_pressed = not bench.stop_pressed
            return said

        return answer

    with pytest.raises(CheckFailedError, match="normally closed"):
        check(make_robot(inputs={"stop": 5}), make_robot(), miswired)
