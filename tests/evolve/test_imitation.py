import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from controller.documents import BadInputError
from evolve.lessons import ACTIONS, read_lessons
from evolve.run import run_job
from evolve.schedule import Imitate, read_schedule
from robot.description import Robot
from robot.embodiment import Brain
from robot.recordings import open_recording
from trike.jobs import make_job

SHARED = Path(__file__).parents[3] / "shared" / "recordings"
IMITATE = read_schedule("imitate")
QUICK = IMITATE.replace(search=IMITATE.search.replace(max_generations=80, patience_generations=12))


def road(angle, rng):
    """A pale stripe that lies to the side to steer to."""
    picture = rng.integers(40, 90, (24, 32, 3), np.uint8)
    middle = 16 + round(11 * angle)
    picture[:18, middle - 3 : middle + 3] += 140
    return picture


def write_tub(folder, angles, shown=None):
    folder.mkdir()
    meta = {"inputs": ["cam/image_array", "user/angle"], "types": ["image_array", "float"]}
    (folder / "meta.json").write_text(json.dumps(meta))
    rng = np.random.default_rng(0)
    for n, (angle, seen) in enumerate(zip(angles, shown or angles, strict=True)):
        cv2.imwrite(str(folder / f"{n}.jpg"), road(seen, rng))
        record = {"cam/image_array": f"{n}.jpg", "user/angle": angle, "user/throttle": 0.5}
        (folder / f"record_{n}.json").write_text(json.dumps(record))
    return open_recording(folder)


def imitate(recording, folder, schedule=QUICK):
    folder.mkdir()
    return run_job(make_job(schedule, Robot(), [recording], 0), folder)


ANGLES = [float(a) for a in np.random.default_rng(1).integers(-1, 2, 40).repeat(5)]


def test_it_learns_to_steer_as_the_driver_did_and_the_robot_does_so(tmp_path):
    finished = imitate(write_tub(tmp_path / "tub", ANGLES), tmp_path / "run")
    assert finished.results["imitate"].trials == 60
    assert finished.results["imitate"].success > 0.9
    brain, rng = Brain(finished.netlist), np.random.default_rng(5)
    for angle in (-1, 0, 1):
        left, right = [brain.step(brain.retina.shrink(road(angle, rng)), {}) for _ in range(5)][-1]
        assert np.sign(left - right) == angle
        assert max(left, right) == 1


def test_the_last_part_is_scored_and_has_no_say_in_evolution(tmp_path):
    flipped = ANGLES[:140] + [-angle for angle in ANGLES[140:]]
    true = imitate(write_tub(tmp_path / "true", ANGLES), tmp_path / "one")
    false = imitate(write_tub(tmp_path / "false", flipped, ANGLES), tmp_path / "other")
    assert false.netlist.modules == true.netlist.modules
    assert false.results["imitate"].success < 0.4


def test_steering_within_fifteen_hundredths_is_straight(tmp_path):
    tub = write_tub(tmp_path / "tub", [-0.16, -0.15, 0.15, 0.16, 0, 0, 0, 1, 1, 1])
    lessons, _ = read_lessons([tub], Imitate())
    actions = [ACTIONS[target] for target in lessons.learned[0].targets[:4]]
    assert actions == ["left", "forward", "forward", "right"]


def test_folders_are_split_within_each_class_and_their_order_gives_nothing_away(tmp_path):
    rng = np.random.default_rng(0)
    for label, count in (("free", 200), ("blocked", 100)):
        (tmp_path / "stills" / label).mkdir(parents=True)
        for n in range(count):
            noise = rng.integers(0, 256, (8, 8, 3), np.uint8)
            cv2.imwrite(str(tmp_path / "stills" / label / f"{n}.png"), noise)
    small = QUICK.replace(search=QUICK.search.replace(population=8, max_generations=20))
    result = imitate(open_recording(tmp_path / "stills"), tmp_path / "run", small).results[
        "imitate"
    ]
    assert result.trials == 60 + 30
    assert 0.3 < result.success < 0.7


def test_a_drive_with_one_action_is_refused(tmp_path):
    with pytest.raises(BadInputError, match="two different actions"):
        read_lessons([write_tub(tmp_path / "tub", [0.0] * 10)], Imitate())


@pytest.mark.skipif(not SHARED.exists(), reason="the public recordings are not beside the project")
def test_it_tells_a_real_blocked_lane_from_a_free_one(tmp_path):
    finished = imitate(open_recording(SHARED / "jetbot-free-blocked"), tmp_path / "run")
    assert finished.results["imitate"].trials == 70
    assert finished.results["imitate"].success > 0.65
