"""A cheap camera with its exposure locked: soft, noisy, and darker towards the corners."""

import math
from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from robot.description import Camera
from sim.layout import Placed, Pose
from sim.twin.renderer import HEIGHT, WIDTH, Model, Viewpoint, renderer
from sim.twin.rooms import Room
from sim.twin.scenery import Scenery

COLUMNS, ROWS = WIDTH // 2, HEIGHT // 2
CORNER_DIMMING = 0.22
BLUR_PIXELS = 0.65
NOISE_IN_BLACK, NOISE_IN_WHITE = 2.0, 4.0  # standard deviations, of 255
FLICKER = 0.006
NEAR_M, FAR_ARENAS = 0.01, 5


class TwinCamera:
    def __init__(
        self,
        camera: Camera,
        room: Room,
        scenery: Scenery,
        aim_error_deg: tuple[float, float],
        light: NDArray[np.float64],
        rng: np.random.Generator,
    ) -> None:
        self._camera, self._rng, self._far_m = camera, rng, FAR_ARENAS * scenery.arena_m
        self._yaw_rad = math.radians(aim_error_deg[0])
        self._tilt_rad = math.radians(camera.tilt_deg + aim_error_deg[1])
        gains = room.exposure * light * room.colour_cast
        self._model = Model.of(scenery.sheets, gains.astype(np.float32))
        self._sheets_of = scenery.sheets_of
        down, across = np.meshgrid(*(np.linspace(-1, 1, n) for n in (ROWS, COLUMNS)), indexing="ij")
        vignette = 1 - CORNER_DIMMING * (0.36 * down**2 + 0.64 * across**2)
        self._vignette = np.dstack([vignette] * 3).astype(np.float32)

    def photograph(
        self, pose: Pose, pitch_rad: float, moved: Mapping[Placed, Placed]
    ) -> NDArray[np.uint8]:
        """`moved` says where things are that have left their place in the scenery."""
        model = self._model
        for place, now in moved.items():
            sheets = self._sheets_of.get(place, range(0))
            model = model.shifted(sheets, now.x_m - place.x_m, now.y_m - place.y_m)
        sharp = renderer().draw(model, self._viewpoint(pose, pitch_rad))
        small = cv2.resize(sharp, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        soft = np.asarray(cv2.GaussianBlur(small * self._vignette, (3, 3), BLUR_PIXELS), np.float32)
        picture = soft * self._rng.normal(1, FLICKER)
        spread = NOISE_IN_BLACK + picture * ((NOISE_IN_WHITE - NOISE_IN_BLACK) / 255)
        picture += spread * self._rng.standard_normal(picture.shape, np.float32)
        return np.asarray(np.rint(picture).clip(0, 255), np.uint8)

    def _viewpoint(self, pose: Pose, pitch_rad: float) -> Viewpoint:
        camera = self._camera
        heading, tilt = pose.heading_rad + self._yaw_rad, self._tilt_rad + pitch_rad
        x, y, level, down = math.cos(heading), math.sin(heading), math.cos(tilt), math.sin(tilt)
        return Viewpoint(
            place=(pose.x_m, pose.y_m, camera.height_m),
            forward=(x * level, y * level, -down),
            up=(x * down, y * down, level),
            half_width=math.tan(math.radians(camera.horizontal_view_deg / 2)),
            half_height=math.tan(math.radians(camera.vertical_view_deg / 2)),
            near_m=NEAR_M,
            far_m=self._far_m,
        )
