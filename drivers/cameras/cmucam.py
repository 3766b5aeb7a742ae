"""What the CMUcams share: the command line, telling the models apart, and mean colours."""

import re
from abc import abstractmethod
from contextlib import suppress
from typing import ClassVar

import numpy as np

from drivers.cameras.camera import Camera, Image, Settings
from drivers.clock import Clock
from drivers.errors import DeviceError
from drivers.serial_link import BITS_PER_BYTE, SerialLink, ask

DARKEST, BRIGHTEST = 16, 240  # The range of a CMUcam1's or CMUcam2's pixels.
_FULL_RANGE = np.interp(range(256), [DARKEST, BRIGHTEST], [0, 255]).round().astype(np.uint8)

_POLL_S = 0.005
_QUIET_S = 0.1
_WAKE_S = 8.0  # Outlasts a whole frame in flight, a slow boot and a half-sent raw command.
_REPLY_S = 1.0
_RESET_S = 3.0
_SETTLE_S = 5.0
_LOST_S = 2.0
_RAW_RESET = b"RS\0"

_PROMPT = rb"(?<!MSG)(?<!ERR):\Z"
_REPLY = re.compile(rb"(?:ACK|NCK)\r.*" + _PROMPT, re.DOTALL)
_BANNER = re.compile(rb"CMUcam(\d?) v\d")
_ERROR = re.compile(rb"ERR: ([ -~]+)\r")
_BANNER_AND_PROMPT = re.compile(_BANNER.pattern + rb".*" + _PROMPT, re.DOTALL)


def full_range(pixels: Image) -> Image:
    return _FULL_RANGE[pixels]


def _notice_trouble(received: bytes) -> None:
    if _BANNER.search(received):
        raise DeviceError(
            "The camera restarted and lost its settings", "Power it apart from the motors"
        )
    if error := _ERROR.search(received):
        raise DeviceError(
            f"The camera reports: {error[1].decode()}",
            "Check that its sensor is seated, and switch it off and on",
        )


class Cmucam(Camera):
    MODEL: ClassVar[int]
    AUTOMATIC: ClassVar[tuple[str, ...]] = ("CR 18 44 19 33",)
    LOCKED: ClassVar[tuple[str, ...]] = ("CR 18 40 19 32",)
    LOCKS_EXPOSURE: ClassVar[bool] = True

    def __init__(self, link: SerialLink, clock: Clock) -> None:
        super().__init__(clock, _POLL_S)
        self._link = link
        self._received = b""
        self._running = False
        self._polled_s = self._good_s = clock.now()

    def _begin(self) -> None:
        # Models give the same letters different jobs: RM deletes a file on a CMUcam4.
        self._wake()
        model = self._model("GV", _REPLY_S / 2) or self._model("RS", _RESET_S)
        if model is None:
            raise self._no_answer()
        if model != self.MODEL:
            raise DeviceError(
                f"The camera on {self._link.name} is a CMUcam{model}, not a CMUcam{self.MODEL}",
                f'Set driver = "cmucam{model}" under [camera]',
            )
        if self._model("RS", _RESET_S) is None:  # Forget what another program set.
            raise self._no_answer()

    def _poll(self) -> None:
        now_s = self._clock.now()
        if not self._running:
            self._running, self._received = True, b""
            self._polled_s = self._good_s = now_s
            self._request()
        news = self._link.read()
        self._received += news
        if news:
            _notice_trouble(self._received)
        # News came after the last poll, however long ago that was: a frame is never flattered.
        self._take(bool(news), self._polled_s)
        self._polled_s = now_s
        if now_s - self._good_s > _LOST_S:
            raise DeviceError(
                f"The camera on {self._link.name} has sent no good picture for {_LOST_S:g} s",
                "Check its cable and its power, and keep the cable away from the motors",
            )

    def _publish(self, image: Image, captured_s: float) -> None:
        self._good_s = self._clock.now()
        super()._publish(image, captured_s)

    def _lock(self) -> Settings:
        self._wake()
        self._command(*self.AUTOMATIC)
        self._clock.sleep(_SETTLE_S)
        self._command(*self.LOCKED)
        return {"exposure_locked": self.LOCKS_EXPOSURE, "white_balance_locked": True}

    def _release(self) -> None:
        if self._running:
            with suppress(DeviceError):
                self._link.write(b"\r")  # Ends a stream.
        self._link.close()

    def _command(self, *commands: str) -> None:
        for command in commands:
            reply = self._ask(command, _REPLY, _REPLY_S)
            if reply is None:
                raise self._no_answer()
            _notice_trouble(reply[0])
            if reply[0].startswith(b"NCK"):
                raise DeviceError(
                    f"The camera refused {command!r}",
                    "Check its firmware, and keep its cable away from the motors",
                )

    def _model(self, command: str, timeout_s: float) -> int | None:
        banner = self._ask(command, _BANNER_AND_PROMPT, timeout_s)
        return int(banner[1] or 1) if banner else None

    def _ask(
        self, command: str, reply: re.Pattern[bytes], timeout_s: float
    ) -> re.Match[bytes] | None:
        request = f"{command}\r".encode()
        return ask(self._link, self._clock, request, reply.search, timeout_s, tries=2)

    def _wake(self) -> None:
        """Bring the camera to its prompt, whatever it was doing."""
        self._running = False
        deadline_s = self._clock.now() + _WAKE_S
        answer = None
        while self._clock.now() < deadline_s:
            self._link.write(b"\r")
            earlier, answer = answer, self._drain()
            if answer in (b"ACK\r:", b":") and earlier:
                return
            if earlier == b"" and answer in (b"NCK\r:", b":"):  # Our \r's made a raw command.
                self._link.write(_RAW_RESET)
                self._drain()
        raise self._no_answer()

    def _drain(self) -> bytes:
        """What comes before a silence. Gives up on a stream that missed its stop."""
        received = b""
        for _ in range(5):
            self._clock.sleep(_QUIET_S)
            if not (news := self._link.read()):
                break
            received += news
        return received

    def _no_answer(self) -> DeviceError:
        return DeviceError(
            f"No CMUcam answers on {self._link.name} at {self._link.baud} baud",
            "Check the port, the camera's model, power and baud rate, and switch it off and on",
        )

    @abstractmethod
    def _request(self) -> None:
        """Ask for pictures."""

    @abstractmethod
    def _take(self, has_news: bool, since_s: float) -> None:
        """Use up what is complete in `_received`."""


class MeanColourCmucam(Cmucam):
    """A one-pixel retina, from the stream of `S` packets that `GM` starts."""

    FIELDS: ClassVar[int]

    def _request(self) -> None:
        self._link.write(b"GM\r")

    def _take(self, has_news: bool, since_s: float) -> None:
        *lines, self._received = self._received.split(b"\r")
        for line in reversed(lines):
            if (means := parse_means(line, self.FIELDS)) is not None:
                wire_s = len(line) * BITS_PER_BYTE / self._link.baud
                self._publish(self._scaled(means), since_s - wire_s)
                return

    def _scaled(self, means: Image) -> Image:
        return means


def parse_means(line: bytes, fields: int) -> Image | None:
    """The pixel in an `S` packet. None for any other line, or a damaged one."""
    if not re.fullmatch(rb":?S(?: \d{1,3}){%d} ?" % fields, line):
        return None
    numbers = [int(word) for word in line.split()[1:]]
    return np.array([[numbers[:3]]], np.uint8) if max(numbers) <= 255 else None
