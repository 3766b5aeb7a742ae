"""The dcttech HID relay boards, sold as USBRelay1 to USBRelay8."""

import re

from drivers.boards.board import OneByOneDriver
from drivers.catalogue import BOARDS, board_facts
from drivers.connection import Connection
from drivers.errors import DeviceError
from drivers.usb_link import PACKET_BYTES, UsbDevice, UsbLink, claim_one, retried

ONE_ON, ONE_OFF, ALL_OFF = 0xFF, 0xFD, 0xFC


class HidRelay(OneByOneDriver[UsbLink]):
    @staticmethod
    def connect(connection: Connection) -> UsbLink:
        def fits(device: UsbDevice) -> bool:
            if not _relay_count(device):
                return False
            return connection.device is None or _board_id(device) == str(connection.device)

        name = "dcttech relay board" + (f" {connection.device}" if connection.device else "")
        device = claim_one(name, BOARDS["hidrelay"].usb_ids, fits)
        found, wanted = _relay_count(device), board_facts("hidrelay", connection).outputs
        if found < wanted:
            device.close()
            raise DeviceError(
                f"The {name} has {found} relays, not {wanted}", f"Set relays = {found}"
            )
        return device

    def read_back(self) -> int:
        return retried(self._link.get_feature)[7] & (1 << self.outputs) - 1

    def _write(self, mask: int, afresh: bool) -> None:
        if mask == self._wiring.off_mask == 0:
            self._send(ALL_OFF)
            self._levels = 0
        else:
            super()._write(mask, afresh)

    def _set(self, channel: int, level: bool) -> None:
        self._send(ONE_ON if level else ONE_OFF, channel + 1)

    def _send(self, *command: int) -> None:
        retried(lambda: self._link.set_feature(bytes(command).ljust(PACKET_BYTES, b"\0")))


def _relay_count(device: UsbDevice) -> int:
    """0 for the many other gadgets that share this USB id."""
    maker, product = device.maker_and_product()
    match = re.fullmatch(r"USBRelay([1-8])", product)
    return int(match[1]) if match and maker == "www.dcttech.com" else 0


def _board_id(device: UsbDevice) -> str:
    try:
        device.claim()
        return device.get_feature()[:5].rstrip(b"\0").decode("latin-1")
    finally:
        device.close()
