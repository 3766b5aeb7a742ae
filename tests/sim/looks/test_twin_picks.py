import numpy as np
import pytest

from robot.description import Camera, Robot
from sim.looks.extraction import survey_recordings
from sim.twin.materials import Material
from sim.twin.rooms import ROOMS
from tests.sim.looks.twin_tours import BIG, LATER, SMALL, SURFACES, record, score

pytestmark = pytest.mark.usefixtures("opengl")

# A near wall fills the whole of its picture.
FAR_SIGHTED = Robot(camera=Camera(height_m=0.14, tilt_deg=12))
LEAST_COVER = {"wall": 0.7, "obstacle": 0.6, "light": 0.4, "shadow": 0.35}


@pytest.mark.parametrize(
    ("room", "robot"),
    [("kitchen", SMALL), ("kitchen", BIG), ("study", BIG), ("kitchen", FAR_SIGHTED)],
)
def test_picks_match_the_layout(tmp_path, room, robot):
    recording, truths = record(tmp_path, room, robot, stops=10)
    survey = survey_recordings([recording], robot)
    for surface in SURFACES:
        found, purities, covers = score(survey, truths, surface)
        assert found == 1, surface
        assert purities.min() > 0.75 and covers.mean() > LEAST_COVER[surface], surface


def test_the_wall_is_also_sampled_under_the_canopy(tmp_path):
    recording, _ = record(tmp_path, "study", SMALL)
    levels = survey_recordings([recording], SMALL).looks.surfaces["wall"].mean(axis=(1, 2))
    assert 0 < np.mean(levels < 0.7 * np.median(levels)) < 0.2


@pytest.mark.parametrize("darkness", [0.5, 0.6, 0.7])
def test_a_shadow_is_found_before_walls_of_its_own_colour(tmp_path, monkeypatch, darkness):
    room = ROOMS["study"]
    wall = Material(tuple(round(darkness * level) for level in room.floor.colour))
    name = f"walls at {darkness}"
    monkeypatch.setitem(ROOMS, name, room._replace(surfaces={**room.surfaces, "wall": wall}))
    recording, truths = record(tmp_path, name, BIG)
    found, purities, _ = score(survey_recordings([recording], BIG), truths, "shadow")
    assert found > 0.7 and purities.mean() > 0.9


def test_the_later_surfaces_are_found_in_their_own_colours(tmp_path):
    recording, _ = record(tmp_path, "study", SMALL, stops=6, surfaces=("wall", *LATER))
    survey = survey_recordings([recording], SMALL)
    for surface in LATER:
        assert all(pick.mask.any() for pick in survey.picks[surface]), surface
        seen, paint = survey.looks.surfaces[surface], ROOMS["study"].material(surface).colour
        shares = seen / seen.sum(axis=-1, keepdims=True)
        assert np.abs(shares - np.divide(paint, sum(paint))).mean() < 0.03, surface
