"""robot.toml: the body, its devices and the rules that its relays follow."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from controller.documents import Document, Versioned

Switch = Literal["bump_left", "bump_right", "dark", "bright"]
SWITCHES: tuple[Switch, ...] = get_args(Switch)


class Body(Document):
    radius_m: Annotated[float, Field(ge=0.02, le=1)] = 0.09
    wheel_base_m: Annotated[float, Field(ge=0.02, le=2)] = 0.15
    speed_m_s: Annotated[float, Field(ge=0.01, le=2)] = 0.15
    reverse_speed_ratio: Annotated[float, Field(ge=0.2, le=2)] = 1.0
    right_to_left_ratio: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    motor_lag_s: Annotated[float, Field(ge=0.01, le=3)] = 0.1


class Camera(Document):
    driver: str = "webcam"
    height_m: Annotated[float, Field(ge=0.01, le=2)] = 0.10
    tilt_deg: Annotated[float, Field(ge=-10, le=60)] = 20.0
    horizontal_view_deg: Annotated[float, Field(ge=10, le=160)] = 60.0
    vertical_view_deg: Annotated[float, Field(ge=10, le=140)] = 47.0


class Board(Document):
    driver: str = "arduino"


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


class Robot(Versioned):
    body: Body = Body()
    camera: Camera = Camera()
    board: Board = Board()
    switching: Switching = Switching()
    limits: Limits = Limits()

    @property
    def frame_rate_hz(self) -> float:
        return 10.0

    @property
    def write_time_s(self) -> float:
        """How long the board takes to carry out a command."""
        return 0.0

    @property
    def switches(self) -> tuple[Switch, ...]:
        """The switches that are wired to the board."""
        return SWITCHES

    @property
    def finest_retina(self) -> tuple[int, int]:
        """The most columns and rows that the camera delivers while driving."""
        return (64, 48)
