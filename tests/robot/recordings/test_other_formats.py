import json
import uuid
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import pytest

from controller.documents import BadInputError
from robot.recordings import load_frames, open_recording

PUBLIC = Path(__file__).parents[4] / "shared" / "recordings"


def save(path, red=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    bgr = np.full((24, 32, 3), (0, 0, red), np.uint8)
    path.write_bytes(cv2.imencode(path.suffix, bgr)[1].tobytes())


def names(recording):
    return [frame.file.name for frame in recording.frames]


def record(index, **more):
    return {"cam/image_array": f"{index}_cam.jpg", "user/angle": index / 10, **more}


def test_plain_images_are_rgb_and_in_natural_order(tmp_path):
    folder = tmp_path / "prises à l'école"
    for name, red in [("f10.PNG", 30), ("f9.ppm", 20), ("F1.png", 10), ("._f2.png", 99)]:
        save(folder / name, red)
    (folder / "Thumbs.db").write_text("")
    recording = open_recording(tmp_path)
    assert (recording.kind, recording.continuous) == ("image folder", False)
    pixels = load_frames(recording, (4, 3)).pixels
    assert pixels.shape == (3, 3, 4, 3)
    assert pixels[:, 0, 0].tolist() == [[10, 0, 0], [20, 0, 0], [30, 0, 0]]


def test_shrinking_averages_areas(tmp_path):
    image = np.zeros((8, 8, 3), np.uint8)
    image[0, 0] = 160
    cv2.imwrite(str(tmp_path / "a.png"), image)
    pixels = load_frames(open_recording(tmp_path), (2, 2)).pixels
    assert pixels[0, :, :, 0].tolist() == [[10, 0], [0, 0]]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".ppm"])
@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_a_truncated_image_is_named_and_skipped(tmp_path, suffix, share):
    noise = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    whole = cv2.imencode(suffix, noise)[1].tobytes()
    (tmp_path / f"1{suffix}").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(BadInputError, match=f"frames: none is usable .*1{suffix}"):
        load_frames(open_recording(tmp_path), (4, 4))
    (tmp_path / f"2{suffix}").write_bytes(whole)
    shrunk = load_frames(open_recording(tmp_path), (4, 4))
    assert names(shrunk) == [f"2{suffix}"] and len(shrunk.pixels) == 1
    assert [skip.name for skip in shrunk.skipped] == [str(tmp_path / f"1{suffix}")]


@pytest.mark.parametrize(
    "labels",
    [
        {"left/1.png": "left", "right/1.png": "right"},
        {"set/Floor/take 1/1.png": "Floor", "set/walls/take 1/1.png": "walls"},
        {"test/free/1.png": "free", "train/free/1.png": "free"},
        {"monday/images/1.png": None, "tuesday/images/1.png": None},
    ],
)
def test_folders_label_their_images(tmp_path, labels):
    for name in labels:
        save(tmp_path / name)
    assert [frame.label for frame in open_recording(tmp_path).frames] == list(labels.values())


def test_an_image_outside_the_labelled_folders_is_not_a_frame(tmp_path):
    for name in ["free/1.png", "blocked/1.png", "logo.png"]:
        save(tmp_path / name)
    recording = open_recording(tmp_path)
    assert len(recording.frames) == 2 and recording.skipped[0].name.endswith("logo.png")


def test_uuid_names_are_ordered_by_their_time(tmp_path):
    earlier = uuid.UUID(fields=(0xFFFFFFF0, 1, 0x11EC, 0x80, 0, 1))
    later = uuid.UUID(fields=(0x00000010, 2, 0x11EC, 0x80, 0, 1))
    for name in (earlier, later):
        save(tmp_path / f"{name}.jpg")
    assert names(open_recording(tmp_path)) == [f"{earlier}.jpg", f"{later}.jpg"]


def test_a_tub_honours_deletions_and_whoever_steered(tmp_path):
    catalogs = {
        "catalog_0.catalog": [record(0), record(1)],
        "catalog_1.catalog": [record(2, **{"user/mode": "local_angle", "pilot/angle": -0.5})],
    }
    for (name, records), start in zip(catalogs.items(), (0, 2), strict=True):
        lines = [json.dumps(one | {"_index": at}) for at, one in enumerate(records, start)]
        (tmp_path / name).write_text("\r\n".join([*lines, '{"_index": ']), "utf-8-sig")
    manifest = [[], [], {}, {}, {"paths": list(catalogs), "deleted_indexes": [1]}]
    (tmp_path / "manifest.json").write_text("\n".join(map(json.dumps, manifest)))
    recording = open_recording(tmp_path)
    assert [(frame.file, frame.steering) for frame in recording.frames] == [
        (tmp_path / "images" / "0_cam.jpg", 0),
        (tmp_path / "images" / "2_cam.jpg", -0.5),
    ]
    assert (recording.excluded, len(recording.skipped), recording.continuous) == (1, 2, True)
    (tmp_path / "manifest.json").write_text("[]\n")
    with pytest.raises(BadInputError, match=r"manifest.json: paths"):
        open_recording(tmp_path)


def test_a_legacy_tub_honours_exclusions(tmp_path):
    for index in (8, 9, 10):
        (tmp_path / f"record_{index}.json").write_text(json.dumps(record(index)))
    (tmp_path / "record_11.json").write_text("")
    (tmp_path / "exclude.json").write_text("[8]")
    recording = open_recording(tmp_path)
    assert [frame.steering for frame in recording.frames] == [0.9, 1.0]
    assert (recording.excluded, recording.skipped[0].cause) == (1, "is empty")


@pytest.mark.parametrize("stem", ["spd_0_agl_-45_mil_1500", "ttl_0.0_agl_-0.5_mil_1500.0"])
def test_angles_in_file_names(tmp_path, stem):
    save(tmp_path / f"frame_00001_{stem}.jpg")
    (frame,) = open_recording(tmp_path).frames
    assert (frame.steering, frame.time_s) == (-0.5, 1.5)


def test_a_video(tmp_path):
    path = tmp_path / "drive.AVI"
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 5, (320, 240))
    for number in range(20):
        video.write(np.full((240, 320, 3), (0, 0, 10 * number), np.uint8))
    video.release()
    (tmp_path / "notes.toml").write_text("[[frames]]\nfirst = 1\nlast = 17\nexclude = true")
    shrunk = load_frames(open_recording(tmp_path), (2, 2))
    assert [frame.time_s for frame in shrunk.frames] == pytest.approx([0, 3.6, 3.8])
    assert shrunk.pixels[:, 0, 0, 0].tolist() == pytest.approx([0, 180, 190], abs=4)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cut short" in open_recording(path).skipped[0].cause


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing", "missing: No such file"),
        (".", "frames: none found"),
        ("empty/a.mp4", "a.mp4: is damaged"),
        ("empty/a.txt", "a.txt: is not a recording"),
    ],
)
def test_what_is_not_a_recording(tmp_path, name, message):
    if "/" in name:
        (tmp_path / "empty").mkdir()
        (tmp_path / name).write_text("words")
    with pytest.raises(BadInputError, match=message):
        open_recording(tmp_path / name)


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public recordings are absent")
@pytest.mark.parametrize(
    ("name", "straight", "counts"),
    [
        ("donkey-tub-v2", 0.15, {-1: 125, 0: 252, 1: 323}),
        ("donkey-tub-legacy", 0.15, {-1: 273, 0: 311, 1: 116}),
        ("donkey-whiteline", 15 / 90, {-1: 221, 0: 124, 1: 314}),
        ("jetbot-free-blocked", None, {"blocked": 117, "free": 117}),
        ("cmucam3", None, {None: 26}),
    ],
)
def test_public_recordings(name, straight, counts):
    shrunk = load_frames(open_recording(PUBLIC / name), (8, 8))
    assert not shrunk.skipped
    assert counts == Counter(
        np.sign(frame.steering) * (abs(frame.steering) > straight) if straight else frame.label
        for frame in shrunk.frames
    )
