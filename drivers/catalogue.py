"""Every driver by name: its facts, and how to open it. A driver is imported only when opened.

board = open_board("arduino", Connection(port="/dev/ttyACM0"), SystemClock(), off_mask=0)

clock = SimulatedClock()
emulator = emulate_board("arduino", clock)
board = open_board("arduino", Connection(), clock, off_mask=0, emulator=emulator)
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from drivers.boards.board import Board, Outputs
from drivers.clock import Clock, SimulatedClock
from drivers.connection import Connection
from drivers.errors import DeviceError

if TYPE_CHECKING:
    from drivers.cameras.camera import Camera
    from drivers.emulators.emulator import BoardEmulator, CameraEmulator, Inputs, Scene


@dataclass(frozen=True, kw_only=True)
class Facts:
    """Times and rates are worked out from wire speeds; none was measured on a device."""

    title: str
    class_name: str
    link: Literal["serial", "usb", "video", "gpio"]  # A serial device needs a `port`.
    options: tuple[str, ...]  # The fields of Connection that the driver reads.
    baud: int = 0
    usb_ids: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True, kw_only=True)
class CameraFacts(Facts):
    frame_rate_hz: float
    finest_image: tuple[int, int]  # Columns and rows, while driving.
    latency_s: float  # How old a frame is when it arrives.


@dataclass(frozen=True, kw_only=True)
class BoardFacts(Facts):
    outputs: int
    inputs: int
    write_time_s: float  # For a command that changes four relays.
    read_time_s: float = 0.0  # For the inputs, and again for read-back.
    expires_s: float | None = None  # Outputs go off by themselves this long after a write.
    reads_back: bool  # Some LCUS boards do not, and their `read_back` gives None.
    simultaneous: bool  # Whether the relays of one command switch together.


_SERIAL = ("port", "baud")
_CH340, _FTDI, _CP210X = (0x1A86, 0x7523), (0x0403, 0x6001), (0x10C4, 0xEA60)
_ARDUINOS = (
    *((0x2341, product) for product in (0x0043, 0x0001, 0x0243, 0x006A)),
    (0x2A03, 0x0043),
)

CAMERAS = {
    "webcam": CameraFacts(
        title="USB webcam",
        class_name="Webcam",
        link="video",
        options=("device",),
        frame_rate_hz=10.0,  # What can be relied on in dim light; most give 30.
        finest_image=(160, 120),
        latency_s=0.0,
    ),
    "cmucam1": CameraFacts(
        title="CMUcam1",
        class_name="Cmucam1",
        link="serial",
        options=_SERIAL,
        baud=115200,
        frame_rate_hz=16.0,
        finest_image=(1, 1),
        latency_s=0.01,
    ),
    "cmucam2": CameraFacts(
        title="CMUcam2, or a CMUcam3 that emulates it",
        class_name="Cmucam2",
        link="serial",
        options=_SERIAL,
        baud=115200,
        frame_rate_hz=7.0,
        finest_image=(17, 17),
        latency_s=0.08,
    ),
    "cmucam4": CameraFacts(
        title="CMUcam4",
        class_name="Cmucam4",
        link="serial",
        options=("port",),
        baud=19200,
        frame_rate_hz=30.0,
        finest_image=(1, 1),
        latency_s=0.03,
    ),
}

BOARDS = {
    "arduino": BoardFacts(
        title="Arduino with the trike sketch",
        class_name="Arduino",
        link="serial",
        options=("port",),
        baud=115200,
        usb_ids=(*_ARDUINOS, _CH340, _FTDI),
        outputs=8,
        inputs=6,
        write_time_s=0.002,
        read_time_s=0.002,
        expires_s=0.25,
        reads_back=True,
        simultaneous=True,
    ),
    "modbus": BoardFacts(
        title="Waveshare-style Modbus RTU relay board",
        class_name="Modbus",
        link="serial",
        options=(*_SERIAL, "unit", "relays", "timed_relay"),
        baud=9600,
        usb_ids=(_CH340, _FTDI, _CP210X),
        outputs=8,
        inputs=8,
        write_time_s=0.027,
        read_time_s=0.023,
        reads_back=True,
        simultaneous=True,
    ),
    "k8055": BoardFacts(
        title="Velleman K8055",
        class_name="K8055",
        link="usb",
        options=("device",),
        usb_ids=tuple((0x10CF, 0x5500 + address) for address in range(4)),
        outputs=8,
        inputs=5,
        write_time_s=0.02,
        read_time_s=0.04,
        reads_back=False,
        simultaneous=True,
    ),
    "lcus": BoardFacts(
        title="LCUS serial relay board",
        class_name="Lcus",
        link="serial",
        options=("port", "relays"),
        baud=9600,
        usb_ids=(_CH340,),
        outputs=4,
        inputs=0,
        write_time_s=0.2,
        read_time_s=0.1,
        reads_back=True,
        simultaneous=False,
    ),
    "hidrelay": BoardFacts(
        title="dcttech HID relay board",
        class_name="HidRelay",
        link="usb",
        options=("device", "relays"),
        usb_ids=((0x16C0, 0x05DF),),
        outputs=4,
        inputs=0,
        write_time_s=0.02,
        read_time_s=0.005,
        reads_back=True,
        simultaneous=False,
    ),
    "gpio": BoardFacts(
        title="Raspberry Pi pins",
        class_name="Gpio",
        link="gpio",
        options=("output_pins", "input_pins"),
        outputs=4,
        inputs=5,
        write_time_s=0.0,
        reads_back=True,
        simultaneous=False,
    ),
}


def board_facts(driver: str, connection: Connection) -> BoardFacts:
    """The facts of a board as it is set up, which may differ from those in BOARDS."""
    facts = BOARDS[driver]
    if "output_pins" in facts.options:
        return replace(
            facts, outputs=len(connection.output_pins), inputs=len(connection.input_pins)
        )
    if "relays" in facts.options and connection.relays:
        facts = replace(
            facts, outputs=connection.relays, inputs=min(facts.inputs, connection.relays)
        )
    if "timed_relay" in facts.options and connection.timed_relay:
        return replace(facts, outputs=facts.outputs - 1, expires_s=0.35, write_time_s=0.052)
    return facts


def open_board(
    driver: str,
    connection: Connection,
    clock: Clock,
    off_mask: int,
    *,
    enable_mask: int = 0,
    emulator: BoardEmulator | None = None,
) -> Board:
    """Open a board, or its emulator, and write all-off. An Arduino takes 2 s to restart.

    `off_mask` has a 1 for each active-low output. `enable_mask` marks the enable relays of
    enable-and-direction wiring, which a board that switches one by one opens first.
    """
    facts = board_facts(driver, connection)
    kind = _load("boards", driver, facts.class_name)
    link = _link(kind, facts, connection, emulator)
    outputs = Outputs(facts.outputs, off_mask, enable_mask)
    board: Board = kind(link, connection, clock, outputs).start()
    return board


def open_camera(
    driver: str, connection: Connection, clock: Clock, *, emulator: CameraEmulator | None = None
) -> Camera:
    """Open a camera, or its emulator, and wait for its first good frame."""
    facts = CAMERAS[driver]
    kind = _load("cameras", driver, facts.class_name)
    camera: Camera = kind(_link(kind, facts, connection, emulator), clock).start()
    return camera


def emulate_board(
    driver: str,
    clock: SimulatedClock,
    inputs: Inputs = lambda: 0,
    *,
    off_mask: int = 0,
    connection: Connection | None = None,
) -> BoardEmulator:
    kind = _load("emulators", driver, f"{BOARDS[driver].class_name}Emulator")
    emulator: BoardEmulator = kind(clock, connection or Connection(), inputs, off_mask)
    return emulator


def emulate_camera(driver: str, clock: SimulatedClock, scene: Scene) -> CameraEmulator:
    kind = _load("emulators", driver, f"{CAMERAS[driver].class_name}Emulator")
    emulator: CameraEmulator = kind(clock, scene)
    return emulator


def _load(package: str, driver: str, class_name: str) -> Any:
    return getattr(import_module(f"drivers.{package}.{driver}"), class_name)


def _link(
    kind: Any, facts: Facts, connection: Connection, emulator: BoardEmulator | CameraEmulator | None
) -> Any:
    baud = connection.baud or facts.baud
    if emulator:
        return emulator.cable.open(baud)
    if facts.link != "serial":
        return kind.connect(connection)
    if not connection.port:
        raise DeviceError(f"The {facts.title} has no port", "Set `port`; `trike init` lists them")
    from drivers.serial_link import SerialPort

    return SerialPort(connection.port, baud)
