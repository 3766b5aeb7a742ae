"""How often the looks of each of the twin's rooms raise a warning in each room.

python -m benchmarks.unfamiliar_rooms [SEED] [CAMERA]
"""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from deploy.pilots import Script, Senses
from deploy.rig import simulated_rig
from deploy.runtime import Runtime
from drivers.clock import SimulatedClock
from evolve.schedule import read_schedule
from robot.bench import Bench
from robot.description import Camera, Robot
from robot.recordings import open_recording
from robot.wiring import MotorStates
from sim.block import Course
from sim.looks.extraction import survey_recordings
from sim.looks.looks import Looks
from sim.stage import Stage
from sim.trial import TrialKey, draw_trial
from sim.twin.rooms import ROOMS
from trike import stand_in
from trike.familiarity import Recogniser, by_colours
from trike.lookout import Lookout
from trike.terminal import progress

STAGES = read_schedule("default").stages[:4]
TRIALS_A_STAGE, SECONDS = 3, 30


def learn_room(room: str, robot: Robot, seed: int, stages: Sequence[Stage] = STAGES) -> Recogniser:
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder, "recording")
        stand_in.record_tour(stand_in.builder("twin", room), robot, stages, recording, seed)
        return by_colours(survey_recordings([open_recording(recording)], robot).looks, robot.camera)


def wanderer() -> Script:
    """Turns from what it bumps, and stays in the dark or the light: the hardest views to know."""
    bumped_s = -9.0

    def wish(senses: Senses) -> MotorStates:
        nonlocal bumped_s
        if senses.is_bumped:
            bumped_s = senses.time_s
        if (since_s := senses.time_s - bumped_s) < 1.5:
            return (-1, -1) if since_s < 0.5 else (1, -1)
        return (0, 0) if senses.switches["dark"] or senses.switches["bright"] else (1, 1)

    return Script(wish)


def warnings(
    known: Recogniser, room: str, robot: Robot, stage: Stage, key: TrialKey
) -> tuple[bool, bool]:
    """Before arming, and during the run."""
    trial, course = draw_trial(stage, robot, Looks(), key), Course(stage, stage.runs[0], robot)
    bench = Bench(robot, SimulatedClock(), stand_in.builder("twin", room)(course, trial))
    before, during = Lookout(known), Lookout(known)
    with simulated_rig(bench) as rig:
        before.look_before_arming(rig)
        with during.watching(runtime := Runtime(rig, wanderer()), rig):
            runtime.run(SECONDS)
    return before.has_warned, during.has_warned


def main(seed: str = "0", camera: str = "cmucam2") -> None:
    robot, progress.quiet = Robot(camera=Camera(driver=camera)), True
    keys = [TrialKey(int(seed), "unfamiliar", number) for number in range(TRIALS_A_STAGE)]
    for recorded in ROOMS:
        known = learn_room(recorded, robot, int(seed))
        for room in ROOMS:
            warned = [warnings(known, room, robot, stage, key) for stage in STAGES for key in keys]
            before, during = np.sum(warned, axis=0)
            print(
                f"{recorded} in {room}: {before} before arming, {during} during, of {len(warned)}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
