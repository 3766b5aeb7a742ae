"""init, check, record, deploy, off and files, on a bench with a simulated clock."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from drivers.catalogue import BOARDS
from drivers.connection import Connection
from drivers.discovery import Candidate, Discovery
from robot.bench import serve_bench
from robot.description import Inputs, Robot
from robot.recordings import open_recording, read_ticks
from tests.deploy.processes import write_robot
from tests.deploy.robots import Stand, forward_netlist, make_robot, open_benches_instead
from trike.cli import app
from trike.robot_file import update_robot_file

ROBOT_FILE = Path("robot.toml")


@pytest.fixture(autouse=True)
def benches(tmp_path, monkeypatch):
    """Every robot that a command opened."""
    opened = open_benches_instead(monkeypatch)
    monkeypatch.chdir(tmp_path)
    write_robot(make_robot(), ROBOT_FILE)
    forward_netlist(make_robot()).save(Path("netlist.json"))
    return opened


def trike(line, typed="", status=0):
    result = CliRunner().invoke(app, [*line.split(), "--json"], typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if result.stdout else None, result.stderr


def test_deploy_drives_once_armed_and_never_reuses_a_log(benches):
    first, said = trike("deploy netlist.json --seconds 2", "Y\n")
    second, _ = trike("deploy netlist.json --seconds 1 --yes")
    assert (first["ticks"], first["stopped_by"]) == (20, "time")
    assert "Robot: robot.toml" in said
    assert benches[0].plant.states == [(1, 1), (0, 0)]
    assert [len(list(read_ticks(Path(run["recording"])))) for run in (first, second)] == [20, 10]
    assert (
        Path(first["recording"], "netlist.json").read_bytes() == Path("netlist.json").read_bytes()
    )
    assert "not empty" in trike(f"deploy netlist.json --out {first['recording']}", status=2)[1]


@pytest.mark.parametrize(
    ("options", "typed", "status"), [("", "\n", 1), ("", "", 2), ("--dry-run", "", 0)]
)
def test_deploy_moves_nothing_unless_told_to(benches, options, typed, status):
    trike(f"deploy netlist.json --seconds 1 {options}", typed, status)
    assert benches[0].plant.drives == []


def test_deploy_falls_back_on_the_robot_in_the_netlist():
    ROBOT_FILE.unlink()
    assert "Robot: the one in netlist.json" in trike("deploy netlist.json --seconds 1 --yes")[1]


def test_a_fault_is_named_and_exits_with_1(monkeypatch):
    monkeypatch.setattr(Stand, "switches", lambda _: {"bump_left": True})
    result, said = trike("deploy netlist.json --yes", status=1)
    assert result["stopped_by"] == result["fault"]["name"] == "pushing"
    assert "fault: pushing" in said


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("deploy missing.json", "missing.json"),
        ("deploy netlist.json --robot missing.toml", "missing.toml"),
        ("deploy netlist.json --robot holds.toml", "holds.toml: board.accept_no_watchdog"),
        ("deploy netlist.json --seconds nan", "--seconds"),
        ("check --robot holds.toml", "holds.toml: board.accept_no_watchdog"),
        ("record . --label wall", "not empty"),
        ("record new --drive", "needs a terminal"),
        ("record new --surfaces a,,b", "--surfaces"),
        ("init --camera webcam --board k8055", "robot.toml: exists"),
        ("init --out new.toml --camera kinect", "--camera"),
        ("init --out new.toml --camera webcam --board gpio --board-port 3", "board: device"),
        ("files .", "not empty"),
    ],
)
def test_bad_input_is_named_before_any_device_is_opened(benches, line, named):
    Path("holds.toml").write_text('[board]\ndriver = "k8055"')
    assert named in trike(line, status=2)[1]
    assert benches == []


def test_record_needs_no_terminal_for_one_label_and_can_share_its_exposure(benches):
    trike("record arena/1 --label Walls --seconds 2")
    header = Path("arena/1/recording.json")
    fields = json.loads(header.read_text())
    fields["camera_settings"]["exposure"] = 99.0
    header.write_text(json.dumps(fields))
    trike("record arena/2 --label floor --seconds 1 --like arena/1")
    assert [f.label for f in open_recording(Path("arena")).frames] == ["wall"] * 20 + ["floor"] * 10
    assert open_recording(Path("arena/2")).camera_settings["exposure"] == 99
    assert benches[0].plant.drives == []


def test_guided_recording_leaves_out_a_take_that_was_redone_or_skipped():
    typed = ["", "", "", "", "r", "", "", "s"]
    result, _ = trike("record arena --surfaces floor,wall,door --seconds 1", "\n".join(typed))
    recording = open_recording(Path("arena"))
    assert [frame.label for frame in recording.frames] == ["floor"] * 10 + ["wall"] * 10
    (redone,) = Path("arena").glob(".redone*")
    assert open_recording(redone).frames[-1].time_s < recording.frames[10].time_s
    assert (result["ticks"], recording.camera_settings["exposure_locked"]) == (20, True)


def test_guided_recording_takes_under_four_minutes_of_pictures():
    result, _ = trike("record arena", "\n" * 11)
    labels = dict.fromkeys(frame.label for frame in open_recording(Path("arena")).frames)
    assert (list(labels), result["ticks"]) == (
        ["floor", "wall", "shadow", "obstacle", "light"],
        2200,
    )


@pytest.mark.parametrize("board", BOARDS)
def test_init_writes_a_file_that_reads_back_as_the_defaults(board):
    port = "--board-port COM3" if BOARDS[board].link == "serial" else ""
    trike(f"init --out new.toml --camera webcam --camera-device 1 --board {board} {port}")
    robot, default = Robot.read_toml(Path("new.toml")), make_robot(board)
    assert (robot.camera.device, robot.board.facts) == (1, default.board.facts)
    assert (robot.wired_inputs, robot.motors) == (default.wired_inputs, default.motors)
    assert not robot.board.accept_no_watchdog


def test_init_offers_what_is_plugged_in_and_opens_no_port(mocker):
    adapters = [
        Candidate(port, Connection(port=port), ("arduino", "lcus"), ("cmucam1", "cmucam2"))
        for port in ("COM1", 'C:\\caf\u00e9 "2"')
    ]
    mocker.patch("trike.choosing.discover", return_value=Discovery(tuple(adapters), ()))
    opening = mocker.patch("serial.serial_for_url")
    trike("init --out new.toml", "9\n2\n2\n1\n2\n")
    robot = Robot.read_toml(Path("new.toml"))
    assert (robot.camera.driver, robot.camera.port) == ("cmucam2", adapters[1].connection.port)
    assert (robot.board.driver, robot.board.port) == ("lcus", "COM1")
    opening.assert_not_called()


def test_check_saves_the_frame_rate_and_keeps_the_users_comments(benches):
    ROBOT_FILE.write_bytes(b"\xef\xbb\xbf# mine\r\n[camera]\r\ndevice = 0 # the good one\r\n")
    assert trike("check --no-motors")[0]["frame_rate_hz"] == 15
    assert ROBOT_FILE.read_text() == (
        "# mine\n[camera]\ndevice = 0 # the good one\nframe_rate_hz = 15.0\n"
    )
    assert benches[0].plant.drives == []


def test_check_fails_with_the_cause():
    result, _ = trike("check", "\nn\nn\n", status=1)
    assert "A relay stays on" in result["failure"]
    assert not Robot.read_toml(ROBOT_FILE).board.active_low


@pytest.mark.parametrize("text", ["version = 1", "[inputs]\nbump_left = 1\ndark = 3"])
@pytest.mark.parametrize("inputs", [{}, {"bump_left": 1, "stop": 3, "inverted": ["bump_left"]}])
def test_a_corrected_file_reads_back_as_corrected(text, inputs):
    ROBOT_FILE.write_text(text)
    robot = Robot.read_toml(ROBOT_FILE)
    robot = robot.replace(inputs=Inputs(**inputs), motors=robot.motors.replace(left=(2, 1)))
    update_robot_file(ROBOT_FILE, robot)
    assert Robot.read_toml(ROBOT_FILE) == robot


def test_off_opens_relays_that_were_left_closed():
    with serve_bench(make_robot("modbus", "cmucam1"), Stand()) as served:
        write_robot(served.robot, ROBOT_FILE)
        with served.lock:
            served.bench.board.set_outputs(0b0101)
        assert trike("off")[0] == {"relays_open": True}
        assert served.bench.board.outputs == 0


def test_files_writes_the_sketch_and_a_unit_that_ends_with_all_off():
    sketch, rules, unit = map(Path, trike("files out")[0]["files"])
    assert sketch.stem == sketch.parent.name and "void loop()" in sketch.read_text()
    for vendor, _ in (*BOARDS["k8055"].usb_ids, *BOARDS["hidrelay"].usb_ids):
        assert f'=="{vendor:04x}"' in rules.read_text()
    assert f"WorkingDirectory={Path.cwd()}\n" in unit.read_text()
    assert "-m trike off" in unit.read_text().split("ExecStopPost=")[1]
    if shutil.which("systemd-analyze"):
        subprocess.run(["systemd-analyze", "verify", unit], check=True)
