import pytest

from benchmarks.unfamiliar_rooms import STAGES, learn_room, warnings
from sim.trial import TrialKey
from trike import stand_in


@pytest.fixture(scope="module")
def study():
    return learn_room("study", stand_in.serial_robot(), seed=5)


@pytest.mark.parametrize(("room", "stages"), [("study", STAGES), ("bedroom", STAGES[1:2])])
def test_only_another_room_raises_a_warning(study, room, stages):
    for stage in stages:
        warned = warnings(study, room, stand_in.serial_robot(), stage, TrialKey(5, "test", 0))
        assert warned == (room != "study",) * 2
