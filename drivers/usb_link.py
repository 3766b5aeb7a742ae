"""A USB device, and the real one behind pyusb."""

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Protocol, TypeVar

import usb.core
import usb.util

from drivers.errors import DeviceError

UsbId = tuple[int, int]  # Vendor and product.

TIMEOUT_S = 0.06
_TIMEOUT_MS = round(TIMEOUT_S * 1000)
_INTERFACE = 0
_OUT_ENDPOINT, _IN_ENDPOINT = 0x01, 0x81
_SET_REPORT = (0x20, 0x09, 0x0300, _INTERFACE)
_GET_REPORT = (0xA0, 0x01, 0x0300, _INTERFACE)
PACKET_BYTES = 8
_TRIES = 3

Result = TypeVar("Result")


class UsbLink(Protocol):
    """A HID device with 8-byte packets. A transfer that fails raises DeviceError."""

    name: str

    def write(self, packet: bytes) -> None:
        """Send to the interrupt endpoint."""

    def read(self) -> bytes:
        """Receive from the interrupt endpoint."""

    def set_feature(self, packet: bytes) -> None: ...

    def get_feature(self) -> bytes: ...

    def close(self) -> None: ...


def retried(transfer: Callable[[], Result]) -> Result:
    """A relay's spark can spoil a transfer without harming the next."""
    for _ in range(_TRIES - 1):
        with suppress(DeviceError):
            return transfer()
    return transfer()


def usb_lost(name: str) -> DeviceError:
    return DeviceError(
        f"The USB device {name} has stopped answering",
        "Check its cable. If it happens as a motor switches, give the motors a supply of their "
        "own and fit a suppressor across each",
    )


def udev_rule(usb_id: UsbId) -> str:
    return (
        f'SUBSYSTEM=="usb", ATTR{{idVendor}}=="{usb_id[0]:04x}", '
        f'ATTR{{idProduct}}=="{usb_id[1]:04x}", GROUP="plugdev", MODE="0660"'
    )


def find_usb(ids: Sequence[UsbId]) -> list["UsbDevice"]:
    """The devices with these ids. None is opened or taken from its kernel driver."""
    try:
        devices = list(usb.core.find(find_all=True))
    except usb.core.NoBackendError as error:
        raise DeviceError(
            "libusb is not installed",
            "Install it: libusb-1.0-0 on Debian, `brew install libusb` on macOS, or libusb "
            "and the WinUSB driver on Windows",
        ) from error
    except OSError as error:
        raise DeviceError(f"Cannot list USB devices: {error}", "Check access to USB") from error
    return [UsbDevice(each) for each in devices if (each.idVendor, each.idProduct) in ids]


def claim_one(
    name: str, ids: Sequence[UsbId], fits: Callable[["UsbDevice"], bool] = lambda _: True
) -> "UsbDevice":
    """Claim the only device that fits. Strangers that share its id are left alone."""
    devices = [device for device in find_usb(ids) if fits(device)]
    if not devices:
        raise DeviceError(f"Found no {name} on USB", "Plug it in; `trike init` lists what is there")
    if len(devices) > 1:
        raise DeviceError(
            f"Found more than one {name} on USB",
            "Say which with `device` under [board], or unplug the others",
        )
    try:
        devices[0].claim()
    except DeviceError:
        devices[0].close()
        raise
    return devices[0]


class UsbDevice:
    def __init__(self, device: Any) -> None:
        self._device = device
        self.usb_id: UsbId = (device.idVendor, device.idProduct)
        self.name = f"{device.idVendor:04x}:{device.idProduct:04x}"

    def maker_and_product(self) -> tuple[str, str]:
        with self._explaining():
            return self._device.manufacturer or "", self._device.product or ""

    def claim(self) -> None:
        with self._explaining():
            with suppress(NotImplementedError):  # Windows has no kernel driver to detach.
                if self._device.is_kernel_driver_active(_INTERFACE):
                    self._device.detach_kernel_driver(_INTERFACE)
            self._device.set_configuration()
            usb.util.claim_interface(self._device, _INTERFACE)

    def write(self, packet: bytes) -> None:
        with self._explaining():
            self._require_whole(self._device.write(_OUT_ENDPOINT, packet, _TIMEOUT_MS))

    def read(self) -> bytes:
        with self._explaining():
            packet = bytes(self._device.read(_IN_ENDPOINT, PACKET_BYTES, _TIMEOUT_MS))
        self._require_whole(len(packet))
        return packet

    def set_feature(self, packet: bytes) -> None:
        with self._explaining():
            self._require_whole(self._device.ctrl_transfer(*_SET_REPORT, packet, _TIMEOUT_MS))

    def get_feature(self) -> bytes:
        with self._explaining():
            packet = bytes(self._device.ctrl_transfer(*_GET_REPORT, PACKET_BYTES, _TIMEOUT_MS))
        self._require_whole(len(packet))
        return packet

    def close(self) -> None:
        with suppress(OSError):
            usb.util.dispose_resources(self._device)

    def _require_whole(self, byte_count: int) -> None:
        if byte_count != PACKET_BYTES:
            raise usb_lost(self.name)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            code = getattr(error, "errno", None)
            # Without permission, reading a string raises a ValueError about a "langid".
            if code in (errno.EACCES, errno.EPERM) or isinstance(error, ValueError):
                raise DeviceError(
                    f"No permission to use the USB device {self.name}",
                    f"Put the line {udev_rule(self.usb_id)} in /etc/udev/rules.d/99-trike.rules, "
                    "run `sudo udevadm control --reload-rules` and plug it in again",
                ) from error
            if code == errno.EBUSY:
                raise DeviceError(
                    f"The USB device {self.name} is busy", "Close the program that holds it"
                ) from error
            raise usb_lost(self.name) from error
