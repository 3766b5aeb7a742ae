from pathlib import Path

import pytest

from controller.netlist import Netlist
from robot.description import Robot
from robot.recordings import load_frames, open_recording
from trike import jobs
from trike.familiarity import recogniser

RECORDINGS = Path(__file__).parents[3] / "shared" / "recordings"
NAMES = ["donkey-whiteline", "jetbot-free-blocked"]


@pytest.mark.skipif(not RECORDINGS.exists(), reason="needs ../shared/recordings")
@pytest.mark.parametrize("learnt", NAMES)
def test_an_imitator_knows_the_pictures_of_its_lessons_from_others(learnt):
    recordings = {name: open_recording(RECORDINGS / name) for name in NAMES}
    job = jobs.make_job(jobs.choose_schedule("imitate", "8x8"), Robot(), [recordings[learnt]], 0)
    netlist = job.problem().unlock(Netlist(inputs=(), outputs=("drive",)), "imitate").netlist
    is_familiar = recogniser(job.publish(netlist, ("imitate",)))
    shares = {}
    for name, recording in recordings.items():
        pictures = load_frames(recording, (16, 12)).pixels
        unseen = pictures[-len(pictures) // 4 :]
        shares[name] = sum(is_familiar(picture, False) for picture in unseen) / len(unseen)
    assert shares.pop(learnt) > 0.8
    assert max(shares.values()) < 0.2
