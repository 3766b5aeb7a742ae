"""The steps of the check, in the order that is safe."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field

from deploy.checkup.mapping import explain_motors
from deploy.checkup.measuring import measure_delay_s
from deploy.pilots import Script, Still
from deploy.preflight import measure_frame_rate_hz
from deploy.rig import Rig
from deploy.runtime import Outcome, Runtime
from robot.description import Inputs, Robot
from robot.wiring import STOPPED, MotorStates

PULSE_S, SILENCE_S = 1.0, 2.0
_ROUNDS = 5
_ONE_WHEEL_MOVES: tuple[MotorStates, ...] = ((1, 0), (-1, 0), (0, 1), (0, -1))
_INPUT_ACTIONS = {
    "bump_left": "Hold the left bumper in",
    "bump_right": "Hold the right bumper in",
    "dark": "Shade the light sensor",
    "bright": "Shine the lamp on the light sensor",
    "stop": "Hold the stop button down",
}


class CheckFailedError(Exception):
    """The message gives the likely cause and the cure."""


def require_no_fault(outcome: Outcome) -> None:
    if outcome.fault:
        raise CheckFailedError(f"{outcome.fault.name}: {outcome.fault.detail}")


@dataclass
class Checkup:
    robot: Robot
    open_rig: Callable[[Robot], AbstractContextManager[Rig]]
    ask: Callable[[str], str]  # Gives the answer in lower case.
    save: Callable[[Robot], None]
    on_ending: Callable[[Rig, Outcome], None] = lambda rig, outcome: None
    findings: dict[str, object] = field(default_factory=dict)
    _rig: Rig | None = None
    _devices: ExitStack = field(default_factory=ExitStack)

    def run(self, *, with_motors: bool = True) -> None:
        """Each correction is saved as soon as it is known. Raises CheckFailedError."""
        with self._devices:
            if not with_motors:
                self._measure_frame_rate()
                return
            self.ask("Raise the wheels off the floor and switch motor power OFF. Press Enter.")
            self._find_polarity()
            self._map_inputs()
            self.ask("Keep a hand near the cut-off and switch motor power ON. Press Enter.")
            self._map_motors()
            self._prove_board_cut_off()
            self._prove_hand_cut_off()
            self._measure_frame_rate()
            self._measure_delay()

    @property
    def rig(self) -> Rig:
        if self._rig is None or self._rig.robot != self.robot:
            self._devices.close()
            self._rig = self._devices.enter_context(self.open_rig(self.robot))
        return self._rig

    def _find_polarity(self) -> None:
        board = self.robot.board
        others = [not board.active_low] if board.may_be_active_low else []
        for active_low in (board.active_low, *others):
            self.robot = self.robot.replace(board=board.replace(active_low=active_low))
            self._read_inputs()
            if self._confirms("All-off is written. Is every relay off, with its lamp dark?"):
                self._correct(board=self.robot.board)
                self.findings["active_low"] = active_low
                return
        raise CheckFailedError("A relay stays on. Check its signal wire and the module's ground.")

    def _map_inputs(self) -> None:
        if not self.robot.board.facts.inputs:
            return
        self.ask("Release every switch, and leave the light sensor in ordinary light. Press Enter.")
        at_rest, channels, inverted = self._read_inputs(), dict[str, int](), []
        for name, action in _INPUT_ACTIONS.items():
            if channel := self._find_input(action, at_rest, taken=list(channels.values())):
                channels[name] = channel
                opens = at_rest >> channel - 1 & 1
                if name == "stop" and not opens:
                    raise CheckFailedError(
                        "The stop button closes when pressed. Use its normally closed contact, "
                        "so that a broken wire stops the robot too."
                    )
                inverted += [name] if opens and name != "stop" else []
        self.ask("Release every switch. Press Enter.")
        self._correct(inputs=Inputs.model_validate({**channels, "inverted": inverted}))
        self.findings["inputs"] = channels

    def _find_input(self, action: str, at_rest: int, taken: list[int]) -> int | None:
        problem = ""
        while not self.ask(f"{problem}{action} and press Enter, or S if none.").startswith("s"):
            changed = self._read_inputs() ^ at_rest
            if changed.bit_count() == 1 and changed.bit_length() not in taken:
                return changed.bit_length()
            problem = (
                "Another input changed: release the other switches. "
                if changed
                else "No input changed: check the wire and its ground. "
            )
        return None

    def _map_motors(self) -> None:
        """Ends only with a round in which every wheel did as it was told."""
        seen: dict[int, MotorStates] = {}
        for _ in range(_ROUNDS):
            moves = {move: self._watch_wheels(move) for move in _ONE_WHEEL_MOVES}
            if all(told == done for told, done in moves.items()):
                self._correct(motors=self.robot.motors)
                self.findings["motors"] = self.robot.motors.model_dump(mode="json")
                return
            seen |= {self.rig.wiring.closed(told): done for told, done in moves.items()}
            if not (motors := explain_motors(self.robot, seen)):
                break
            self.robot = self.robot.replace(motors=motors)
            self.ask("The wheels are not wired as described. Press Enter to try a corrected map.")
        raise CheckFailedError(
            "No arrangement of the four relays under [motors] explains that. Check motor power, "
            "the relay coils' supply, the relay numbers and `wiring`. If no relay clicked, this "
            "may not be the board that `driver` names."
        )

    def _watch_wheels(self, move: MotorStates) -> MotorStates:
        self._drive(move, PULSE_S)
        while True:
            answer = self.ask(
                "What turned? LF or LB (left wheel, forward or back), RF, RB, N (nothing), or "
                "A to see it again:"
            )
            if answer == "a":
                self._drive(move, PULSE_S)
            elif answer == "n":
                return STOPPED
            elif re.fullmatch(r"([lr][fb][ ,]*)+", answer):
                left, right = ((f"{side}f" in answer) - (f"{side}b" in answer) for side in "lr")
                return left, right

    def _prove_board_cut_off(self) -> None:
        board = self.robot.board
        self.findings["board_cut_off"] = "none"
        if board.facts.expires_s is None:
            return
        self.ask(
            f"Next the left wheel starts, and nothing is written for {SILENCE_S:g} s. The board "
            "should stop it almost at once. Press Enter."
        )
        one_relay = (self.rig.wiring.sides[0].sign, 0)
        runtime = self._drive(one_relay, SILENCE_S, renew=False)
        # A timed relay cuts the supply, and leaves the motor's own relay closed.
        held = runtime.snapshot and runtime.snapshot.report.read_back and not board.timed_relay
        if held or not self._confirms("Did the wheel only twitch?"):
            self.findings["board_cut_off"] = "failed"
            raise CheckFailedError(
                "The board did not stop the motor by itself. Flash the sketch again, or wire the "
                "timed relay in series with the motors' supply."
            )
        self.findings["board_cut_off"] = "proved"

    def _prove_hand_cut_off(self) -> None:
        self.ask("Open the hand cut-off. Both wheels will be told to turn. Press Enter.")
        self._drive((1, 1), PULSE_S)
        if not self._confirms("Did both wheels stay still?"):
            self.findings["hand_cut_off"] = "failed"
            raise CheckFailedError("Wire the hand cut-off between the battery and every relay.")
        self.findings["hand_cut_off"] = "proved"

    def _measure_frame_rate(self) -> None:
        self.rig.lock_camera()
        rate_hz = round(measure_frame_rate_hz(self.rig, seconds=3), 1)
        self.findings["frame_rate_hz"] = rate_hz
        self.findings["exposure_locked"] = bool(self.rig.camera_settings.get("exposure_locked"))
        if rate_hz < 1:
            raise CheckFailedError("The camera gives under 1 frame/s. Check its cable and `baud`.")
        self._correct(camera=self.robot.camera.replace(frame_rate_hz=rate_hz))

    def _measure_delay(self) -> None:
        question = (
            "To measure the delay, put the robot on the floor, facing a patterned scene, and close "
            "the cut-off. It will spin for a moment. Press Enter, or S to skip."
        )
        if not self.ask(question).startswith("s"):
            outcome, delay_s = measure_delay_s(self.rig)
            self._require_no_fault(outcome)
            if delay_s is None:
                raise CheckFailedError("The picture did not change. Did the robot spin?")
            self.findings["delay_s"] = round(delay_s, 2)

    def _correct(self, **sections: object) -> None:
        self.robot = self.robot.replace(**sections)
        self.save(self.robot)

    def _confirms(self, question: str) -> bool:
        while (answer := self.ask(f"{question} [y/n]")) not in ("y", "yes", "n", "no"):
            pass
        return answer.startswith("y")

    def _read_inputs(self) -> int:
        self._require_no_fault(Runtime(self.rig, Still()).run(0.2))
        return self.rig.guard.report.inputs

    def _drive(self, move: MotorStates, seconds: float, *, renew: bool = True) -> Runtime:
        runtime = Runtime(self.rig, Script(lambda _: move), renew=renew)
        self._require_no_fault(runtime.run(seconds))
        return runtime

    def _require_no_fault(self, outcome: Outcome) -> None:
        self.on_ending(self.rig, outcome)
        require_no_fault(outcome)
