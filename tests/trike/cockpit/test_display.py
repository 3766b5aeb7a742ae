import base64

import cv2
import numpy as np
import pytest

from tests.deploy.robots import make_robot
from trike.cockpit.display import Display
from trike.cockpit.scene import Glance


@pytest.mark.parametrize(("shape", "shown"), [((480, 640), (240, 320)), ((1, 1), (1, 1))])
def test_pictures_keep_their_colours_and_large_ones_shrink(shape, shown):
    image = np.full((*shape, 3), (200, 90, 10), np.uint8)
    state = Display(None).of_robot(make_robot(), Glance(image, 0, 0))
    for name, size in (("camera", shown), ("retina", (12, 16))):
        encoded = np.frombuffer(base64.b64decode(state[name].split(",")[1]), np.uint8)
        picture = cv2.imdecode(encoded, cv2.IMREAD_COLOR)[..., ::-1]
        assert picture.shape[:2] == size
        assert picture[0, 0].tolist() == pytest.approx([200, 90, 10], abs=3)


def test_relays_and_switches_are_named_as_they_are_wired():
    motors = {"wiring": "enable-direction", "left": [4, 1], "right": [2, 3]}
    robot = make_robot(motors=motors, inputs={"dark": 2})
    state = Display(None).of_robot(robot, Glance(None, 0b1001, 0b10))
    closed = [(relay["channel"], relay["name"]) for relay in state["relays"] if relay["on"]]
    assert closed == [(4, "left enable"), (1, "left direction")]
    assert (state["motors"], state["switches"]) == ((-1, 0), [{"name": "dark", "on": True}])
