"""Tours of the twin's rooms, with each pixel's true surface worked out from the layout."""

import cv2
import numpy as np

from evolve.schedule import read_schedule
from robot.description import Body, Camera, Robot
from robot.recordings import Header, RecordingWriter, Tick, open_recording
from sim.looks.floor import HEIGHT, WIDTH
from sim.tour import tour
from sim.twin.twin import Twin

SMALL = Robot()
BIG = Robot(body=Body(radius_m=0.2, wheel_base_m=0.33), camera=Camera(height_m=0.2))
COARSE = (17, 17)
SURFACES = ("wall", "shadow", "light", "obstacle")
LATER = ("food", "danger", "trail", "door")


def record(folder, room, robot, stops=8, size=COARSE, seed=0, surfaces=SURFACES):
    """The recording, and for each of its frames the name of what each pixel shows."""
    writer, truths = RecordingWriter(folder, Header(robot=robot, purpose="record")), []
    for stop in tour(read_schedule("default").stages, robot, seed, stops):
        if stop.surface in ("floor", *surfaces):
            view = Twin(room, stop.course, stop.trial).view()
            tick = Tick(time_s=0, frame_number=len(truths), driver="script", label=stop.surface)
            writer.write(tick, cv2.resize(view, size, interpolation=cv2.INTER_AREA))
            truths.append(true_surfaces(stop.trial.layout, robot.camera))
    writer.close("done")
    return open_recording(folder), truths


def true_surfaces(layout, camera):
    """Places and rays are complex numbers; a ray's `reach` is how many of its lengths it goes."""
    across, down = np.meshgrid(*((np.arange(n) + 0.5) * 2 / n - 1 for n in (WIDTH, HEIGHT)))
    across = across * np.tan(np.radians(camera.horizontal_view_deg / 2))
    down = down * np.tan(np.radians(camera.vertical_view_deg / 2))
    tilt, eye = np.radians(camera.tilt_deg), complex(*layout.start[:2])
    ray = (np.cos(tilt) - down * np.sin(tilt) - 1j * across) * np.exp(1j * layout.start[2])
    drop = np.sin(tilt) + down * np.cos(tilt)
    reach = camera.height_m / np.maximum(drop, 1e-6)
    to_wall = np.minimum(
        (layout.arena_m * (ray.real > 0) - eye.real) / ray.real,
        (layout.arena_m * (ray.imag > 0) - eye.imag) / ray.imag,
    )
    names = np.full(ray.shape, "floor", object)
    names[to_wall < reach] = "wall"
    names[camera.height_m - drop * to_wall > layout.wall_height_m] = "beyond"
    for place in layout.things:
        centre = complex(place.x_m, place.y_m) - eye
        if place.thing.shape == "post":
            seen = centre / ray
            chord2 = (place.radius_m / abs(ray)) ** 2 - seen.imag**2
            front = seen.real - np.sqrt(abs(chord2))
            hit = (chord2 > 0) & (front < reach) & (camera.height_m - drop * front < place.height_m)
        else:
            offset = (reach * ray - centre) * np.exp(-1j * place.facing_rad)
            inside = (
                offset.real > 0 if place.thing.shape == "band" else abs(offset) < place.radius_m
            )
            hit = inside & (names == "floor")
        names[hit] = place.thing.surface
    return names


def score(survey, truths, surface):
    """The share of frames with a find; and for each find its purity, and its share of the truth."""
    picks = survey.picks[surface]
    pairs = [(p.mask, truths[p.frame.number] == surface) for p in picks if p.mask.any()]
    purities = np.array([truth[mask].mean() for mask, truth in pairs])
    covers = np.array([mask[truth].sum() / max(1, truth.sum()) for mask, truth in pairs])
    return len(pairs) / len(picks), purities, covers
