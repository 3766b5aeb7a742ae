"""The triangle/square task: under varying light, drive to the triangle and ignore the square.

A GasNet drives in all its trials at once, a trial to a lane, with the engine's own node functions.
Lengths are in cm, times in steps of 0.1 s, and grey levels run from 0 to 15.
"""

from typing import NamedTuple

import numpy as np

from controller.kernel import (
    HALF,
    ONE,
    ZERO,
    Floats,
    Integers,
    Record,
    Records,
    f32,
    kernel,
    new_records,
    part,
)
from controller.neurons import gas
from controller.neurons.noise import first_words, next_word, scrambled, u32, uniform
from controller.rows import get_row, set_row

TRIALS, STEPS, MOST_NODES = 16, 300, 32
MOTORS = ("left-forward", "left-back", "right-forward", "right-back")  # the first nodes
MOTOR_COUNT = len(MOTORS)
LENGTH, DEPTH, RADIUS, WHEELBASE, EYE_HEIGHT = map(f32, (150, 100, 7.5, 15, 10))
HALF_WIDTH, HEIGHT, NEAR_ENOUGH, START_CLEARANCE = map(f32, (10.5, 18, 15, 40))
TOP_SPEED, SPEED_NOISE = f32(1), f32(0.1)
WHITE, BACKGROUND_LEVELS, JUMP_CHANCE = f32(15), f32(14), f32(0.05)
CONSTANT, FLICKERING, JUMPING, BY_HEADING = range(4)  # rules for all that is not a shape
# A pixel's columns. It looks to the left and up by these slopes.
LEFTWARD, UPWARD, THRESHOLD = range(3)
BLIND = f32(100)  # the threshold of a node without a pixel

_POSE = ("x", "y", "cos", "sin", "left_speed", "right_speed", "moving")
_SCENE = ("triangle_x", "rule", "background")
WORLD = np.dtype([*((name, f32, TRIALS) for name in (*_POSE, *_SCENE)), ("noise", u32, TRIALS)])
# Each node has a slot of TRIALS values. It senses its input and two gases, and sends its output
# and its cloud's level.
ROWS = MOST_NODES + 1  # one more, so that the fields do not compete for the same cache lines
_SLOTS = ROWS * TRIALS
NODES = np.dtype(
    [("sensed", f32, (3, _SLOTS)), ("sent", f32, (2, _SLOTS))]
    + [(name, f32, _SLOTS) for name in ("bias", "gain_index", "trigger", "rate")]
)
FIRST_SENT_ROW = 3 * ROWS
LINK = np.dtype([("source_row", u32), ("target_row", u32), ("weight", f32)])


class Networks(NamedTuple):
    weights: Floats  # [network, source, target]
    densities: Floats  # [network, node, emitter]
    parameters: Floats  # [network, node, parameter]
    pixels: Floats  # [network, node, column]


class Bench(NamedTuple):
    """Room for one network."""

    nodes: Record
    rows: Floats  # the same memory, as [row, trial]
    links: Records
    slots: Integers  # which node each holds


def new_bench() -> Bench:
    memory, links = new_records(NODES, 1), np.zeros(2 * MOST_NODES**2, LINK)
    return Bench(memory[0], memory.view(f32).reshape(-1, TRIALS), links, np.arange(MOST_NODES))


def draw_worlds(count: int, rng: np.random.Generator) -> Records:
    """In each, every rule of lighting meets the triangle on either side equally often."""
    worlds, lanes, shape = new_records(WORLD, count), np.arange(TRIALS), (count, TRIALS)
    heading = rng.uniform(0, 2 * np.pi, shape)
    worlds["x"] = rng.uniform(2 * RADIUS, LENGTH - 2 * RADIUS, shape)
    worlds["y"] = rng.uniform(2 * RADIUS, DEPTH - START_CLEARANCE, shape)
    worlds["cos"], worlds["sin"], worlds["moving"] = np.cos(heading), np.sin(heading), 1
    worlds["triangle_x"], worlds["rule"] = LENGTH * (1 + lanes % 2) / 3, lanes // 2 % 4
    worlds["background"] = rng.integers(int(BACKGROUND_LEVELS), size=shape)
    worlds["noise"] = first_words(rng.integers(2**32, size=shape))
    return worlds


def trial_scores(starts: Records, ends: Records) -> Floats:
    """[world, trial]: the share of the way to the triangle that was made good."""
    before, after = (np.hypot(w["x"] - w["triangle_x"], w["y"] - DEPTH) for w in (starts, ends))
    return np.where(after < NEAR_ENOUGH, ONE, np.maximum(1 - after / before, 0))


def run_trials(networks: Networks, rng: np.random.Generator) -> Floats:
    """[network, trial]. Each network has trials of its own: the distributed GA compares scores
    across generations, and shared trials would make whole generations lucky."""
    worlds = draw_worlds(len(networks.weights), rng)
    starts = worlds.copy()
    _drive_all(networks, worlds, new_bench())
    return trial_scores(starts, worlds)


@kernel
def look(
    world: Record, leftward: f32, upward: f32, threshold: f32, nodes: Record, slot: int
) -> None:
    """One pixel's level above its threshold, into a node's electrical input."""
    for lane in range(TRIALS):
        cos, sin = world.cos[lane], world.sin[lane]
        toward_wall = sin + leftward * cos
        reach = (DEPTH - world.y[lane]) / max(toward_wall, f32(1e-6))
        x, z = world.x[lane] + reach * (cos - leftward * sin), EYE_HEIGHT + reach * upward
        on_triangle = abs(x - world.triangle_x[lane]) < HALF_WIDTH - z * (HALF_WIDTH / HEIGHT)
        on_square = abs(x - (LENGTH - world.triangle_x[lane])) < HALF_WIDTH
        on_shape = (on_triangle | on_square) & (z > ZERO) & (z < HEIGHT)
        world.noise[lane] = word = next_word(world.noise[lane])
        draw, steady = uniform(word), world.background[lane]
        flicker = np.floor(BACKGROUND_LEVELS * draw)
        background = flicker if world.rule[lane] == f32(FLICKERING) else steady
        level = WHITE - f32(draw < HALF) if on_shape else background
        level += f32(2) * uniform(scrambled(word)) - ONE
        nodes.sensed[0, u32(TRIALS * slot + lane)] = max(level - threshold, ZERO) * (ONE / WHITE)


@kernel
def move(world: Record, nodes: Record) -> None:
    """A motor node is on while its output is positive. Touching a wall ends a trial."""
    for lane in range(TRIALS):
        left = f32(nodes.sent[0, lane] > ZERO) - f32(nodes.sent[0, TRIALS + lane] > ZERO)
        right = f32(nodes.sent[0, 2 * TRIALS + lane] > ZERO) - f32(
            nodes.sent[0, 3 * TRIALS + lane] > ZERO
        )
        world.left_speed[lane] = left = HALF * (world.left_speed[lane] + TOP_SPEED * left)
        world.right_speed[lane] = right = HALF * (world.right_speed[lane] + TOP_SPEED * right)
        world.noise[lane] = word = next_word(world.noise[lane])
        left *= ONE + SPEED_NOISE * (f32(2) * uniform(word) - ONE)
        right *= ONE + SPEED_NOISE * (f32(2) * uniform(u32(word << u32(16))) - ONE)
        ahead, turn = HALF * (left + right) * world.moving[lane], (right - left) * (ONE / WHEELBASE)
        # A rotation by `turn`, to second order, that keeps the heading's length.
        quarter = f32(0.25) * turn * turn
        scale, cos, sin = ONE / (ONE + quarter), world.cos[lane], world.sin[lane]
        world.cos[lane] = scale * (cos * (ONE - quarter) - sin * turn)
        world.sin[lane] = scale * (sin * (ONE - quarter) + cos * turn)
        world.x[lane] = x = world.x[lane] + ahead * cos
        world.y[lane] = y = world.y[lane] + ahead * sin
        world.moving[lane] *= f32(min(min(x, LENGTH - x), min(y, DEPTH - y)) > RADIUS)
        world.background[lane] = _relit(world.rule[lane], world.background[lane], cos, word)


@part
def _relit(rule: f32, level: f32, heading_cos: f32, word: u32) -> f32:
    word = scrambled(word)
    jumps = (rule == f32(JUMPING)) & (uniform(word) < JUMP_CHANCE)
    level = np.floor(BACKGROUND_LEVELS * uniform(u32(word << u32(8)))) if jumps else level
    by_heading = np.floor(f32(6.99) * (ONE + heading_cos))
    return by_heading if rule == f32(BY_HEADING) else level


@part
def _fill_slots(weights: Floats, densities: Floats, slots: Integers) -> int:
    """The motor nodes and then, in their order, all that can affect them. Counts them."""
    needed, before, count = (1 << MOTOR_COUNT) - 1, 0, 0  # a bit for each node
    while needed != before:
        before = needed
        for target in range(len(weights)):
            for source in range(len(weights) if needed >> target & 1 else 0):
                if weights[source, target] or densities[target, source]:
                    needed |= 1 << source
    for node in range(len(weights)):
        if needed >> node & 1:
            slots[count] = node
            count += 1
    return count


@kernel
def load(networks: Networks, index: int, bench: Bench) -> tuple[int, int]:
    """Put one network on the bench, at rest. Counts its nodes and links."""
    weights, densities, nodes = networks.weights[index], networks.densities[index], bench.nodes
    node_count, link_count = _fill_slots(weights, densities, bench.slots), 0
    for slot in range(node_count):
        source = bench.slots[slot]
        own = networks.parameters[index, source]
        for place in range(TRIALS * slot, TRIALS * (slot + 1)):
            nodes.bias[place], nodes.gain_index[place] = own[gas.BIAS], own[gas.GAIN_INDEX]
            nodes.trigger[place], nodes.rate[place] = own[gas.TRIGGER], ONE / own[gas.RAMP]
            nodes.sent[0, place] = nodes.sent[1, place] = ZERO
        for other in range(node_count):
            target = bench.slots[other]
            for row in 0, int(own[gas.GAS]):
                if weight := densities[target, source] if row else weights[source, target]:
                    link = bench.links[link_count]
                    link.source_row = FIRST_SENT_ROW + ROWS * min(row, 1) + slot
                    link.target_row, link.weight = ROWS * row + other, weight
                    link_count += 1
    return node_count, link_count


@kernel
def think(world: Record, bench: Bench, node_count: int, link_count: int) -> None:
    """One update of every node, once the pixels are in."""
    nodes = bench.nodes
    for number in range(link_count):
        link = bench.links[number]
        term = link.weight * get_row(bench.rows, link.source_row, world)
        set_row(bench.rows, link.target_row, get_row(bench.rows, link.target_row, world) + term)
    for place in range(TRIALS * node_count):
        total, gas_1, gas_2 = nodes.sensed[0, place], nodes.sensed[1, place], nodes.sensed[2, place]
        bias, gain_index = nodes.bias[place], nodes.gain_index[place]
        nodes.sent[0, place] = gas.activation(total, gas_1, gas_2, bias, gain_index)
    for place in range(TRIALS * node_count):  # short loops let the processor overlap the nodes
        nodes.sent[0, place] = gas.tanh(nodes.sent[0, place])
    for place in range(TRIALS * node_count):
        output, gas_1, gas_2 = nodes.sent[0, place], nodes.sensed[1, place], nodes.sensed[2, place]
        level, trigger, rate = nodes.sent[1, place], nodes.trigger[place], nodes.rate[place]
        nodes.sent[1, place] = gas.grow_cloud(level, output, gas_1, gas_2, trigger, rate)
        nodes.sensed[0, place] = nodes.sensed[1, place] = nodes.sensed[2, place] = ZERO


@kernel
def _drive_all(networks: Networks, worlds: Records, bench: Bench) -> None:
    for index in range(len(worlds)):
        world, (node_count, link_count) = worlds[index], load(networks, index, bench)
        for step in range(STEPS):
            for slot in range(node_count):
                pixel = networks.pixels[index, bench.slots[slot]]
                if pixel[THRESHOLD] < BLIND:
                    look(world, pixel[LEFTWARD], pixel[UPWARD], pixel[THRESHOLD], bench.nodes, slot)
            think(world, bench, node_count, link_count)
            move(world, bench.nodes)
            if step % 8 == 0 and not world.moving.sum():
                break
