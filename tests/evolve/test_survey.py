import numpy as np

from evolve.schedule import read_schedule
from evolve.survey import Survey
from robot.description import Robot
from robot.retina import Level, Retina
from sim.looks.looks import COLUMNS, ROWS, Looks
from sim.simulator import Simulator
from sim.viewer import Viewer

OAK, WHITE_CARD = (150, 110, 70), (175, 180, 185)


def test_the_walls_tint_finds_them_in_every_shade_though_the_background_shows_them_too():
    rng, shades = np.random.default_rng(0), np.linspace(0.35, 1.1, 32)
    strips = np.multiply.outer(shades, WHITE_CARD)[:, None].repeat(COLUMNS, axis=1)
    backgrounds = OAK * rng.uniform(0.9, 1.1, (len(shades), ROWS, COLUMNS, 1))
    backgrounds[:, 0] = strips
    looks = Looks(backgrounds=backgrounds.astype("u1"), surfaces={"wall": strips.astype("u1")})
    steps = [step for step in read_schedule("default").stages if step.name in ("shadow", "maze")]
    simulator, level = Simulator(Robot(), looks, steps, 1), Level.unscaled(8, 12)

    tint = Survey(simulator, steps, 0).tint(steps[-1], level, "wall")

    viewer, retina = Viewer(simulator, 1, "test"), Retina(levels=(level.replace(tints=(tint,)),))
    pictures = viewer.pictures("maze", (8, 12), 256, "start")
    found = retina.read(pictures, tuple(level.tint_names("wall"))).ravel()
    shares = viewer.shares("maze", (8, 12), 256, "start", "wall").ravel()
    assert np.percentile(found[shares > 0.99], 5) > 0.8
    assert found[shares == 0].mean() < 0.02
