"""Looks: real samples of the empty arena and of each surface, small enough to travel."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from controller.documents import Document
from robot.byte_arrays import AS_BASE64, items_of

COLUMNS, ROWS = 16, 12
MAX_SAMPLES = 64

Frames = Annotated[NDArray[np.uint8], items_of(ROWS, COLUMNS, 3), AS_BASE64]
Strips = Annotated[NDArray[np.uint8], items_of(COLUMNS, 3), AS_BASE64]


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
