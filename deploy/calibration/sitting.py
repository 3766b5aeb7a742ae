"""What the steps of a calibration share: the open robot, its user, and what is known so far."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import ValidationError

from controller.documents import describe_faults
from deploy.calibration.user import User
from deploy.checkup.checkup import require_no_fault
from deploy.pilots import Pilot, Script, Senses, Still
from deploy.rig import Rig
from deploy.runtime import Outcome, Runtime, Snapshot
from robot.calibration import PoorFitError
from robot.description import Robot
from robot.wiring import STOPPED, MotorStates


class Moment(NamedTuple):
    clock_s: float
    senses: Senses
    motors: MotorStates


@dataclass
class Sitting:
    rig: Rig
    user: User
    save: Callable[[Robot], None]
    on_ending: Callable[[Rig, Outcome], None] = lambda rig, outcome: None
    findings: dict[str, object] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # Steps, and why.

    def __post_init__(self) -> None:
        self.robot = self.rig.robot

    @property
    def has_pictures(self) -> bool:
        return self.robot.finest_retina != (1, 1)

    def correct(self, section: str, **values: object) -> None:
        """Saves at once, so that nothing measured is lost if the sitting ends early."""
        values = {k: round(v, 3) if isinstance(v, float) else v for k, v in values.items()}
        before = getattr(self.robot, section)
        try:
            after = before.model_validate(before.model_dump() | values)
        except ValidationError as error:
            raise PoorFitError(f"That gives {section}.{describe_faults(error)}.") from None
        self.robot = self.robot.replace(**{section: after})
        self.save(self.robot)
        self.findings |= values

    def watch(self, seconds: float) -> list[Senses]:
        """With the robot disarmed."""
        return [moment.senses for moment in self._run(Still(), seconds)]

    def drive(self, moves: Sequence[tuple[MotorStates, float]]) -> list[Moment]:
        """Each move for its seconds, and then a stop. A bump ends it."""

        def wish(senses: Senses) -> MotorStates:
            left_s = senses.time_s
            for move, seconds in moves:
                if (left_s := left_s - seconds) < 0:
                    return move
            return STOPPED

        ticks_to_stop_s = 3 / self.robot.switching.tick_hz
        moments = self._run(Script(wish), math.fsum(s for _, s in moves) + ticks_to_stop_s)
        if moments[-1].senses.is_bumped:
            raise PoorFitError("A bumper was pressed. Give the robot more room.")
        return moments

    def _run(self, pilot: Pilot, seconds: float) -> list[Moment]:
        moments: list[Moment] = []

        def note(snapshot: Snapshot) -> bool:
            moments.append(Moment(self.rig.clock.now(), snapshot.senses, snapshot.motors))
            return pilot.driver != "paused" and snapshot.senses.is_bumped

        outcome = Runtime(self.rig, pilot).run(seconds, note)
        self.on_ending(self.rig, outcome)
        require_no_fault(outcome)
        return moments


def bursts_s(moments: Sequence[Moment]) -> list[tuple[float, float]]:
    """When the motors were ordered on, and off again."""
    before = [STOPPED, *(moment.motors for moment in moments)]
    changes_s = [
        now.clock_s for now, was in zip(moments, before, strict=False) if now.motors != was
    ]
    return list(zip(changes_s[::2], changes_s[1::2], strict=True))
