"""What is plugged in that might be a camera or a board. Nothing is opened, and nothing sent."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from serial.tools import list_ports

from drivers.catalogue import BOARDS, CAMERAS
from drivers.connection import Connection
from drivers.errors import DeviceError
from drivers.usb_link import find_usb


@dataclass(frozen=True)
class Candidate:
    """The drivers are guesses, likeliest first: unrelated devices share USB ids."""

    description: str
    connection: Connection
    boards: tuple[str, ...] = ()
    cameras: tuple[str, ...] = ()


@dataclass(frozen=True)
class Discovery:
    candidates: tuple[Candidate, ...]
    notes: tuple[str, ...]  # Why something may be missing, and the cure.


def discover(root: Path = Path("/")) -> Discovery:
    """`root` is where Linux's /dev, /sys and /proc are found."""
    notes = []
    ports = list(_serial_ports(root))
    if not ports:
        notes.append(
            "Found no serial port. If a CH340 device is plugged in on Linux, the braille "
            "service brltty may have taken it: remove that package unless you use it."
        )
    try:
        usb_boards = list(_usb_boards())
    except DeviceError as error:
        usb_boards = []
        notes.append(f"K8055 and HID boards were not looked for. {error}")
    return Discovery((*ports, *usb_boards, *_pins(root), *_webcams(root)), tuple(notes))


def _serial_ports(root: Path) -> Iterator[Candidate]:
    boards = {name: facts for name, facts in BOARDS.items() if facts.link == "serial"}
    cameras = tuple(name for name, facts in CAMERAS.items() if facts.link == "serial")
    for port in sorted(list_ports.comports(), key=lambda port: (port.vid is None, port.device)):
        likely = tuple(name for name in boards if (port.vid, port.pid) in boards[name].usb_ids)
        is_arduino = likely == ("arduino",)  # Any other port may be an adapter to anything.
        yield Candidate(
            f"{port.device}: {port.description}",
            Connection(
                port=_lasting_name(root / "dev/serial/by-id", Path(port.device).name) or port.device
            ),
            boards=likely or tuple(boards),
            cameras=() if is_arduino else cameras,
        )


def _usb_boards() -> Iterator[Candidate]:
    for name, facts in BOARDS.items():
        if facts.link == "usb":
            for device in find_usb(facts.usb_ids):
                # A K8055's address is in its product id.
                address = facts.usb_ids.index(device.usb_id) if len(facts.usb_ids) > 1 else None
                description = f"USB {device.name}: {facts.title}"
                yield Candidate(description, Connection(device=address), boards=(name,))


def _pins(root: Path) -> Iterator[Candidate]:
    model = root / "proc/device-tree/model"
    if model.is_file() and model.read_bytes().startswith(b"Raspberry Pi"):
        yield Candidate(BOARDS["gpio"].title, Connection(), boards=("gpio",))


def _webcams(root: Path) -> Iterator[Candidate]:
    if sys.platform != "linux":  # Elsewhere a camera shows itself only when opened.
        yield Candidate("The first webcam, if any", Connection(device=0), cameras=("webcam",))
        return
    for node in sorted(root.glob("sys/class/video4linux/video*")):
        # A webcam's second node holds no video, and a Pi's codecs are nodes too.
        is_usb = "usb" in str((node / "device").resolve().relative_to(root.resolve()))
        if is_usb and (node / "index").read_text().strip() == "0":
            name = (node / "name").read_text(errors="replace").strip()
            path = _lasting_name(root / "dev/v4l/by-id", node.name) or f"/dev/{node.name}"
            yield Candidate(f"{node.name}: {name}", Connection(device=path), cameras=("webcam",))


def _lasting_name(folder: Path, node_name: str) -> str | None:
    """Numbered names can swap between boots; the links in a by-id folder do not."""
    links = (link for link in sorted(folder.glob("*")) if link.resolve().name == node_name)
    return next(map(str, links), None)
