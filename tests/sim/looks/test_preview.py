import numpy as np
import pytest

from robot.description import Robot
from sim.looks.looks import COLUMNS, ROWS, Looks
from sim.looks.preview import simulate_retinas

GREY, PINK = 100, (240, 60, 200)


@pytest.mark.parametrize("surface", ["wall", "shadow", "light", "trail", "food", "my own"])
def test_each_view_wears_the_looks_and_faces_the_surface(surface):
    looks = Looks(
        backgrounds=np.full((1, ROWS, COLUMNS, 3), GREY, np.uint8),
        surfaces={surface: np.full((1, COLUMNS, 3), PINK, np.uint8)},
        noise=0,
        exposure_drift=0,
    )
    retinas = simulate_retinas(looks, Robot(), surface).astype(int)
    assert (retinas[:, -1] == GREY).mean() > (0.5 if surface == "trail" else 0.999)
    # Even the farthest patch fills a third of a cell.
    assert (retinas[..., 0].max(axis=(1, 2)) > (2 * GREY + PINK[0]) / 3).all()
    assert len(np.unique(retinas, axis=0)) > len(retinas) / 2
