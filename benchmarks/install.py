"""Install trike into clean environments outside the checkout, and run the demo from each.

python -m benchmarks.install [--full] PYTHON...

It installs the last commit, as a wheel and from a git URL. The last wheel is also run from a
read-only folder, with and without a writable home, and has its missing extra added by the command
that it names. Root ignores file modes, so as root the read-only runs are made as `nobody`.
"""

import argparse
import json
import os
import pwd
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
GIT_URL = f"git+{CHECKOUT.as_uri()}"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)


def install(python: str, source: str | Path, environment: Path) -> Path:
    run(python, "-m", "venv", environment)
    run(environment / "bin/pip", "install", "-q", "--disable-pip-version-check", source)
    return environment


def new_folder(scratch: Path, mode: int) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    folder.chmod(mode)
    return folder


def demo(
    title: str, environment: Path, home: Path, options: list[str], user: int | None = None
) -> None:
    """With nothing compiled yet."""
    folder, began_s = new_folder(environment.parent, 0o777), time.perf_counter()
    output = subprocess.run(
        [environment / "bin/trike", "demo", "--json", *options],
        cwd=folder,
        env={"HOME": str(home), "PATH": os.defpath},
        user=user,
        capture_output=True,
        text=True,
    )
    if output.returncode or "Traceback" in output.stderr:
        raise SystemExit(f"{title}: exit status {output.returncode}\n{output.stderr}")
    summary = json.loads(output.stdout)
    if not (folder / summary["picture"]).is_file():
        raise SystemExit(f"{title}: no picture")
    print(f"{title}: {time.perf_counter() - began_s:.0f} s, {summary['stages']}", flush=True)


def add_missing_extra(environment: Path) -> None:
    command = [environment / "bin/trike", "demo", "--on", "twin"]
    refusal = subprocess.run(command, cwd=environment.parent, capture_output=True, text=True)
    cure = refusal.stderr.partition("add it with: ")[2].strip()
    if refusal.returncode != 2 or not cure:
        raise SystemExit(f"missing extra: no command is named in: {refusal.stderr}")
    run(*shlex.split(cure), "-q", "--disable-pip-version-check")
    run(environment / "bin/python", "-P", "-c", "import sim.twin.twin")
    print(f"missing extra: added by {cure}", flush=True)


def read_only_demos(environment: Path, options: list[str]) -> None:
    user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
    run("chmod", "-R", "a+rX,a-w", environment)
    try:
        for title, mode in (("read-only", 0o777), ("read-only, no writable home", 0o555)):
            demo(title, environment, new_folder(environment.parent, mode), options, user)
    finally:
        run("chmod", "-R", "u+w", environment)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="+", help="Every user must be able to run the last.")
    parser.add_argument("--full", action="store_true", help="All stages, not only the first.")
    arguments = parser.parse_args()
    options = [] if arguments.full else ["--until", "shadow"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        run(arguments.pythons[0], "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, GIT_URL)
        (wheel,) = scratch.glob("*.whl")
        environment = scratch / "environment"
        for python in arguments.pythons:
            for kind, source in (("git", GIT_URL), ("wheel", wheel)):
                shutil.rmtree(environment, ignore_errors=True)
                install(python, source, environment)
                demo(f"{python}, {kind}", environment, new_folder(scratch, 0o777), options)
        add_missing_extra(environment)
        read_only_demos(environment, options)


if __name__ == "__main__":
    main()
