import pytest

from benchmarks.unfamiliar_rooms import STAGES, learn_room, warnings
from robot.description import Camera, Robot
from sim.trial import TrialKey
from trike import stand_in

pytestmark = pytest.mark.usefixtures("opengl")


@pytest.fixture(scope="module")
def study():
    return learn_room("study", stand_in.serial_robot(), seed=5)


@pytest.mark.parametrize(("room", "stages"), [("study", STAGES), ("bedroom", STAGES[1:2])])
def test_only_another_room_raises_a_warning(study, room, stages):
    for stage in stages:
        warned = warnings(study, room, stand_in.serial_robot(), stage, TrialKey(5, "test", 0))
        assert warned == (room != "study",) * 2


def test_a_lone_pixel_that_blends_floor_and_wall_raises_no_warning():
    robot = Robot(camera=Camera(driver="cmucam1"))
    known = learn_room("study", robot, 2, STAGES[:2])
    for stage in STAGES[:2]:
        assert warnings(known, "study", robot, stage, TrialKey(2, "x", 0)) == (False, False)
