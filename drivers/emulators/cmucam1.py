"""A CMUcam1."""

from drivers.emulators.cmucam import CmucamEmulator


class Cmucam1Emulator(CmucamEmulator):
    FRAME_S = 1 / 16.7
    banner = b"CMUcam v1.12"
    knows_version = False  # Whether a real one answers GV is unconfirmed.

    def _obey(self, name: bytes, numbers: list[int]) -> bool:
        match name, numbers:
            case b"GV", _ if not self.knows_version:
                return False
            case b"CR", _ if len(numbers) % 2 == 0:
                self.registers.update(zip(numbers[::2], numbers[1::2], strict=True))
            case b"RM", [bits]:
                self.raw_mode = bits
            case _:
                return super()._obey(name, numbers)
        self._acknowledge()
        return True
