"""The retina against plain numpy, and a Netlist joined to it."""

import numpy as np
import pytest

from controller.documents import BadInputError
from controller.netlist import Connection, Neuron
from robot.description import SWITCHES, Robot
from robot.embodiment import Brain, Embodiment
from robot.retina import Level, Retina, parse_size
from tests.deploy.robots import embodied


def pool(picture, columns, rows):
    """Exact area means, by way of a picture so fine that every edge falls between its pixels."""
    height, width, _ = picture.shape
    fine = picture.repeat(rows, axis=0).repeat(columns, axis=1)
    return fine.reshape(rows, height, columns, width, 3).mean(axis=(1, 3))


def plain_inputs(grid, level):
    red, green, blue = pool(grid / 255, level.columns, level.rows).reshape(-1, 3).T
    light = red + green + blue
    brightness = light / (pool(grid / 255, 1, 4)[-1].sum() + 0.15 if len(light) > 1 else 3)
    colours = [red - green, blue - (red + green) / 2] / (light + 0.15)
    return np.clip(
        (np.column_stack([brightness, *colours]).ravel() - level.offsets) * level.gains, -6, 6
    )


def pictures(count, columns, rows):
    return np.random.default_rng(0).integers(0, 256, (count, rows, columns, 3), np.uint8)


@pytest.mark.parametrize("sizes", ["1x1", "1x1 4x4", "1x1 4x4 16x12", "5x3 3x7 2x1", "32x24"])
def test_inputs_equal_plain_numpy(sizes):
    rng, levels = np.random.default_rng(1), []
    for columns, rows in map(parse_size, sizes.split()):
        offsets, gains = rng.uniform(-1, 1, (2, 3 * columns * rows)) * [[1], [9]]
        levels.append(Level(columns=columns, rows=rows, offsets=offsets, gains=gains))
    retina = Retina(levels=levels)
    grids = pictures(3 if "32" in sizes else 70, *retina.grid_size)
    grids[0], grids[1] = 0, 255
    expected = [np.concatenate([plain_inputs(grid, level) for level in levels]) for grid in grids]
    np.testing.assert_allclose(retina.read(grids, tuple(retina.input_names)), expected, atol=2e-4)


def test_inputs_are_found_by_name_and_others_are_left_alone():
    grid = np.full((1, 2, 3, 3), 100, np.uint8)
    grid[0, 1, 0] = (200, 50, 50)
    names = ("3x2.r0c1.redness", "dark", "3x2.r1c0.redness")
    values = Retina(levels=[Level.unscaled(3, 2)]).read(grid, names)
    assert values[0] == pytest.approx([0, 0, 150 / (300 + 0.15 * 255)])


@pytest.mark.parametrize("size", [(640, 480), (87, 143), (16, 12)])
def test_shrinking_averages_areas(size):
    picture = pictures(1, *size)[0] // 2 + np.arange(size[0], dtype=np.uint8)[:, None] // 2
    shrunk = Retina(levels=[Level.unscaled(4, 3)]).shrink(picture)
    np.testing.assert_allclose(shrunk, pool(picture, 4, 3), atol=0.51)


def test_sizes_are_read_as_people_type_them():
    assert {parse_size(text) for text in ("16x12", " 16 X 12 ", "16\u00d712")} == {(16, 12)}


@pytest.mark.parametrize("text", ["", "8", "0x4", "33x24", "32x25", "4x4x4", "-1x1", "1.5x2"])
def test_other_sizes_are_refused(text):
    with pytest.raises(ValueError, match="is not COLUMNSxROWS"):
        parse_size(text)


def with_levels(*changes):
    levels = [Level.unscaled(1, 1).model_dump() | change for change in changes]
    return {"robot": {"description": {}, "retina": {"levels": levels}}}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"robot": {}}, "robot: description: Field required"),
        ({"inputs": ("8x8.r0c0.redness",)}, "inputs: '8x8.r0c0.redness' is no switch or retina"),
        ({"outputs": ("turn", "drive")}, "outputs: must be"),
        ({"outputs": ()}, "outputs: must be"),
        (with_levels({"gains": [1]}), "retina.levels.0: offsets and gains need three"),
        (with_levels({"gains": [1, 1e300, 1]}), "retina.levels.0.gains.1: "),
        (with_levels({}, {}), "retina: levels: two have the same size"),
    ],
)
def test_a_netlist_that_fits_no_robot_is_refused(change, cause):
    with pytest.raises(BadInputError, match=f"^mine.json: .*{cause}"):
        Embodiment.of(embodied(Robot(), (), ()).replace(**change), "mine.json")


def test_a_brain_joins_pixels_and_switches_to_motors_and_forgets_on_reset():
    links = [("4x4.r0c3.redness", "turn", 1), ("dark", "n", 20), ("n", "n", 20), ("n", "drive", 1)]
    latch = Neuron(id="n", type="sigmoid", parameters={"bias": -5})
    connections = [Connection(source=s, target=t, weight=w) for s, t, w in links]
    brain = Brain(embodied(Robot(), (latch,), connections))
    grey, idle = np.full((4, 4, 3), 99, np.uint8), dict.fromkeys(SWITCHES, False)
    red_corner = grey.copy()
    red_corner[0, 3] = (255, 0, 0)
    senses = [(grey, idle), (red_corner, idle), (grey, idle | {"dark": True}), (grey, idle)]
    assert [brain.step(*sense) for sense in senses] == [(0, 0), (1, -1), (1, 1), (1, 1)]
    assert brain.pulses == pytest.approx([1], abs=0.001)
    brain.reset()
    assert brain.step(grey, idle) == (0, 0)


def test_a_defocused_level_blurs_far_things_and_leaves_the_nearest_floor_sharp():
    grid = np.full((1, 12, 16, 3), 100, np.uint8)
    grid[0, :, 8] = (200, 50, 50)
    level = Level.unscaled(16, 12)
    sharp, blurred = (
        Retina(levels=[one]).read(grid, tuple(level.input_names)).reshape(12, 16, 3)[..., 1]
        for one in (level, level.replace(defocus=0.25))
    )
    np.testing.assert_array_equal(blurred[-1], sharp[-1])
    assert np.count_nonzero(blurred[0] > 1e-3) == 7
    np.testing.assert_allclose(blurred.sum(axis=1), sharp.sum(axis=1), rtol=1e-4)
