"""The Velleman K8055 and K8055N. An output that is 1 is pulled to ground."""

from drivers.boards.board import BoardDriver
from drivers.catalogue import BOARDS
from drivers.connection import Connection
from drivers.errors import DeviceError
from drivers.usb_link import PACKET_BYTES, UsbLink, claim_one, retried

SET_OUTPUTS = 0x05
INPUT_BITS = (0x10, 0x20, 0x01, 0x40, 0x80)  # Where I1 to I5 are in a report's first byte.


class K8055(BoardDriver[UsbLink]):
    @staticmethod
    def connect(connection: Connection) -> UsbLink:
        ids = BOARDS["k8055"].usb_ids
        if connection.device is None:
            return claim_one("K8055", ids)
        if connection.device not in range(len(ids)):
            raise DeviceError(
                f"A K8055 cannot have the address {connection.device!r}",
                "Set `device` to 0, 1, 2 or 3, as its jumpers SK5 and SK6 say",
            )
        return claim_one(f"K8055 at address {connection.device}", [ids[int(connection.device)]])

    def read_inputs(self) -> int:
        retried(self._link.read)  # The board filled this report just after the last was read.
        report = retried(self._link.read)
        return sum(1 << channel for channel, bit in enumerate(INPUT_BITS) if report[0] & bit)

    def _write(self, mask: int, afresh: bool) -> None:
        retried(lambda: self._link.write(bytes([SET_OUTPUTS, mask]).ljust(PACKET_BYTES, b"\0")))
