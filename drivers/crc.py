"""The CRC-16 of Modbus, which the Arduino's frames use too."""


def sealed(body: bytes) -> bytes:
    """`body` and its CRC, low byte first."""
    crc = 0xFFFF
    for byte in body:
        crc = crc >> 8 ^ _TABLE[(crc ^ byte) & 0xFF]
    return body + crc.to_bytes(2, "little")


def find_sealed(received: bytes, start: bytes, body_bytes: int) -> bytes | None:
    """The first whole, undamaged frame that begins with `start`, without its CRC."""
    at = received.find(start)
    while 0 <= at <= len(received) - body_bytes - 2:
        body = received[at : at + body_bytes]
        if received.startswith(sealed(body), at):
            return body
        at = received.find(start, at + 1)
    return None


def _remainder(value: int) -> int:
    for _ in range(8):
        value = value >> 1 ^ (0xA001 if value & 1 else 0)
    return value


_TABLE = [_remainder(byte) for byte in range(256)]
