"""Blocks of robots that one thread drives side by side.

A block costs as much while one of its robots runs as while all do. So as runs end, the robots that
are left close ranks, and fewer blocks are driven.
"""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from controller.engine import Networks
from controller.kernel import LANES, Integers, kernel, per_lane
from sim.block import Blocks
from sim.kernels.loop import Senses, drive
from sim.scoring import Outcome

ROW = np.dtype(per_lane("values"))
Words = NDArray[np.uint32]


class Squad:
    def __init__(self, blocks: Blocks, senses: Senses, networks: Networks) -> None:
        self.blocks, self.senses, self.networks, self.tick = blocks, senses, networks, 0
        self._driven = blocks.count
        self._robots = np.arange(blocks.count * LANES)  # the one that is now in each lane

    def drive_to(self, end: int) -> None:
        """Up to that tick, unless every run is over before. A lone block keeps its order."""
        worlds, end = self.blocks.worlds, min(end, self.blocks.course.ticks)
        while self._driven and self.tick < end:
            self.tick = drive(worlds, self.senses, self.networks, self._driven, self.tick, end)
            if self.tick < end:
                self._close_ranks()

    def finish(self) -> Outcome:
        """In the order of the trials."""
        self.drive_to(self.blocks.course.ticks)
        lanes = self._robots.argsort()
        return Outcome(*(values[lanes] for values in self.blocks.outcome()))

    def _close_ranks(self) -> None:
        running = self.blocks.worlds.judge.verdict["over"].ravel() == 0
        self._driven = math.ceil(np.count_nonzero(running) / LANES)
        end = self._driven * LANES
        stragglers = end + running[end:].nonzero()[0]
        if len(stragglers):
            gaps = (~running).nonzero()[0][: len(stragglers)]
            pairs = np.stack([stragglers, gaps])
            self._robots[pairs] = self._robots[pairs[::-1]]
            for words, places in self._state:
                _swap(words, places, pairs)

    @functools.cached_property
    def _state(self) -> list[tuple[Words, Words]]:
        """All that belongs to a robot and outlasts a tick."""
        worlds, camera, networks = self.blocks.worlds, self.senses.camera, self.networks
        arena, wardrobe = worlds.arena, camera.wardrobe
        arrays = [
            *(arena.walls, arena.things, arena.corridors, *worlds.judge),
            *(worlds.facts, worlds.chassis, worlds.gear, worlds.starts),
            *(camera.lens, camera.lighting, wardrobe.background, wardrobe.surfaces),
            *(self.senses.past, self.senses.lateness),
            *(networks.signals, networks.units, networks.lane_weights),
        ]
        return [_as_words(array) for array in arrays if array.size]


def _as_words(array: NDArray[Any]) -> tuple[Words, Words]:
    """The array as [block, record, word], and the places of a record's lanes."""
    dtype = array.dtype if array.dtype.names else ROW
    return array.view(np.uint32).reshape(len(array), -1, dtype.itemsize // 4), _places(dtype)


@functools.cache
def _places(dtype: np.dtype[Any]) -> Words:
    """[row, lane]: which of a record's words belong to each lane."""
    record = np.arange(dtype.itemsize // 4, dtype=np.uint32).view(dtype)
    fields = [record[name] for name in dtype.names or () if record[name].shape[-1] == LANES]
    rows = [field[..., None].view(np.uint32).swapaxes(-1, -2) for field in fields]
    return np.ascontiguousarray(np.concatenate([row.reshape(-1, LANES) for row in rows]))


@kernel
def _swap(words: Words, places: Words, pairs: Integers) -> None:
    for record in range(words.shape[1]):
        for row in range(len(places)):
            for pair in range(pairs.shape[1]):
                first, second = np.uint32(pairs[0, pair]), np.uint32(pairs[1, pair])
                one = first // LANES, record, places[row, first % LANES]
                other = second // LANES, record, places[row, second % LANES]
                words[one], words[other] = words[other], words[one]
