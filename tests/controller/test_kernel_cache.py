import os
import re
from pathlib import Path

from controller import kernel_cache
from controller.kernel_cache import PACKAGES, PREFIX, cache_folder, sources_of


def test_a_kernel_depends_on_its_callees_and_constants_and_not_on_its_callers():
    sources = {
        p.relative_to(PACKAGES).as_posix() for p in sources_of(PACKAGES / "sim/kernels/loop.py")
    }
    assert {"controller/neurons/abn.py", "sim/kernels/cards.py", "sim/goals.py"} <= sources
    assert not {"sim/simulator.py", "sim/looks/looks.py"} & sources


def test_no_package_imports_in_a_way_that_the_key_would_miss():
    missed = re.compile(rf"^(import ({'|'.join(kernel_cache.OURS)})\b|from \.)", re.MULTILINE)
    files = [file for name in kernel_cache.OURS for file in (PACKAGES / name).rglob("*.py")]
    assert [file for file in files if missed.search(file.read_text(encoding="utf-8"))] == []


def test_an_edit_to_an_import_changes_the_folder(tmp_path, monkeypatch):
    folders = []
    for number, step in enumerate("112"):
        monkeypatch.setattr(kernel_cache, "PACKAGES", tmp_path / str(number))
        (package := tmp_path / str(number) / "sim").mkdir(parents=True)
        (package / "loop.py").write_text("from sim import (\n    other,\n    motion,\n)\n")
        (package / "motion.py").write_text("from sim.sizes import STEP\n")
        (package / "sizes.py").write_text(f"STEP = {step}\n")
        folders.append(cache_folder(package / "loop.py", str(tmp_path / "cache")))
    assert folders[0] == folders[1] != folders[2]


def test_only_our_own_unused_folders_are_removed(tmp_path):
    for name in (f"{PREFIX}old", f"{PREFIX}recent", "users"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "kernel").touch()
        if "recent" not in name:
            os.utime(tmp_path / name, (0, 0))
    new = Path(cache_folder(Path(__file__), str(tmp_path)))
    assert {path.name for path in tmp_path.iterdir()} == {new.name, f"{PREFIX}recent", "users"}


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert cache_folder(Path(__file__), str(tmp_path / "file")) == ""
