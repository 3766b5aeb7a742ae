import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.documents import BadInputError
from robot.description import Body, Robot
from robot.recordings import Header, RecordingWriter, Tick, load_frames, open_recording, read_ticks

ROBOT = Robot(body=Body(radius_m=0.2))
HEADER = Header(robot=ROBOT, purpose="deploy", camera_settings={"gain": 3}, netlist_hash="abc")


def picture(number, size=(6, 8)):
    return np.random.default_rng(number).integers(0, 256, (*size, 3), np.uint8)


def tick(number):
    """Two ticks share each frame."""
    return Tick(
        time_s=number / 10,
        frame_number=number // 2,
        frame_time_s=number // 2 / 5 - 0.01,
        switches={"bump_left": number == 3},
        wish=(1, 0),
        motors=(1, -1),
        relays=9,
        driver="netlist",
        label="étagère",
        retina=picture(number, (2, 4)),
    )


def write(folder, ticks=6, size=(6, 8)):
    writer = RecordingWriter(folder, HEADER)
    for number in range(ticks):
        writer.write(tick(number), picture(number // 2, size))
    return writer


def test_what_was_written_is_read_back(tmp_path):
    write(tmp_path).close("time", "after 0.6 s")
    recording = open_recording(tmp_path)
    assert (recording.robot, recording.camera_settings) == (ROBOT, {"gain": 3})
    assert (recording.ending.stopped_by, recording.ending.ticks) == ("time", 6)
    shrunk = load_frames(recording, (8, 6))
    assert np.array_equal(shrunk.pixels, [picture(0), picture(1), picture(2)])
    frame = shrunk.frames[1]
    assert (frame.steering, frame.throttle, frame.motors) == (0.5, 0.5, (1, -1))
    assert (frame.label, frame.time_s) == ("étagère", 0.2 - 0.01)
    assert len(list(tmp_path.rglob("*.png"))) == 3
    assert [read.replace(image=None).model_dump() for read in read_ticks(tmp_path)] == [
        tick(number).model_dump() for number in range(6)
    ]


@given(st.floats(0.2, 1))
@settings(derandomize=True, max_examples=20, deadline=None)
def test_a_kill_at_any_byte_costs_only_the_last_line(tmp_path_factory, share):
    folder = tmp_path_factory.mktemp("killed")
    writer = write(folder)
    lines = (folder / "ticks.jsonl").read_bytes()
    writer.close("time")
    (folder / "ending.json").unlink()
    kept = lines[: int(share * len(lines))]
    (folder / "ticks.jsonl").write_bytes(kept)
    whole = sum(line in lines.splitlines() for line in kept.splitlines())
    assert len(list(read_ticks(folder))) == whole
    recording = open_recording(folder)
    assert (len(recording.frames), recording.ending) == ((whole + 1) // 2, None)


def test_a_full_disk_drops_the_image_and_keeps_the_line(tmp_path, mocker):
    writer = write(tmp_path, ticks=2)
    mocker.patch("shutil.disk_usage").return_value.free = 1000
    writer.write(tick(2), picture(1))
    writer.write(tick(4), None)
    writer.close("time")
    recording = open_recording(tmp_path)
    assert (len(recording.frames), recording.ending.images_dropped) == (1, 2)
    assert "frame_number 1" in recording.skipped[0].name
    assert [read.time_s for read in read_ticks(tmp_path)] == [0, 0.1, 0.2, 0.4]


def test_an_earlier_recording_is_never_overwritten(tmp_path):
    write(tmp_path).close("time")
    with pytest.raises(BadInputError, match="not empty"):
        RecordingWriter(tmp_path, HEADER)
    assert len(open_recording(tmp_path).frames) == 3


def test_a_damaged_line_is_skipped_for_frames_but_refused_for_replay(tmp_path):
    write(tmp_path).close("time")
    path = tmp_path / "ticks.jsonl"
    path.write_bytes(path.read_bytes().replace(b'"motors":[1,-1]', b'"motors":[7,-1]', 1))
    (skip,) = open_recording(tmp_path).skipped
    assert skip.name.endswith("line 1") and skip.cause.startswith("motors.0")
    with pytest.raises(BadInputError, match=r"ticks.jsonl, line 1: motors.0"):
        list(read_ticks(tmp_path))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (None, "No such file"),
        ("", "is empty"),
        ("{", "is not valid JSON"),
        (json.dumps({"version": 2}), "version: is 2"),
        (json.dumps({"purpose": "record"}), "robot: Field required"),
    ],
)
def test_a_bad_header_is_named(tmp_path, header, message):
    write(tmp_path).close("time")
    (tmp_path / "recording.json").unlink()
    if header is not None:
        (tmp_path / "recording.json").write_text(header)
    with pytest.raises(BadInputError, match=f"recording.json: {message}"):
        open_recording(tmp_path)


def test_the_hash_follows_the_content_and_not_the_place(tmp_path):
    write(tmp_path / "here", size=(240, 320)).close("time")
    there = shutil.copytree(tmp_path / "here", tmp_path / "there")
    original = open_recording(tmp_path / "here").content_hash
    assert open_recording(there).content_hash == original
    first, second, _ = sorted(there.rglob("*.jpg"))
    shutil.copy(first, second)
    changed = open_recording(there)
    assert changed.content_hash != original and changed.repeated == 1


def test_recordings_under_one_folder_are_joined(tmp_path):
    write(tmp_path / "run 10", ticks=2).close("time")
    write(tmp_path / "run 9", ticks=4).close("time")
    frames = open_recording(tmp_path).frames
    assert [(frame.number, frame.file.parts[-4]) for frame in frames] == [
        (0, "run 9"),
        (1, "run 9"),
        (2, "run 10"),
    ]
    RecordingWriter(tmp_path / "other", Header(robot=Robot(), purpose="record")).close("time")
    with pytest.raises(BadInputError, match="different kinds or robots"):
        open_recording(tmp_path)
