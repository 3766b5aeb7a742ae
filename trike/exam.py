"""A Netlist, and the stages and looks on which it is to be scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from controller.documents import BadInputError
from controller.netlist import Netlist
from deploy.preflight import fit_robot, require_safe_to_arm
from evolve.job import Job, origin_of
from evolve.run import Result, final_results
from evolve.schedule import Step, read_schedule
from robot.description import Robot
from robot.embodiment import read_netlist
from robot.recordings import open_recording
from trike import jobs, stand_in
from trike.robot_file import naming, read_robot_file
from trike.terminal import progress


@dataclass(frozen=True)
class Exam:
    netlist: Netlist
    job: Job
    stages: Sequence[str]
    netlist_file: Path
    robot_file: Path  # The Netlist's own file, where no other was named.

    @classmethod
    def prepare(
        cls,
        netlist_file: Path,
        schedule_name: str | None,
        stages: Sequence[str],
        recording_paths: Sequence[Path],
        robot_file: Path | None,
        seed: int,
    ) -> Self:
        """Whatever is not named comes from the Netlist."""
        netlist, embodiment = read_netlist(netlist_file)
        origin = origin_of(netlist, netlist_file)
        own = None if schedule_name else origin
        schedule = own.schedule if own else read_schedule(schedule_name or "default")
        if schedule.imitate:
            size = "{}x{}".format(*embodiment.retina.grid_size)
            schedule = schedule.replace(imitate=schedule.imitate.replace(retina=size))
        robot = read_robot_file(robot_file)[0] if robot_file else embodiment.description
        if origin and not recording_paths and not schedule.imitate:
            job = Job(schedule=schedule, robot=robot, seed=seed, looks=origin.looks)
        else:
            wanted = stages or (own.stages if own else ())
            asked = [step.name for step in schedule.within_reach(robot) if step.name in wanted]
            recordings = [open_recording(path) for path in recording_paths]
            job = jobs.make_job(schedule, robot, recordings, seed, asked[-1] if asked else None)
        possible = job.problem().stages
        if unknown := [stage for stage in stages if stage not in possible]:
            raise BadInputError(f"--stage: {unknown[0]!r} is not among {', '.join(possible)}")
        usual = [stage for stage in possible if not own or stage in own.stages]
        if not (stages or usual):
            raise BadInputError(f"{robot_file}: this robot can do none of the Netlist's stages")
        return cls(netlist, job, stages or usual, netlist_file, robot_file or netlist_file)

    @property
    def steps(self) -> list[Step]:
        if self.job.schedule.imitate:
            raise BadInputError("--on: imitation is scored on recordings only; name a --schedule")
        return [step for step in self.job.schedule.stages if step.name in self.stages]

    def fitted_robot(self) -> Robot:
        """Refuses what `trike deploy` would refuse to arm."""
        with naming(self.robot_file):
            robot = fit_robot(self.job.robot, self.netlist, self.netlist_file)
            require_safe_to_arm(robot)
        return robot

    def in_simulator(self, count: int) -> dict[str, Result]:
        return final_results(self.job.problem(), self.netlist, self.stages, count)

    def on_stand_in(self, venue: str, room: str | None, count: int) -> dict[str, Result]:
        """The robot is the stand-in's true body, whatever the Netlist evolved with."""
        build, true, results = stand_in.builder(venue, room), self.fitted_robot(), {}
        for step in self.steps:
            progress.print(f"{step.name}: {count} trials through the drivers")
            journeys = stand_in.drive_trials(build, true, self.netlist, step, self.job.seed, count)
            results[step.name] = stand_in.result_of(journeys)
        return results
