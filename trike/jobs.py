"""From what the user names on the command line to a self-contained job."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from controller.documents import BadInputError
from evolve.continuing import require_fit, start_from
from evolve.job import Job, origin_of
from evolve.lessons import read_lessons
from evolve.run import stages_until
from evolve.schedule import (
    Imitate,
    Schedule,
    Step,
    opposed_surfaces,
    read_schedule,
    surfaces_of,
    with_drills,
)
from robot.description import Robot
from robot.embodiment import read_netlist
from robot.recordings import Recording, Skipped
from robot.recordings.labels import FLOOR
from sim.looks.builtin import unrecorded
from sim.looks.extraction import Survey, survey_recordings
from sim.looks.looks import Looks
from sim.looks.telling_apart import require_distinguishable
from sim.stage import WALL
from trike.robot_file import find_robot_file, read_robot_file
from trike.terminal import progress

MOST_SKIPS_NAMED = 20


def choose_schedule(name_or_file: str, retina: str | None) -> Schedule:
    schedule = read_schedule(name_or_file)
    if retina is None:
        return schedule
    if schedule.imitate is None:
        raise BadInputError("--retina: is for imitation; a stage names its retina in its schedule")
    settings = schedule.imitate.model_dump() | {"retina": retina}
    return schedule.replace(imitate=Imitate.parse(settings, "--retina"))


def choose_robot(named: Path | None, recordings: Sequence[Recording]) -> Robot:
    stored = next((recording for recording in recordings if recording.robot), None)
    if not named and stored and stored.robot:
        progress.print(f"Robot: the one in {stored.path}")
        return stored.robot
    if find_robot_file(named):
        return read_robot_file(named)[0]
    progress.print("Robot: the default body")
    return Robot()


def make_job(
    schedule: Schedule,
    robot: Robot,
    recordings: Sequence[Recording],
    seed: int,
    until: str | None = None,
) -> Job:
    """The job holds the whole schedule, but no stage after `until` can refuse it."""
    settings = [r.camera_settings for r in recordings if r.camera_settings]
    job = {
        "schedule": schedule,
        "robot": robot,
        "seed": seed,
        "recordings": tuple(recording.content_hash for recording in recordings),
        "camera_settings": settings[0] if settings else {},
    }
    if schedule.imitate:
        lessons, skipped = read_lessons(recordings, schedule.imitate)
        _name_skipped(skipped)
        return Job.model_validate(job | {"lessons": lessons})
    _say_what_it_cannot_do(schedule, robot, until)
    return Job.model_validate(job | {"looks": _looks(schedule, robot, recordings, Looks(), until)})


def continuing_job(
    netlist_file: Path,
    after: str | None,
    schedule: Schedule | None,
    recordings: Sequence[Recording],
    seed: int,
    until: str | None = None,
) -> Job:
    """The body and camera settings are the Netlist's, and so is whatever else is not named."""
    netlist, body = read_netlist(netlist_file)
    origin = origin_of(netlist, netlist_file)
    schedule = schedule or (origin.schedule if origin else read_schedule("default"))
    start = start_from(netlist, netlist_file, after, schedule)
    recorded = [recording for recording in recordings if recording.camera_settings]
    settings = body.camera_settings or (recorded[0].camera_settings if recorded else {})
    for recording in recorded:
        if body.camera_settings not in ({}, recording.camera_settings):
            raise BadInputError(
                f"{recording.path}: camera_settings: are not those of {netlist_file}, whose "
                "modules would see other pictures; record with --like its first recording"
            )
    progress.print(f"Robot: the one in {netlist_file}")
    _say_what_it_cannot_do(schedule, body.description, until)
    known = origin.looks if origin else Looks()
    hashes = [*(origin.recordings if origin else ()), *(one.content_hash for one in recordings)]
    job = Job(
        schedule=schedule,
        robot=body.description,
        seed=seed,
        recordings=tuple(dict.fromkeys(hashes)),
        camera_settings=settings,
        looks=_looks(schedule, body.description, recordings, known, until),
        start=start,
    )
    require_fit(job, netlist_file)
    return job


def _say_what_it_cannot_do(schedule: Schedule, robot: Robot, until: str | None) -> None:
    for step in steps_until(schedule.stages, until):
        if lacking := step.lacking(robot):
            progress.print(f"This robot cannot do {step.name}: it needs {' and '.join(lacking)}.")
    if not schedule.within_reach(robot):
        raise BadInputError("schedule: stages: this robot can do none of them")


def steps_until(steps: Sequence[Step], until: str | None) -> Sequence[Step]:
    return steps[: len(stages_until([step.name for step in steps], until))]


def _looks(
    schedule: Schedule,
    robot: Robot,
    recordings: Sequence[Recording],
    looks: Looks,
    until: str | None,
) -> Looks:
    """What the recordings show, and `looks` for the rest."""
    possible, survey = schedule.within_reach(robot), None
    steps = steps_until(possible, until)
    if recordings:
        survey = survey_recordings(recordings, robot)
        _name_skipped(survey.skipped)
        new = survey.looks
        backgrounds = looks.backgrounds if new.backgrounds is None else new.backgrounds
        looks = new.replace(backgrounds=backgrounds, surfaces=looks.surfaces | new.surfaces)
    _require_sound(looks, survey, steps)
    _name_built_in(looks, steps)
    if len(steps) < len(possible):
        try:
            _require_sound(looks, survey, possible)
        except BadInputError as error:
            progress.print(f"warning: before you go on past {until}: {error}")
    return looks


def _require_sound(looks: Looks, survey: Survey | None, steps: Sequence[Step]) -> None:
    if survey and (faults := survey.faults_among(surfaces_of(steps))):
        raise BadInputError(faults[0])
    cards = [thing for step in steps for thing in step.things if thing.shape == "card"]
    outlined = dict.fromkeys(card.surface or WALL for card in cards)
    pairs = [(WALL, surface) for surface in outlined if surface != WALL]
    require_distinguishable(looks, [*opposed_surfaces(steps), *pairs])


def _name_built_in(looks: Looks, steps: Sequence[Step]) -> None:
    if not (missing := unrecorded(looks, surfaces_of(with_drills(steps)))):
        return
    progress.print(f"Not recorded, so given a built-in look: {', '.join(missing)}")
    guessed = [step.name for step in steps if set(step.surfaces) & set(missing)]
    if guessed and FLOOR not in missing:
        progress.print(
            f"So in {', '.join(guessed)} the robot will know them only in the colours that `trike "
            "arena` prints. To use your own, add a recording made with: trike record DIR --like "
            f"FIRST --surfaces {','.join(missing)}"
        )


def _name_skipped(skipped: Iterable[Skipped]) -> None:
    frames = list(skipped)
    for frame in frames[:MOST_SKIPS_NAMED]:
        progress.print(f"skipped {frame.name}: {frame.cause}")
    if len(frames) > MOST_SKIPS_NAMED:
        progress.print(f"and {len(frames) - MOST_SKIPS_NAMED} more; `trike recordings` lists them")
