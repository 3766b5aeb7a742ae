"""Which robot.toml a command means."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomlkit

from controller.documents import BadInputError, blaming, write_atomically
from robot.description import Inputs, Robot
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


def update_robot_file(path: Path, robot: Robot) -> None:
    """Change only the values that differ, and keep the user's comments and layout."""
    before, after = (
        each.replace(inputs=each.wired_inputs).model_dump(mode="json", exclude={"version"})
        for each in (Robot.read_toml(path), robot)
    )
    if before == after:
        return
    with blaming(path):
        document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    if "inputs" not in document and before["inputs"] != after["inputs"]:
        # A table of inputs replaces their defaults, so it must be whole.
        before["inputs"] = Inputs().model_dump(mode="json")
        document["inputs"] = {}
    changes = [
        (section, name, value)
        for section, values in after.items()
        for name, value in values.items()
        if value != before[section][name]
    ]
    for section, name, value in changes:
        table = document.setdefault(section, {})
        if value is None:
            del table[name]
        else:
            table[name] = value
        progress.print(f"{path}: {section}.{name} is now {'unset' if value is None else value}")
    write_atomically(path.resolve(), tomlkit.dumps(document))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the robot's file before a complaint about one of its fields."""
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from None
