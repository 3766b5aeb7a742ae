"""A stage as a Gymnasium environment. Only this file imports the `gym` extra."""

from collections.abc import Callable
from itertools import product
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from controller.documents import BadInputError
from controller.kernel import Floats, f32
from evolve.driving import Driving, fitness_of
from evolve.job import Job
from evolve.problem import FINAL, TRAINING
from evolve.run import FINAL_TRIALS, Result
from robot.embodiment import Embodiment
from robot.eye import INPUT_LIMIT
from robot.retina import Retina
from robot.steering import OUTPUTS
from sim.block import Course
from sim.scoring import Outcome
from sim.stepping import SteppedRun
from sim.trial import TrialKey
from trike.api.arguments import require_count
from trike.limits import MAX_TRIALS

Info = dict[str, Any]
Policy = Callable[[Floats], int]
MOTOR_STATES = (-1, 0, 1)


class StageEnv(gymnasium.Env[Floats, Any]):
    """An episode is one run of a trial, and each `reset` goes on to the next run.

    An observation holds the inputs in `input_names`, and an action is an index into `wishes`.
    An episode's rewards add up to the fitness that evolution would give its run.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, job: Job, stage: str, render_mode: str | None = None) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise BadInputError(f"render_mode: is {render_mode!r}, but can only be 'rgb_array'")
        self._stage, self.render_mode = stage, render_mode
        self.metadata = self.metadata | {"render_fps": job.robot.switching.tick_hz}

        body = Embodiment(description=job.robot, retina=Retina())
        driving = Driving(job.schedule, body, job.looks, job.seed, threads=1)
        self._simulator, bare = driving.simulator, driving.bare_netlist(stage)
        self._retina, steers = Embodiment.of(bare).retina, bare.outputs == OUTPUTS
        switches = [name for name in job.robot.switches if name in bare.inputs]
        self.input_names = (*switches, *self._retina.input_names)
        if not self.input_names:
            raise BadInputError(f"stage: {stage!r} unlocks no sensor, so has nothing to observe")
        self._eye_tables = self._retina.tables(self.input_names)
        lows = np.array([0 if name in switches else -INPUT_LIMIT for name in self.input_names], f32)
        self.observation_space = gymnasium.spaces.Box(lows, np.maximum(-lows, f32(1)))

        pairs = product(MOTOR_STATES, MOTOR_STATES)
        self.wishes = tuple((left, right) for left, right in pairs if steers or left == right)
        self.action_space = gymnasium.spaces.Discrete(len(self.wishes))
        self._run: SteppedRun | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """With a seed, begin at its first trial. The option `trial` names another to begin at."""
        super().reset(seed=seed)
        options = options or {}
        if unknown := set(options) - {"trial"}:
            raise BadInputError(f"options: {unknown.pop()!r} is unknown; there is only 'trial'")
        require_count("options: trial", number := options.get("trial", 0), least=0)
        if seed is not None or self._run is None:
            seed = int(self.np_random.integers(2**32)) if seed is None else seed
            self._begin_trial(TrialKey(seed, TRAINING, number))
        elif options:
            self._begin_trial(self._key._replace(number=number))
        elif not self._run.is_over or len(self._outcomes) == len(self._courses):
            self._begin_trial(self._key._replace(number=self._key.number + 1))
        run = self._run = self._new_run(self._key, len(self._outcomes))
        self._fitness = 0.0
        self._info = {
            "trial": self._key.number,
            "case": self._simulator.trial(self._stage, self._key).case or "",
            "run": len(self._outcomes),
            "runs": len(self._courses),
        }
        return run.inputs(), dict(self._info)

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        if (run := self._run) is None or run.is_over:
            raise gymnasium.error.ResetNeeded("no run is under way: call reset()")
        run.step(self._wish(action))
        outcome, info = run.outcome(), dict(self._info)
        before, self._fitness = self._fitness, fitness_of(outcome).item()
        if run.is_over:
            self._outcomes.append(outcome)
            info["run_success"] = outcome.success.item()
            info["cycles_per_minute"] = outcome.cycles_per_minute.item()
            if len(self._outcomes) == len(self._courses):
                info["trial_success"] = min(done.success.item() for done in self._outcomes)
        timed_out = run.is_over and not run.is_decided
        return run.inputs(), self._fitness - before, run.is_decided, timed_out, info

    def render(self) -> NDArray[np.uint8] | None:
        """The camera's picture, at the retina's finest level."""
        if self.render_mode is None or self._run is None:
            return None
        columns, rows = self._retina.grid_size
        return self._run.cells().reshape(rows, columns, 3)

    def score(
        self, new_policy: Callable[[], Policy], trials: int = FINAL_TRIALS, seed: int = 0
    ) -> Result:
        """Success as `trike evaluate` counts it, on its trials, which `reset` never draws.
        `new_policy` is called before each run, so that no memory outlasts one."""
        require_count("trials", trials, most=MAX_TRIALS)
        require_count("seed", seed, least=0)
        keys = [TrialKey(seed, FINAL, number) for number in range(trials)]
        passed = [
            min(self._play(key, run, new_policy()) for run in range(len(self._courses_of(key))))
            for key in keys
        ]
        outcome = Outcome(np.array([passed], f32), *np.zeros((3, 1, trials), f32))
        success = self._simulator.success(outcome, self._stage, keys).item()
        return Result(success, int(self._simulator.counted(self._stage, keys).sum()))

    def _play(self, key: TrialKey, number: int, policy: Policy) -> float:
        run = self._new_run(key, number)
        while not run.is_over:
            run.step(self._wish(policy(run.inputs())))
        return run.outcome().success.item()

    def _begin_trial(self, key: TrialKey) -> None:
        self._key, self._courses = key, self._courses_of(key)
        self._outcomes: list[Outcome] = []

    def _courses_of(self, key: TrialKey) -> list[Course]:
        (case,) = self._simulator.cases(self._stage, [key])
        return [c for c in self._simulator.courses[self._stage] if c.run.case in (None, case)]

    def _new_run(self, key: TrialKey, number: int) -> SteppedRun:
        course, trial = self._courses_of(key)[number], self._simulator.trial(self._stage, key)
        palette = self._simulator.palette(self._stage, self._retina.grid_size)
        eye = self._retina.open_eye(self._eye_tables)
        return SteppedRun(course, trial, palette, eye, self.input_names)

    def _wish(self, action: Any) -> tuple[int, int]:
        if not self.action_space.contains(action):
            raise BadInputError(
                f"action: is {action!r}, but must be a whole number below {len(self.wishes)}"
            )
        return self.wishes[int(action)]
