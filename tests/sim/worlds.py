"""Trials laid out by hand, with nothing left to chance."""

import dataclasses
import math

from controller.kernel import LANES
from evolve.schedule import read_schedule
from robot.description import Robot
from sim.block import Block, Course
from sim.layout import Placed, Pose
from sim.looks.looks import Looks
from sim.stage import Stage
from sim.trial import TrialKey, aim_lens, draw_trial

ROBOT = Robot()
STAGES = {stage.name: stage for stage in read_schedule("default").stages}
STAGES = dict(sorted(STAGES.items()))
FOR_EVER = {"rule": "avoid", "thing": "wall", "for_s": 3600}


def make_stage(things=(), goals=(FOR_EVER,), seconds=90, without=(), until_met=False, **fields):
    run = {"seconds": seconds, "goals": goals, "without": without, "until_met": until_met}
    return Stage.parse({"name": "test", "things": things, "runs": [run], **fields}, "stage")


def make_course(stage, robot=ROBOT):
    return Course(stage, stage.runs[0], robot)


def exact_trial(stage, start=None, places=None, robot=ROBOT, number=0, lateness=0, **chassis):
    """`places` has (x, y, radius) for each of the stage's things; bands face along x."""
    trial = draw_trial(stage, robot, Looks(), TrialKey(0, "test", number))
    layout, body = trial.layout, robot.body
    if start is not None:
        layout = layout._replace(start=Pose(*start))
    if places is not None:
        pairs = zip(stage.things, places, strict=True)
        layout = layout._replace(things=tuple(Placed(t, *place, 0.2, 0) for t, place in pairs))
    nominal = {
        "left_top_speed": body.speed_m_s,
        "right_top_speed": body.speed_m_s,
        "lag_s": body.motor_lag_s,
        "wheel_base": body.wheel_base_m,
        "dark_inset": 0,
        "bright_inset": 0,
        "switch_end_cos": math.cos(math.radians(85)),
        "switch_lateness": 0,
    }
    return dataclasses.replace(
        trial,
        layout=layout,
        chassis=trial.chassis | nominal | chassis,
        lens=aim_lens(robot.camera, 0, 0),
        lighting={"red": 1, "green": 1, "blue": 1},
        lateness=lateness,
    )


def make_block(stage, *trial_arguments, robot=ROBOT, **options):
    trial = exact_trial(stage, *trial_arguments, robot=robot, **options)
    return Block(make_course(stage, robot), [trial] * LANES)
