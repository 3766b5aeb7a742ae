"""Stages for other learners."""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING

from controller.documents import BadInputError
from robot.recordings import open_recording
from trike import jobs
from trike.api.arguments import PathLike

if TYPE_CHECKING:
    from trike.api.stage_env import StageEnv


def environment(
    stage: str,
    *recordings: PathLike,
    schedule: PathLike = "default",
    robot: PathLike | None = None,
    render_mode: str | None = None,
) -> "StageEnv":
    """A Gymnasium environment for one stage, with the robot and looks that `evolve` would take."""
    if not importlib.util.find_spec("gymnasium"):
        raise BadInputError("environment: needs the `gym` extra: pip install -e '.[gym]'")
    from gymnasium.envs.registration import EnvSpec

    from trike.api.stage_env import StageEnv

    chosen = jobs.choose_schedule(str(Path(schedule)), None)
    if chosen.imitate:
        raise BadInputError(f"{schedule}: imitate: replays recordings, so has no world to act in")
    opened = [open_recording(Path(path)) for path in recordings]
    body = jobs.choose_robot(None if robot is None else Path(robot), opened)
    possible = [step.name for step in chosen.within_reach(body)]
    if stage not in possible:
        raise BadInputError(f"stage: {stage!r} is not among this robot's: {', '.join(possible)}")
    job = jobs.make_job(chosen, body, opened, seed=0, until=stage)
    env = StageEnv(job, stage, render_mode)
    # With a spec, Gymnasium can make copies: for its vector environments, and for its checker.
    arguments = {"job": job, "stage": stage, "render_mode": render_mode}
    env.spec = EnvSpec("trike/Stage-v0", "trike.api.stage_env:StageEnv", kwargs=arguments)
    return env
