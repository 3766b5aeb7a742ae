"""Which robot.toml a command means."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from controller.documents import BadInputError
from robot.description import Robot
from trike.terminal import progress

DEFAULT_FILE = Path("robot.toml")


def find_robot_file(named: Path | None) -> Path | None:
    return named or (DEFAULT_FILE if DEFAULT_FILE.exists() else None)


def read_robot_file(named: Path | None) -> tuple[Robot, Path]:
    """The robot of --robot, else of ./robot.toml."""
    path = find_robot_file(named)
    if path is None:
        raise BadInputError(f"{DEFAULT_FILE}: is not here; run `trike init`, or give --robot FILE")
    robot = Robot.read_toml(path)
    progress.print(f"Robot: {path}")
    return robot, path


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the robot's file before a complaint about one of its fields."""
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from None
