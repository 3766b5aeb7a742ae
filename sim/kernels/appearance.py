"""Which real samples each lane wears, and what the light and the sensor do to a picture."""

from typing import NamedTuple

import numpy as np

from controller.kernel import (
    LANES,
    ONE,
    ZERO,
    Floats,
    Integers,
    Record,
    Records,
    clamp,
    f32,
    part,
    per_lane,
)

LIGHTING = np.dtype(
    [
        *per_lane("red", "green", "blue", "noise", "drift", "exposure", "wall_shade"),
        *per_lane("gain", shape=(3,)),
        ("random", np.uint32, (LANES,)),
    ]
)
FRAMES_A_CHANGE = 8  # one layer changes its sample this often
DRIFT_KEPT = f32(0.97)  # from one frame to the next
DRIFT_STEP = f32(np.sqrt(1 - DRIFT_KEPT**2))
TO_UNIT_DEVIATION = f32(3**0.5 / 2**31)


class Wardrobe(NamedTuple):
    backgrounds: Floats  # [sample, cell, RGB]
    strips: Floats  # [surface, sample, column, RGB]
    strip_counts: Integers
    background: Records  # what the lanes wear now: [cell] and [surface, column] of COLOUR
    surfaces: Records


@part
def _next_random(lighting: Record, lane: int) -> np.uint32:
    state = np.uint32(lighting.random[lane] * np.uint32(1664525) + np.uint32(1013904223))
    lighting.random[lane] = state
    return state


@part
def _signed(bits: np.uint32, byte: int) -> f32:
    """Evenly spread about 0, from the bits that follow the first `byte` bytes."""
    return f32(np.int32(bits << np.uint32(8 * byte)))


@part
def _wear(worn: Records, samples: Floats, count: int, lighting: Record) -> None:
    for lane in range(LANES):
        sample = samples[(np.int64(_next_random(lighting, lane)) * count) >> 32]
        for cell in range(len(worn)):
            colour = worn[cell]
            colour.red[lane], colour.green[lane] = sample[cell, 0], sample[cell, 1]
            colour.blue[lane] = sample[cell, 2]


@part
def change_samples(wardrobe: Wardrobe, lighting: Record, frame: int) -> None:
    surface_count = len(wardrobe.surfaces)
    due = (frame // FRAMES_A_CHANGE) % (surface_count + 1) if frame % FRAMES_A_CHANGE == 0 else -1
    for layer in range(surface_count + 1):
        if frame > 0 and layer != due:
            continue
        if layer == surface_count:
            _wear(wardrobe.background, wardrobe.backgrounds, len(wardrobe.backgrounds), lighting)
        else:
            count = wardrobe.strip_counts[layer]
            _wear(wardrobe.surfaces[layer], wardrobe.strips[layer], count, lighting)


@part
def drift(lighting: Record) -> None:
    for lane in range(LANES):
        jitter = TO_UNIT_DEVIATION * _signed(_next_random(lighting, lane), 0)
        exposure = DRIFT_KEPT * lighting.exposure[lane] + DRIFT_STEP * lighting.drift[lane] * jitter
        lighting.exposure[lane] = exposure
        lighting.gain[0, lane] = lighting.red[lane] * (ONE + exposure)
        lighting.gain[1, lane] = lighting.green[lane] * (ONE + exposure)
        lighting.gain[2, lane] = lighting.blue[lane] * (ONE + exposure)


@part
def expose(cells: Records, lighting: Record) -> None:
    for cell in range(len(cells)):
        colour = cells[cell]
        for lane in range(LANES):
            bits, noise = _next_random(lighting, lane), TO_UNIT_DEVIATION * lighting.noise[lane]
            red = colour.red[lane] * lighting.gain[0, lane] + noise * _signed(bits, 0)
            green = colour.green[lane] * lighting.gain[1, lane] + noise * _signed(bits, 1)
            blue = colour.blue[lane] * lighting.gain[2, lane] + noise * _signed(bits, 2)
            colour.red[lane] = clamp(red, ZERO, ONE)
            colour.green[lane] = clamp(green, ZERO, ONE)
            colour.blue[lane] = clamp(blue, ZERO, ONE)
