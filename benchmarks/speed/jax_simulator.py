"""Runs the workload in JAX: one compiled call for each batch of robots, and a thread a core."""

from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from benchmarks.speed import jax_network, jax_world
from benchmarks.speed.workload import CANDIDATES, MODULE_SIZE, STAGE
from controller.kernel import LANES, f32
from evolve.schedule import SENSORS
from sim.block import Block
from sim.kernels.appearance import FRAMES_A_CHANGE
from sim.kernels.senses import MOST_FRAMES_LATE
from sim.scoring import MARGIN_SHARE, SAFE_MARGIN_M, SHORTEST_WEAR_S, SPARE_CELLS_SHARE, Outcome

BUMPERS = len(SENSORS["bumpers"])


class JaxSimulator:
    """Trials are drawn by our simulator, and are on the device before the clock starts."""

    def __init__(self, workload, batch_robots, threads):
        simulator, level = workload.simulator, workload.level
        (self._course,) = simulator.courses[STAGE]
        assert self._course.frames_a_tick == self._course.steps_a_tick == 1
        self._size = level.columns, level.rows
        self._palette = simulator.palette(STAGE, self._size)
        self._read, self._sources = _wiring(workload)
        self._frozen, self._late = jax.device_put(workload.frozen), workload.late
        trials = [simulator.trial(STAGE, key) for key in workload.keys]
        blocks = [Block(self._course, [trial] * LANES) for trial in trials]
        self._world = blocks[0].world
        assert CANDIDATES == LANES
        robots = [_robots(block, self._palette, workload.population) for block in blocks]
        step = batch_robots // LANES
        self._batches = [
            jax.tree.map(
                lambda *parts: jnp.asarray(np.concatenate(parts, -1)), *robots[n : n + step]
            )
            for n in range(0, len(robots), step)
        ]
        self._compiled = jax.jit(self._drive).lower(self._frozen, self._batches[0]).compile()
        self._threads = ThreadPoolExecutor(threads)

    def run(self):
        done = self._threads.map(lambda b: np.array(self._compiled(self._frozen, b)), self._batches)
        by_trial = np.concatenate(list(done), -1).reshape(len(Outcome._fields), -1, CANDIDATES)
        return Outcome(*by_trial.transpose(0, 2, 1))

    def _drive(self, frozen, trial):
        def is_running(carried):
            tick, state = carried
            return (tick < self._course.ticks) & ~state["verdict"]["broken"].all()

        def between_changes(carried):
            tick, state = carried
            worn = self._wear(state["samples"])
            end = jnp.minimum(tick + FRAMES_A_CHANGE, self._course.ticks)
            state = lax.fori_loop(tick, end, lambda _, s: self._tick(frozen, trial, worn, s), state)
            random = jax_world.next_random(state["random"])
            samples = state["samples"].at[end // FRAMES_A_CHANGE % 3].set(random)
            return end, state | {"random": random, "samples": samples}

        _, state = lax.while_loop(is_running, between_changes, (0, self._first_state(trial)))
        return self._outcome(trial, state["verdict"])

    def _first_state(self, trial):
        robots, gear, samples = len(trial["lateness"]), self._world.gear, [trial["random"]]
        for _ in range(3):
            samples.append(jax_world.next_random(samples[-1]))
        moment = jnp.concatenate([trial["start"], jnp.zeros((BUMPERS, robots))])
        frozen_modules = len(self._sources) - 1
        inputs = BUMPERS + sum(len(cells) for cells, *_ in self._read)
        return {
            "past": [moment] * (self._course.camera_delay_ticks + MOST_FRAMES_LATE + 1),
            "speeds": jnp.zeros((2, robots)),
            "wish": jnp.zeros((2, robots)),
            "exposure": jnp.zeros(robots),
            "random": samples[-1],
            "samples": jnp.stack(samples[1:]),
            "gear": {
                name: np.tile(gear[name], robots // LANES)
                for name in gear.dtype.names
                if gear[name].ndim and name not in ("wish", "bumped")
            },
            "network": (
                jax_network.at_rest(frozen_modules, robots),
                jax_network.at_rest(robots),
                jnp.zeros((inputs + frozen_modules * MODULE_SIZE, robots)),
            ),
            "verdict": {
                "broken": jnp.zeros(robots, bool),
                "ticks": jnp.zeros(robots),
                "visited": jnp.zeros((2, robots), jnp.uint32),
                "depth": jnp.full(trial["posts"]["x"].shape, -1e6, f32),
                "starts": jnp.zeros((2, robots)),
            },
        }

    def _wear(self, randoms):
        """Wall and post as [RGB, ray, robot], and background as [RGB, column, row, robot]."""
        palette, (columns, rows) = self._palette, self._size
        strips = [s[:count] for s, count in zip(palette.strips, palette.strip_counts, strict=True)]
        worn = []
        for samples, random in zip(
            [*strips, palette.backgrounds.reshape(-1, rows, columns, 3)], randoms, strict=True
        ):
            high, low = (random >> 16) * len(samples), (random & 0xFFFF) * len(samples)
            worn.append(jnp.asarray(samples)[(high + (low >> 16)) >> 16].T)
        return worn

    def _tick(self, frozen, trial, worn, state):
        past, world = state["past"], self._world

        def recall(lateness, now, late, later, *_):
            return jnp.where(lateness == 0, now, jnp.where(lateness == 1, late, later))

        seen_from = recall(trial["lateness"], *past[self._course.camera_delay_ticks :])[:4]
        picture = jax_world.photograph(trial, worn, seen_from)
        picture, exposure, random = jax_world.expose(
            trial["lighting"], picture, state["exposure"], state["random"]
        )
        bumps = recall(trial["chassis"]["switch_lateness"], *past)[4:]
        inputs = [bumps, *jax_world.see(picture, self._size[1], self._read)]
        outputs, network = jax_network.think(
            frozen, trial["genes"], self._sources, self._late, state["network"], inputs
        )
        wish = jax_world.steer(outputs, state["wish"])
        gear = jax_world.switch(world.gear, state["gear"], wish, past[0][4:])
        pose, speeds, bumps, touched = jax_world.move(
            trial, past[0][:4], state["speeds"], gear["motor"], world.step_s
        )
        cells_a_metre = world.judge.verdict["cells_a_metre"]
        return state | {
            "past": [jnp.concatenate([pose, bumps]), *past[:-1]],
            "speeds": speeds,
            "wish": wish,
            "exposure": exposure,
            "random": random,
            "gear": gear,
            "network": network,
            "verdict": jax_world.judge(trial, state["verdict"], pose, gear, touched, cells_a_metre),
        }

    def _outcome(self, trial, verdict):
        goal, ticks, broken = self._course.run.goals[0].cells, verdict["ticks"], verdict["broken"]
        cells = lax.population_count(verdict["visited"]).sum(0)
        clearance = -trial["chassis"]["radius"] - verdict["depth"].max(0)
        margins = jnp.stack([(cells / goal - 1) / SPARE_CELLS_SHARE, clearance / SAFE_MARGIN_M])
        if_broken = (1 - MARGIN_SHARE) * (1 + ticks / self._course.ticks) / 2
        safety = jnp.where(broken, if_broken, 1 - MARGIN_SHARE * (1 - margins.clip(0, 1).mean(0)))
        progress = safety * jnp.minimum((cells - 1) / (goal - 1), 1)
        minutes = jnp.maximum(ticks / self._course.robot.switching.tick_hz, SHORTEST_WEAR_S) / 60
        wear = verdict["starts"].max(0) / minutes
        return jnp.stack([(cells >= goal) & ~broken, progress, wear, ticks])


def _wiring(workload):
    """What `see` is to read, and the links' sources among bumpers, those inputs and neurons."""
    level, count = workload.level, len(workload.inputs)
    used = np.unique(workload.sources[(workload.sources >= BUMPERS) & (workload.sources < count)])
    read, order = [], [np.arange(BUMPERS)]
    for channel in range(3):
        own = used[(used - BUMPERS) % 3 == channel] - BUMPERS
        row, column = np.divmod(own // 3, level.columns)
        scaling = (np.array(values, f32)[own, None] for values in (level.offsets, level.gains))
        read.append((column * level.rows + row, *scaling))
        order.append(own + BUMPERS)
    order = np.concatenate([*order, count + np.arange(len(workload.sources) * MODULE_SIZE)])
    places = np.zeros(order.max() + 1, np.int32)
    places[order] = np.arange(len(order))
    return read, places[workload.sources]


def _robots(block, palette, population):
    """Every candidate in the block's one trial."""
    world, camera = block.world, block.camera(palette)

    def fields(records):
        return {name: np.array(records[name]) for name in records.dtype.names}

    return {
        "start": world.facts["start"],
        "chassis": fields(world.chassis),
        "walls": fields(world.arena.walls),
        "posts": {name: world.arena.things[name] for name in ("x", "y", "radius", "height")},
        "lens": fields(camera.lens),
        "lighting": fields(camera.lighting),
        "random": camera.lighting["random"],
        "lateness": np.array([trial.lateness for trial in block.trials], f32),
        "genes": jax.tree.map(lambda genes: np.moveaxis(genes, 0, -1), population),
    }
