"""Whether a port's name still means the device that it meant."""

from pathlib import Path

from serial.tools import list_ports


def port_identity(port: str | None) -> object:
    """Numbered names are handed out again, and a stranger's device must be sent nothing."""
    if port is None or Path(port).is_symlink():  # A link was named for the device.
        return port
    for listed in list_ports.comports():
        if listed.device == port and listed.vid is not None:
            return listed.vid, listed.pid, listed.serial_number
    return Path(port).stat().st_ctime_ns if Path(port).exists() else None
