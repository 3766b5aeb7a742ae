from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from controller.documents import BadInputError
from robot.description import Camera, Robot
from robot.recordings import Header, RecordingWriter, Tick, open_recording
from sim.looks.extraction import survey_recordings
from sim.looks.telling_apart import require_distinguishable
from tests.sim.looks.scenes import ROOMS, SURFACES, Room

PUBLIC = Path(__file__).parents[4] / "shared" / "recordings"
needs_public = pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public recordings are absent")


def build_looks(recordings, robot):
    survey = survey_recordings(recordings, robot)
    assert not survey.faults
    return survey.looks


def central_colour(looks, surface):
    return np.median(looks.surfaces[surface][:, 6:10], axis=(0, 1))


def relabelled(recording, **changes):
    return replace(recording, frames=tuple(replace(f, **changes) for f in recording.frames))


def drive(folder, images, label=None):
    writer = RecordingWriter(folder, Header(robot=Robot(), purpose="deploy"))
    for number, image in enumerate(images):
        writer.write(Tick(time_s=0, frame_number=number, driver="netlist", label=label), image)
    writer.close("time")
    return open_recording(folder)


@pytest.mark.parametrize("name", ROOMS)
def test_each_surface_is_found_and_walls_leave_the_background(tmp_path, name):
    room = Room(**ROOMS[name])
    recording, truths = room.record(tmp_path, count=10)
    survey = survey_recordings([recording], Robot())
    for surface in SURFACES:
        assert room.purity(survey.picks[surface], truths) > 0.85, surface
        assert central_colour(survey.looks, surface) == pytest.approx(room.colour(surface), 0.25)
    far_floor = survey.looks.backgrounds[:, 1:3, 6:10].mean(axis=(0, 1, 2))
    assert far_floor == pytest.approx(room.colour("floor"), rel=0.25)


def test_frames_that_miss_the_surface_give_no_strip(tmp_path):
    recording, _ = Room().record(tmp_path, ["wall", "obstacle", "shadow"], count=8, missing=3)
    picks = survey_recordings([recording], Robot()).picks
    for surface in ("obstacle", "shadow"):
        assert [pick.mask.any() for pick in picks[surface]] == [False] * 3 + [True] * 5


def test_a_strip_is_vignetted_like_the_background(tmp_path):
    recording, _ = Room(vignette=0.6).record(tmp_path, ["obstacle"], count=8)
    red = build_looks([recording], Robot()).surfaces["obstacle"][..., 0].mean(axis=0)
    assert (red[0] + red[15]) / (red[7] + red[8]) == pytest.approx(0.73, abs=0.07)


def test_a_surface_may_fill_the_frame(tmp_path):
    floors, _ = Room().record(tmp_path / "floor", [])
    close = drive(tmp_path / "close", [np.full((48, 64, 3), (40, 60, 160), np.uint8)] * 3, "wall")
    looks = build_looks([floors, close], Robot())
    assert central_colour(looks, "wall") == pytest.approx([40, 60, 160], rel=0.15)


def test_noise_and_drift_are_measured(tmp_path):
    rng = np.random.default_rng(0)
    gains = rng.normal(1, 0.08, (60, 1, 1, 1))
    images = rng.normal(np.full((60, 12, 16, 3), 140) * gains, 5).astype(np.uint8)
    looks = build_looks([drive(tmp_path, images)], Robot())
    assert looks.noise == pytest.approx(5 / 255, rel=0.15)
    assert looks.exposure_drift == pytest.approx(gains.std(), rel=0.15)


def test_a_log_adds_its_floor_but_not_what_stood_on_it(tmp_path):
    recording, _ = Room().record(tmp_path / "guided", ["obstacle"], count=8)
    bluer = Room(floor=(120, 130, 140))
    log = drive(tmp_path / "log", [bluer.photograph("obstacle")[0] for _ in range(8)])
    looks = build_looks([recording, log], Robot())
    red, green, blue = np.moveaxis(looks.backgrounds[:, 1:].astype(float), -1, 0)
    assert (blue.mean(axis=(1, 2)) > red.mean(axis=(1, 2))).sum() == 4
    assert (red / green).max() < 1.5
    assert looks.model_dump() == build_looks([recording, log], Robot()).model_dump()


@pytest.mark.parametrize("pick", [(0.7, 0.3, 1, 0.7), (0.85, 0.5, 0.85, 0.5)])
def test_a_box_or_point_corrects_the_pick(tmp_path, pick):
    floors, _ = Room().record(tmp_path / "floor", [])
    image, _ = Room().photograph("floor")
    image[30:70, 45:80], image[36:60, 98:120] = (200, 30, 30), (30, 30, 200)
    both = drive(tmp_path / "both", [image], "Blocked")
    assert central_colour(build_looks([floors, both], Robot()), "obstacle").argmax() == 0
    corrected = build_looks([floors, relabelled(both, pick=pick)], Robot())
    assert central_colour(corrected, "obstacle") == pytest.approx([30, 30, 200], rel=0.3)


def two_things(folder, colours):
    """In each frame a red thing in the middle, and beside it one of the next colour."""
    room, images = Room(), []
    for at, colour in enumerate(colours):
        image, left = room.photograph("floor")[0], 98 if at % 2 == 0 else 8
        image[30:70, 45:80], image[36:60, left : left + 22] = (200, 30, 30), colour
        images.append(image)
    recording = drive(folder, images, "obstacle")
    first, *rest = recording.frames
    return replace(recording, frames=(replace(first, pick=(0.85, 0.5, 0.85, 0.5)), *rest))


def test_one_correction_guides_the_other_frames(tmp_path):
    floors, _ = Room().record(tmp_path / "floor", [])
    blues = [(30, 30, 200), (22, 22, 160), (36, 36, 240), (30, 30, 200)]
    strips = build_looks([floors, two_things(tmp_path / "a", blues)], Robot()).surfaces["obstacle"]
    assert strips.mean(axis=1).argmax(axis=1).tolist() == [2, 2, 2, 2]


def test_one_correction_leaves_assorted_things_alone(tmp_path):
    floors, _ = Room().record(tmp_path / "floor", [])
    mixed = [(30, 30, 200), (30, 200, 30), (30, 200, 30), (200, 200, 30)]
    strips = build_looks([floors, two_things(tmp_path / "a", mixed)], Robot()).surfaces["obstacle"]
    assert strips.mean(axis=1).argmax(axis=1).tolist() == [2, 0, 0, 0]


@pytest.mark.parametrize("tilt_deg", [-10, 20, 60])
@pytest.mark.parametrize("level", [0, 255])
def test_a_surface_that_is_nowhere_to_be_seen_is_a_fault(tmp_path, level, tilt_deg):
    blank = drive(tmp_path, [np.full((17, 17, 3), level, np.uint8)] * 2, "food")
    robot = Robot(camera=Camera(tilt_deg=tilt_deg, vertical_view_deg=15))
    (fault,) = survey_recordings([blank], robot).faults
    assert "food cannot be told from the floor" in fault


def test_surfaces_that_look_alike_are_refused_with_a_cure(tmp_path):
    room = Room(obstacle=(200, 200, 205), trail=(75, 65, 50))
    looks = build_looks([room.record(tmp_path, count=10)[0]], Robot())
    require_distinguishable(looks, [("floor", "shadow"), ("floor", "light"), ("wall", "door")])
    with pytest.raises(BadInputError, match=r"wall and obstacle .* repaint the obstacle"):
        require_distinguishable(looks, [("wall", "obstacle")])
    with pytest.raises(BadInputError, match=r"trail and shadow .* repaint the trail"):
        require_distinguishable(looks, [("trail", "shadow")])


@needs_public
def test_a_real_line_is_found_without_floor_frames():
    recording = relabelled(open_recording(PUBLIC / "donkey-whiteline"), label="trail")
    looks = build_looks([recording], Robot())
    green = looks.surfaces["trail"][:, 6:10, 1].mean(axis=1)
    assert len(green) > 55 and green.min() > looks.backgrounds[:, 6:, :, 1].max()


@needs_public
def test_real_obstacles_are_found_in_the_lane():
    survey = survey_recordings([open_recording(PUBLIC / "jetbot-free-blocked")], Robot())
    for pick in survey.picks["obstacle"]:
        moments = cv2.moments(pick.mask.astype(np.uint8))
        assert 20 < moments["m10"] / moments["m00"] < 44 and moments["m01"] / moments["m00"] > 15


@needs_public
def test_a_box_on_one_real_obstacle_loses_none_of_the_others():
    recording = open_recording(PUBLIC / "jetbot-free-blocked")
    first, *rest = recording.frames
    boxed = replace(recording, frames=(replace(first, pick=(0.35, 0.3, 0.65, 0.8)), *rest))
    assert all(pick.mask.any() for pick in survey_recordings([boxed], Robot()).picks["obstacle"])


@needs_public
def test_real_stills_become_backgrounds():
    looks = build_looks([open_recording(PUBLIC / "cmucam3")], Robot())
    assert (len(looks.backgrounds), looks.surfaces) == (26, {})
    # The first still has a deep shadow over its upper left.
    assert looks.backgrounds[0, 2:5, :6].mean() > 0.6 * looks.backgrounds[0, 2:5, 10:].mean()
