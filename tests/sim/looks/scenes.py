"""Photographs of a small arena, drawn apart from the simulator, with each pixel's true surface."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from robot.description import Robot
from robot.recordings import Header, RecordingWriter, Tick, open_recording

SIZE = (128, 96)
CAMERA = Robot().camera
SURFACES = ("wall", "shadow", "light", "trail", "obstacle")


@dataclass
class Room:
    floor: tuple = (150, 130, 100)
    wall: tuple = (200, 200, 205)
    obstacle: tuple = (170, 40, 40)
    trail: tuple = (30, 30, 35)
    shadow: float = 0.5
    light: float = 1.45
    wall_height_m: float = 0.2
    nearest_wall_m: float = 0.5
    cast_shadow_m: float = 0.0
    texture: float = 0.05
    tiles: float = 0.0
    vignette: float = 0.3
    cast: float = 0.1
    noise: float = 3.0
    auto_exposure: bool = False
    flicker: float = 0.0
    size: tuple = SIZE
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def colour(self, surface):
        """At the centre of a frame of the usual exposure."""
        value = getattr(self, surface)
        return np.multiply(self.floor, value) if np.isscalar(value) else np.array(value, float)

    def photograph(self, surface):
        """An image with the surface in view, and which of its pixels show it."""
        rng = self.rng
        u, v = np.meshgrid(np.linspace(-1, 1, SIZE[0]), np.linspace(-1, 1, SIZE[1]))
        tilt = np.radians(CAMERA.tilt_deg + rng.uniform(-1, 1))
        down = v * np.tan(np.radians(CAMERA.vertical_view_deg / 2))
        ahead = np.cos(tilt) - down * np.sin(tilt)
        side = u * np.tan(np.radians(CAMERA.horizontal_view_deg / 2)) / ahead
        drop = (np.sin(tilt) + down * np.cos(tilt)) / ahead
        y = CAMERA.height_m / np.maximum(drop, 1e-3)
        x = y * side
        near, offset = rng.uniform(0.17, 0.55), rng.uniform(-0.25, 0.25)
        image = self._floor(x, y)

        shown = np.zeros(y.shape, bool)
        if surface in ("shadow", "light"):
            depth = 0.15 - np.hypot((x - offset * near) * (surface == "light"), y - near - 0.15)
            blend = np.clip(depth / 0.03 + 0.5, 0, 1)[..., None]
            image, shown = image * (1 + blend * (getattr(self, surface) - 1)), depth > 0
        elif surface == "trail":
            shown = np.abs(x - offset * (0.2 + y) - rng.uniform(-0.5, 0.5) * y**2) < 0.02
            image[shown] = self.trail

        closest_m = self.nearest_wall_m if surface == "floor" else near + 0.3
        wall_m = (
            near if surface == "wall" else rng.uniform(closest_m, 3.2 * self.nearest_wall_m + 0.2)
        )
        wall_y = wall_m / (1 + rng.uniform(-0.7, 0.7) * side)
        hidden = y > wall_y
        image[y > wall_y - self.cast_shadow_m] *= 0.6
        clutter = cv2.resize(rng.uniform(30, 220, (4, 6, 3)), SIZE, interpolation=cv2.INTER_NEAREST)
        is_wall = hidden & (CAMERA.height_m - drop * wall_y < self.wall_height_m)
        image[hidden] = clutter[hidden]
        image[is_wall] = self.colour("wall") * rng.uniform(0.88, 1.08)
        shown = is_wall if surface == "wall" else shown & ~hidden
        if surface == "obstacle":
            across = (side - offset) * near / rng.uniform(0.05, 0.08)
            image[(np.abs(across - 0.5) < 1) & (np.abs(y - near) < self.cast_shadow_m)] *= 0.6
            shown = (np.abs(across) < 1) & (y > near) & (CAMERA.height_m - drop * near < 0.15)
            image[shown] = (self.colour("obstacle") * (1 + 0.15 * across[..., None]))[shown]
        return self._through_camera(image, u**2 + v**2), shown

    def record(self, folder, surfaces=SURFACES, count=16, floors=16, missing=0):
        """The recording, and for each of its frames the pixels of the labelled surface.

        The first `missing` frames of each surface do not show it.
        """
        writer, truths = RecordingWriter(folder, Header(robot=Robot(), purpose="record")), []
        labels = ["floor"] * floors + [surface for surface in surfaces for _ in range(count)]
        for number, label in enumerate(labels):
            image, shown = self.photograph(label)
            if label != "wall" and (number - floors) % count < missing:
                image, shown = self.photograph("floor")
            tick = Tick(time_s=number / 1000, frame_number=number, driver="script", label=label)
            writer.write(tick, image)
            truths.append(shown)
        writer.close("done")
        return open_recording(folder), truths

    @staticmethod
    def purity(picks, truths):
        """The share of picked pixels that show the surface, in the average frame with a find."""
        shares = [
            cv2.resize(truths[frame.number] * 1.0, mask.shape[::-1], interpolation=cv2.INTER_AREA)[
                mask
            ].mean()
            for frame, _, mask in picks
            if mask.any()
        ]
        return np.mean(shares or 0)

    def _floor(self, x, y):
        x, y = x + self.rng.uniform(0, 9), y + self.rng.uniform(0, 9)
        grain = self.rng.normal(0, self.texture, (64, 64))
        grain = grain[(x * 60).astype(int) % 64, (y * 30).astype(int) % 64]
        tiles = self.tiles * ((np.floor(x / 0.1) + np.floor(y / 0.1)) % 2 * 2 - 1)
        return self.colour("floor") * (1 + grain + tiles + 0.04 * np.sin(3 * x + 2 * y))[..., None]

    def _through_camera(self, image, radius2):
        edge = radius2[..., None] / 2
        image = image * (1 - self.vignette * edge) * (1 + self.cast * edge * [1, -0.5, 0.3])
        if self.auto_exposure:
            image *= (np.mean(self.floor) * 0.92 / image.mean()) ** 0.8
        image = cv2.GaussianBlur(image * self.rng.normal(1, self.flicker), (0, 0), 1.2)
        image = cv2.resize(image, self.size, interpolation=cv2.INTER_AREA)
        return np.rint(self.rng.normal(image, self.noise)).clip(0, 255).astype(np.uint8)


ROOMS = {
    "plain": {},
    "automatic exposure": {"auto_exposure": True, "vignette": 0.5, "cast": 0.25},
    "carpet": {"texture": 0.2, "floor": (70, 90, 120), "noise": 8.0, "light": 1.7},
    "tiles": {"tiles": 0.08, "flicker": 0.1},
    "CMUcam": {"size": (17, 17), "noise": 4.0},
    "walls like shadow": {"wall": (75, 65, 50)},
    "walls like light": {"wall": (215, 188, 145), "auto_exposure": True},
    "walls like floor": {"wall": (155, 135, 108)},
    "cast shadows": {"cast_shadow_m": 0.05},
    "cramped": {"nearest_wall_m": 0.22, "auto_exposure": True},
    "chequered": {"tiles": 0.2, "light": 1.9, "shadow": 0.35, "floor": (110, 100, 80)},
    "white on white": {"obstacle": (200, 200, 205)},
    "low walls": {"wall_height_m": 0.06, "obstacle": (40, 70, 160)},
    "grey": {"floor": (120,) * 3, "wall": (90,) * 3, "obstacle": (210,) * 3, "shadow": 0.65},
    "dim": {
        "floor": (50, 42, 35),
        "wall": (80,) * 3,
        "obstacle": (20, 60, 25),
        "trail": (110,) * 3,
    },
}
