"""Where compiled kernels are kept.

numba notices an edit only to a kernel's own file, so each file's kernels get a folder that is named
after it and all that it imports of ours.
"""

import contextlib
import functools
import hashlib
import re
import shutil
import tempfile
import time
from pathlib import Path

import platformdirs

PACKAGES = Path(__file__).parents[1]
OURS = ("controller", "drivers", "evolve", "robot", "sim")
PREFIX = "trike-kernels-"
KEPT_UNUSED_S = 30 * 24 * 3600

_IMPORT = re.compile(
    rf"^from ((?:{'|'.join(OURS)})\b\S*) import (\([^)]*|.*)".encode(), re.MULTILINE
)


@functools.cache
def cache_folder(source: Path, root: str) -> str:
    """Under `root`, or else in the user's cache. Empty if it cannot be written: kernels are then
    compiled afresh by each process."""
    try:
        digest = hashlib.sha256(b"".join(_read(path) for path in sorted(sources_of(source))))
        folder = Path(
            root or platformdirs.user_cache_dir("trike"), PREFIX + digest.hexdigest()[:16]
        )
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        folder.touch()
    except OSError:
        return ""
    if is_new:
        _remove_unused(folder.parent)
    return str(folder)


def sources_of(source: Path) -> set[Path]:
    found, waiting = {source}, [source]
    while waiting:
        new = _imported_by(waiting.pop()) - found
        found |= new
        waiting += new
    return found


@functools.cache
def _read(source: Path) -> bytes:
    return source.read_bytes()


@functools.cache
def _imported_by(source: Path) -> frozenset[Path]:
    files = []
    for module, names in _IMPORT.findall(_read(source)):
        path = PACKAGES.joinpath(*module.decode().split("."))
        if path.is_dir():
            files += [
                path / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names.decode())]
            ]
        else:
            files.append(path.with_suffix(".py"))
    return frozenset(file for file in files if file.exists())


def _remove_unused(root: Path) -> None:
    for folder in root.glob(f"{PREFIX}*"):
        with contextlib.suppress(OSError):  # Another process may be at it too.
            if time.time() - folder.stat().st_mtime > KEPT_UNUSED_S:
                shutil.rmtree(folder)
