"""What `trike evolve` was asked for, as new work or as the work already in its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from controller.documents import BadInputError, claim_folder
from evolve.continuing import start_from
from evolve.job import Job
from evolve.run import JOB_FILE
from evolve.seeds import BATCH_FILE, MAX_SEEDS, Batch
from robot.embodiment import read_netlist
from robot.recordings import Recording
from trike import jobs
from trike.robot_file import read_robot_file


@dataclass(frozen=True)
class Order:
    """None stands for an option that was not given."""

    recordings: Sequence[Recording]
    schedule: str | None
    retina: str | None
    netlist_file: Path | None
    after: str | None
    robot_file: Path | None
    seed: int | None
    seeds: int | None
    until: str | None = None

    def work_in(self, folder: Path) -> Job | Batch:
        if (self.seeds or 0) > MAX_SEEDS:
            raise BadInputError(f"--seeds: {self.seeds} is past the limit of {MAX_SEEDS}")
        if (path := folder / BATCH_FILE).exists():
            batch = Batch.read_json(path)
            self._require_same(batch.job, path)
            if (count := self.seeds or batch.count) < batch.count:
                raise BadInputError(f"{path}: count: is {batch.count}; --seeds can only raise it")
            return batch.replace(count=count)
        if (path := folder / JOB_FILE).exists():
            if self.seeds:
                raise BadInputError(f"{path}: this run was started without --seeds")
            job = Job.read_json(path)
            self._require_same(job, path)
            return job
        claim_folder(folder, f"it has no {JOB_FILE}, so there is no run to resume")
        job = self._continuing_job(self.netlist_file) if self.netlist_file else self._new_job()
        return Batch(count=self.seeds, job=job) if self.seeds else job

    def _new_job(self) -> Job:
        schedule = jobs.choose_schedule(self.schedule or "default", self.retina)
        robot = jobs.choose_robot(self.robot_file, self.recordings)
        return jobs.make_job(schedule, robot, self.recordings, self.seed or 0, self.until)

    def _continuing_job(self, source: Path) -> Job:
        if self.retina:
            raise BadInputError("--retina: is for imitation; --from keeps the Netlist's retina")
        schedule = jobs.choose_schedule(self.schedule, None) if self.schedule else None
        job = jobs.continuing_job(
            source, self.after, schedule, self.recordings, self.seed or 0, self.until
        )
        if self.robot_file and read_robot_file(self.robot_file)[0] != job.robot:
            raise BadInputError(
                f"{self.robot_file}: is not the robot in {source}, which --from keeps; "
                "leave out --robot"
            )
        return job

    def _require_same(self, job: Job, path: Path) -> None:
        hashes = tuple(recording.content_hash for recording in self.recordings)
        if job.start and set(hashes) <= set(job.recordings):  # the rest came with the Netlist
            hashes = ()
        source = self.netlist_file
        asked = {
            "seed": self.seed,
            "recordings": hashes or None,
            "schedule": jobs.choose_schedule(self.schedule, self.retina) if self.schedule else None,
            "robot": self.robot_file and jobs.choose_robot(self.robot_file, ()),
            "start": source
            and start_from(read_netlist(source)[0], source, self.after, job.schedule),
        }
        for name, value in asked.items():
            if value is not None and value != getattr(job, name):
                raise BadInputError(f"{path}: {name}: is not the same as you gave now")
