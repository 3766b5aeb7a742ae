"""How purely surfaces are picked in drawn rooms: python -m benchmarks.looks [SEED...]"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from robot.description import Robot
from sim.looks.extraction import survey_recordings
from tests.sim.looks.scenes import ROOMS, SURFACES, Room


def score(settings, seed):
    """For each surface, the share of frames with a find and the purity of the finds."""
    room = Room(**settings, rng=np.random.default_rng(seed))
    with tempfile.TemporaryDirectory() as scratch:
        recording, truths = room.record(Path(scratch))
        picks = survey_recordings([recording], Robot()).picks
    return [
        (np.mean([pick.mask.any() for pick in picks[name]]), room.purity(picks[name], truths))
        for name in SURFACES
    ]


if __name__ == "__main__":
    seeds = [int(seed) for seed in sys.argv[1:]] or [100, 101, 102]
    scores = np.array([[score(settings, seed) for seed in seeds] for settings in ROOMS.values()])
    for at, surface in enumerate(SURFACES):
        found, purity = scores[:, :, at].mean(axis=1).T
        print(
            f"{surface}: found {found.mean():.2f} (worst room {found.min():.2f}), "
            f"pure {purity.mean():.2f} (worst room {purity.min():.2f})"
        )
