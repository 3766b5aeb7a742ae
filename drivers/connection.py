"""Where a device is, and how it is set up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Connection:
    """The catalogue's `options` say which of these a driver reads. None means its default."""

    port: str | None = None  # Any pyserial port or URL.
    baud: int | None = None
    # A webcam's index or path, a K8055's address (0 to 3), or a HID relay's five-letter id.
    device: int | str | None = None
    unit: int = 1  # The Modbus address.
    timed_relay: bool = False  # Modbus: the last relay feeds the motors and opens by itself.
    relays: int | None = None  # How many an LCUS, HID or Modbus board has: 8 at most.
    output_pins: tuple[int, ...] = (17, 27, 22, 23)  # BCM numbers, channel by channel.
    input_pins: tuple[int, ...] = (5, 6, 13, 19, 26)
