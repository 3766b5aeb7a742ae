"""robot.toml: the body, its devices and the rules that its relays follow."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from controller.documents import Document, Versioned
from drivers.catalogue import BOARDS, CAMERAS, BoardFacts, CameraFacts, Facts, board_facts
from drivers.connection import Connection

Switch = Literal["bump_left", "bump_right", "dark", "bright"]
SWITCHES: tuple[Switch, ...] = get_args(Switch)
MIRRORED_SWITCHES = {"bump_left": "bump_right", "bump_right": "bump_left"}
LIGHT_SWITCHES: tuple[Switch, ...] = ("dark", "bright")
Channel = Annotated[int, Field(ge=1, strict=True)]  # As printed on the board.

# The others carry their own relays, but for the K8055, whose outputs pull low when they are on.
_BOARDS_OF_EITHER_POLARITY = ("arduino", "gpio")


class Body(Document):
    radius_m: Annotated[float, Field(ge=0.02, le=1)] = 0.09
    wheel_base_m: Annotated[float, Field(ge=0.02, le=2)] = 0.15
    speed_m_s: Annotated[float, Field(ge=0.01, le=2)] = 0.15
    reverse_speed_ratio: Annotated[float, Field(ge=0.2, le=2)] = 1.0
    right_to_left_ratio: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    motor_lag_s: Annotated[float, Field(ge=0.01, le=3)] = 0.1


class Device(Document):
    driver: str
    port: Annotated[str, Field(min_length=1)] | None = None
    baud: Annotated[int, Field(ge=300, le=4_000_000)] | None = None
    device: int | str | None = None

    @property
    def connection(self) -> Connection:
        settings = {field.name: getattr(self, field.name, None) for field in fields(Connection)}
        return Connection(**{name: value for name, value in settings.items() if value is not None})

    def _require_driver_among(self, known: Mapping[str, Facts]) -> None:
        if self.driver not in known:
            raise ValueError(f"driver: {self.driver!r} is not one of {', '.join(known)}")
        options = known[self.driver].options
        for field in fields(Connection):
            if getattr(self, field.name, None) is not None and field.name not in options:
                raise ValueError(
                    f"{field.name}: the {self.driver} driver takes only {', '.join(options)}"
                )


class Camera(Device):
    driver: str = "webcam"
    frame_rate_hz: Annotated[float, Field(ge=1, le=1000)] | None = None
    # How much older a frame is, when it is used, than one frame period (or tick, if longer).
    delay_s: Annotated[float, Field(ge=0, le=2)] = 0.0
    height_m: Annotated[float, Field(ge=0.01, le=2)] = 0.10
    tilt_deg: Annotated[float, Field(ge=-10, le=60)] = 20.0
    horizontal_view_deg: Annotated[float, Field(ge=10, le=160)] = 60.0
    vertical_view_deg: Annotated[float, Field(ge=10, le=140)] = 47.0

    @property
    def facts(self) -> CameraFacts:
        return CAMERAS[self.driver]

    @model_validator(mode="after")
    def _fits_its_driver(self) -> Self:
        self._require_driver_among(CAMERAS)
        return self


class Board(Device):
    driver: str = "arduino"
    unit: Annotated[int, Field(ge=1, le=247)] | None = None
    timed_relay: bool | None = None
    relays: Annotated[int, Field(ge=4, le=8)] | None = None
    output_pins: tuple[Annotated[int, Field(ge=0, le=27)], ...] | None = None
    input_pins: tuple[Annotated[int, Field(ge=0, le=27)], ...] | None = None
    active_low: bool = False
    accept_no_watchdog: bool = False

    @property
    def facts(self) -> BoardFacts:
        return board_facts(self.driver, self.connection)

    @property
    def may_be_active_low(self) -> bool:
        return self.driver in _BOARDS_OF_EITHER_POLARITY

    @model_validator(mode="after")
    def _fits_its_driver(self) -> Self:
        self._require_driver_among(BOARDS)
        if self.active_low and not self.may_be_active_low:
            raise ValueError(
                f"active_low: would turn all-off into all-on on a {self.driver}; remove it"
            )
        _require_distinct("pin", [*self.connection.output_pins, *self.connection.input_pins])
        return self


class Motors(Document):
    """Each motor's two relays: forward and reverse, or else enable and direction."""

    wiring: Literal["two-spdt", "enable-direction"] = "two-spdt"
    left: tuple[Channel, Channel] = (1, 2)
    right: tuple[Channel, Channel] = (3, 4)
    inverted: tuple[Literal["left", "right"], ...] = ()  # Motors whose leads are swapped.

    @model_validator(mode="after")
    def _shares_no_relay(self) -> Self:
        _require_distinct("relay", [*self.left, *self.right])
        return self


class Inputs(Document):
    """The input that each switch is wired to. One that is left out is not fitted."""

    bump_left: Channel | None = None
    bump_right: Channel | None = None
    dark: Channel | None = None
    bright: Channel | None = None
    stop: Channel | None = None  # Normally closed, so that a broken wire stops the robot too.
    inverted: tuple[Switch, ...] = ()  # Switches that open when they are active.

    @property
    def channels(self) -> dict[str, int]:
        return self.model_dump(exclude={"inverted"}, exclude_none=True)

    @model_validator(mode="after")
    def _shares_no_input(self) -> Self:
        _require_distinct("input", list(self.channels.values()))
        return self


class LightSensor(Document):
    # The outputs that calibration saw switch in their own light, and in no other.
    proved: tuple[Literal["dark", "bright"], ...] = ()


class Switching(Document):
    tick_hz: Annotated[float, Field(ge=2, le=100)] = 10.0
    hold_s: Annotated[float, Field(ge=0, le=2)] = 0.2
    rest_s: Annotated[float, Field(ge=0, le=2)] = 0.1


class Limits(Document):
    """Past these the robot stops with a fault, and a simulated trial fails."""

    push_s: Annotated[float, Field(gt=0)] = 3.0
    reverse_s: Annotated[float, Field(gt=0)] = 8.0
    # Chatter: a relay may run `burst_cycles` ahead of this rate, which is twice its rating.
    cycles_per_minute: Annotated[float, Field(gt=0)] = 60.0
    burst_cycles: Annotated[float, Field(ge=1)] = 20.0
    frozen_picture_s: Annotated[float, Field(gt=0)] = 3.0


class Robot(Versioned):
    body: Body = Body()
    camera: Camera = Field(default_factory=Camera)
    board: Board = Field(default_factory=Board)
    motors: Motors = Field(default_factory=Motors)
    inputs: Inputs | None = None
    light_sensor: LightSensor = LightSensor()
    switching: Switching = Switching()
    limits: Limits = Limits()

    @property
    def frame_rate_hz(self) -> float:
        return self.camera.frame_rate_hz or self.camera.facts.frame_rate_hz

    @property
    def write_time_s(self) -> float:
        """How long the board takes to carry out a command."""
        return self.board.facts.write_time_s

    @property
    def wired_inputs(self) -> Inputs:
        """Unless told otherwise, the switches are on the first inputs that the board has."""
        if self.inputs is not None:
            return self.inputs
        channels = range(1, self.board.facts.inputs + 1)
        return Inputs.model_validate(dict(zip(SWITCHES, channels, strict=False)))

    @property
    def switches(self) -> tuple[Switch, ...]:
        """The switches that are wired to the board."""
        channels = self.wired_inputs.channels
        return tuple(switch for switch in SWITCHES if switch in channels)

    @property
    def finest_retina(self) -> tuple[int, int]:
        """The most columns and rows that the camera delivers while driving."""
        return self.camera.facts.finest_image

    @model_validator(mode="after")
    def _fits_its_board(self) -> Self:
        facts = self.board.facts
        if (relay := max(*self.motors.left, *self.motors.right)) > facts.outputs:
            raise ValueError(f"motors: use relay {relay}, but the board has {facts.outputs}")
        for name, channel in self.wired_inputs.channels.items():
            if channel > facts.inputs:
                raise ValueError(
                    f"inputs.{name}: is {channel}, but the board has {facts.inputs} inputs"
                )
        return self


def _require_distinct(kind: str, numbers: list[int]) -> None:
    for number in numbers:
        if numbers.count(number) > 1:
            raise ValueError(f"{kind} {number} is used twice")
