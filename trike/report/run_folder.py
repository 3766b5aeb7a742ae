"""A run of evolution as its folder holds it, finished or not."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from controller.documents import BadInputError
from controller.netlist import Netlist
from evolve.checkpoint import Growth
from evolve.job import Job
from evolve.problem import Problem
from evolve.run import JOB_FILE, read_state


@dataclass(frozen=True)
class RunFolder:
    path: Path
    job: Job
    problem: Problem
    growth: Growth

    @classmethod
    def read(cls, path: Path) -> Self:
        if not (path / JOB_FILE).is_file():
            raise BadInputError(
                f"{path}: has no {JOB_FILE}; name the folder of `trike evolve` or `trike demo`"
            )
        job = Job.read_json(path / JOB_FILE)
        problem = job.problem()
        return cls(path, job, problem, read_state(job, path, problem))

    @property
    def netlist(self) -> Netlist:
        """The frozen modules. A module that is still evolving is no part of it."""
        return self.growth.netlist

    @property
    def stages(self) -> Sequence[str]:
        """Those that growth has finished or begun."""
        return self.problem.stages[: self.growth.stages_begun]

    @property
    def is_finished(self) -> bool:
        return self.growth.stages_done == len(self.problem.stages)

    def describe(self) -> list[str]:
        job, growth, netlist = self.job, self.growth, self.netlist
        left = ", ".join(self.problem.stages[growth.stages_done :])
        if self.is_finished:
            state = "The run is finished."
        elif growth.out_of_neurons:
            state = f"The run stopped at search.max_neurons. Not finished: {left}."
        else:
            state = f"The run is unfinished; `trike evolve --resume` carries it on with: {left}."
        return [
            state,
            f"Modules: {len(netlist.modules)}. Neurons: {len(netlist.neurons)}. "
            f"Connections: {len(netlist.connections)}. Robot steps: {growth.steps:,}. "
            f"Seed: {job.seed}. Recordings: {len(job.recordings)}.",
            *(
                f"This robot cannot do {step.name}: it needs {' and '.join(lacking)}."
                for step in job.schedule.stages
                if (lacking := step.lacking(job.robot))
            ),
        ]
