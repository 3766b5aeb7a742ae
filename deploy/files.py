"""The sketch and the system's files, for an installed copy to write out."""

import getpass
import sys
from importlib.resources import files
from pathlib import Path
from string import Template

from controller.documents import blaming, claim_folder

_UNIT = "trike.service"
_SOURCES = {
    "trike_board/trike_board.ino": "firmware",
    "99-trike.rules": "system",
    _UNIT: "system",
}


def write_files(folder: Path) -> list[Path]:
    """The unit runs this Python, as this user, in the present folder."""
    claim_folder(folder)
    for name, source in _SOURCES.items():
        text = files("deploy").joinpath(f"{source}/{name}").read_text(encoding="utf-8")
        with blaming(folder / name):
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(_fill_in(text) if name == _UNIT else text, encoding="utf-8")
    return [folder / name for name in _SOURCES]


def _fill_in(unit: str) -> str:
    values = {"user": getpass.getuser(), "folder": str(Path.cwd()), "python": sys.executable}
    # To systemd a lone % begins a specifier.
    return Template(unit).substitute({key: text.replace("%", "%%") for key, text in values.items()})
