"""From real looks to real frames: python -m benchmarks.white_line RECORDING SEED...

The first 70% of `donkey-whiteline` gives the looks, and its steering angles are not read. A Netlist
evolves for `trail` in the simulator, and is then shown the other frames in order.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import tomlkit

import trike
from controller.kernel import LANES
from evolve.lessons import LEARNED_SHARE, action_of
from evolve.schedule import BUILT_IN, Imitate
from robot.description import SWITCHES
from robot.recordings import load_frames, open_recording
from robot.steering import steer_through

NOTES = [{"last": "70%", "label": "trail"}, {"first": "70%", "exclude": True}]


def evolve_for_trail(recording, folder, seed):
    schedule = tomlkit.parse((BUILT_IN / "default.toml").read_text()).unwrap()
    (trail,) = [stage for stage in schedule["stages"] if stage["name"] == "trail"]
    schedule["stages"] = [trail | {"unlocks": ["steering"]}]
    (folder / "trail.toml").write_text(tomlkit.dumps(schedule))
    notes = {"recording": str(recording.resolve()), "frames": NOTES}
    (folder / "notes.toml").write_text(tomlkit.dumps(notes))
    return trike.evolve(
        folder / "notes.toml", schedule=folder / "trail.toml", seed=seed, out=folder / "run"
    )


def actions(netlist, pictures):
    """What it asks of the motors at each picture, with one tick for each."""
    controller, open_switches = trike.Controller(netlist), dict.fromkeys(SWITCHES, 0)
    outputs = [controller.step(open_switches | controller.see(picture)) for picture in pictures]
    levels = np.array([list(one.values()) for one in outputs], np.float32)
    wishes = steer_through(levels[..., None].repeat(LANES, axis=-1))[..., 0]
    return np.array([action_of(int(left), int(right)) for left, right in wishes])


def recalls(netlist, frames, pictures):
    """The shares of the left and of the right frames at which it turns that way."""
    angles, made = np.array([frame.steering for frame in frames]), actions(netlist, pictures)
    straight = Imitate().straight_within
    return (made[angles < -straight] == "left").mean(), (made[angles > straight] == "right").mean()


if __name__ == "__main__":
    path = Path(sys.argv[1])
    loaded = load_frames(open_recording(path), (160, 120))
    first = round(LEARNED_SHARE * len(loaded.frames))
    for seed in map(int, sys.argv[2:]):
        with tempfile.TemporaryDirectory() as scratch:
            run = evolve_for_trail(path, Path(scratch), seed)
        left, right = recalls(run.netlist, loaded.frames[first:], loaded.pixels[first:])
        print(
            f"seed {seed} | simulator {run.results['trail'].success:.2f} | left {left:.2f} | "
            f"right {right:.2f} | balanced {(left + right) / 2:.2f}",
            flush=True,
        )
