"""Looks: real samples of the empty arena and of each surface, small enough to travel."""

import base64
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainSerializer, PlainValidator

from controller.documents import Document

COLUMNS, ROWS = 16, 12
MAX_SAMPLES = 64


def _samples(*shape: int) -> PlainValidator:
    def validate(value: object) -> NDArray[np.uint8]:
        if isinstance(value, str):
            value = np.frombuffer(base64.b64decode(value, validate=True), np.uint8)
        if not isinstance(value, np.ndarray) or value.dtype != np.uint8 or not value.size:
            raise ValueError("must hold at least one sample of 8-bit RGB")
        return value.reshape(-1, *shape)

    return PlainValidator(validate)


_AS_BASE64 = PlainSerializer(lambda samples: base64.b64encode(samples.tobytes()).decode())
Frames = Annotated[NDArray[np.uint8], _samples(ROWS, COLUMNS, 3), _AS_BASE64]
Strips = Annotated[NDArray[np.uint8], _samples(COLUMNS, 3), _AS_BASE64]


class Looks(Document):
    """What was recorded. The simulator gives whatever is missing a built-in look."""

    # Whole frames of the empty arena, with floor wherever they look below the horizon.
    backgrounds: Frames | None = None
    # For each surface, one strip of its own pixels, left to right, from each of several frames.
    surfaces: dict[str, Strips] = Field(default_factory=dict)
    # Standard deviation of one cell from frame to frame, as a share of full scale.
    noise: Annotated[float, Field(ge=0, le=1)] = 0.01
    # Standard deviation of a whole frame's brightness over time, as a share of its mean.
    exposure_drift: Annotated[float, Field(ge=0, le=1)] = 0.03
