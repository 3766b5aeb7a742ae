import pytest

from controller.documents import BadInputError
from robot.recordings import open_recording


@pytest.fixture
def stills(tmp_path):
    (tmp_path / "stills").mkdir()
    for number in range(10):
        (tmp_path / "stills" / f"{number}.png").touch()
    return tmp_path / "stills"


def with_notes(stills, text):
    path = stills.parent / "my notes.toml"
    path.write_text(f'recording = "stills"\n[[frames]]\n{text}')
    return open_recording(path)


def test_equal_shares_split_a_recording_exactly(stills):
    text = 'last = "70%"\nlabel = "trail"\n[[frames]]\nfirst = "70%"\nlabel = "floor"'
    assert [f.label for f in with_notes(stills, text).frames] == ["trail"] * 7 + ["floor"] * 3


def test_excluding_keeps_files_and_numbers(stills):
    (stills / "notes.toml").write_text("[[frames]]\nfirst = 1\nlast = 7\nexclude = true")
    for path in (stills, stills.parent, stills / "notes.toml"):
        recording = open_recording(path)
        assert ([frame.number for frame in recording.frames], recording.excluded) == ([0, 8, 9], 7)
    assert len(list(stills.glob("*.png"))) == 10
    text = 'first = "8"\nlast = 8\nlabel = "Blocked"\n'
    text += '[[frames]]\nlabelled = "obstacle"\npoint = [0.5, 0.25]'
    assert [f.pick for f in with_notes(stills, text).frames] == [None, (0.5, 0.25) * 2, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('last = 10\nlabel = "x"', "frames.0: .* numbered 0 to 9"),
        ('last = 0.7\nlabel = "x"', "frames.0.last: must be a frame number"),
        ('last = "120%"\nlabel = "x"', "frames.0.last: must be a frame number"),
        ('lable = "x"', "frames.0.lable: unknown field"),
        ('label = " "', "frames.0.label: String should have at least 1"),
        ("first = 2", "frames.0: does nothing"),
        ("exclude = true", "exclude: leaves no frames"),
        ("point = [0.5, 0.5]", "label: missing for frame 0"),
        ("point = [80, 60]", "frames.0.point.0"),
        ("box = [0.5, 0.5, 0.2, 0.9]", "frames.0: box: must be"),
    ],
)
def test_mistakes_are_named(stills, text, message):
    with pytest.raises(BadInputError, match=f"my notes.toml: {message}"):
        with_notes(stills, text)
