"""The triangle/square task: under varying light, drive to the triangle and ignore the square.

One GasNet drives in all its trials at once, a trial to a lane, with the engine's own node functions.
Lengths are in cm, times in steps of 0.1 s, and grey levels run from 0 to 15.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from controller.kernel import HALF, ONE, ZERO, Floats, Record, Records, f32, kernel, new_record, new_records, part
from controller.neurons import gas
from controller.neurons.noise import first_words, next_word, scrambled, u32, uniform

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
# Of each three rows, the first is electrical and the others are the gases.
NODE = np.dtype([("sensed", f32, (3, TRIALS)), ("sent", f32, (3, TRIALS)), ("level", f32, TRIALS)])
ROWS_A_NODE, FIRST_SENT_ROW = 7, 3
LINK = np.dtype([("source_row", u32), ("target_row", u32), ("weight", f32)])


class Networks(NamedTuple):
    weights: Floats  # [network, source, target]
    densities: Floats  # [network, node, emitter]
    parameters: Floats  # [network, node, parameter]
    pixels: Floats  # [network, node, column]


class Bench(NamedTuple):
    """Room for one network."""

    nodes: Records
    rows: Floats  # the same memory
    links: Records
    needed: Any  # for each node, whether it can affect a motor


def new_bench() -> Bench:
    nodes, links = new_records(NODE, MOST_NODES), np.zeros(2 * MOST_NODES**2, LINK)
    return Bench(nodes, nodes.view(f32).reshape(-1, TRIALS), links, np.zeros(MOST_NODES, bool))


def draw_world(rng: np.random.Generator) -> Record:
    """Each rule of lighting meets the triangle on either side equally often."""
    lanes, heading = np.arange(TRIALS), rng.uniform(0, 2 * np.pi, TRIALS)
    return new_record(
        WORLD,
        x=rng.uniform(2 * RADIUS, LENGTH - 2 * RADIUS, TRIALS),
        y=rng.uniform(2 * RADIUS, DEPTH - START_CLEARANCE, TRIALS),
        cos=np.cos(heading),
        sin=np.sin(heading),
        moving=1,
        triangle_x=LENGTH * (1 + lanes % 2) / 3,
        rule=lanes // 2 % 4,
        background=rng.integers(int(BACKGROUND_LEVELS), size=TRIALS),
        noise=first_words(rng.integers(2**32, size=TRIALS)),
    )


def trial_scores(start: Record, ends: Records) -> Any:
    """[network, trial]: the share of the way to the triangle that was made good."""
    before, after = (np.hypot(w["x"] - w["triangle_x"], w["y"] - DEPTH) for w in (start, ends))
    return np.where(after < NEAR_ENOUGH, 1.0, np.maximum(1 - after / before, 0))


def run_trials(networks: Networks, world: Record) -> Any:
    worlds = new_records(WORLD, len(networks.weights))
    worlds[:] = world
    _drive_all(networks, worlds, new_bench())
    return trial_scores(world, worlds)


@kernel
def look(world: Record, leftward: f32, upward: f32, threshold: f32, node: Record) -> None:
    """One pixel's level above its threshold, into the node's electrical input."""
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
        node.sensed[0, lane] = max(level - threshold, ZERO) * (ONE / WHITE)


@kernel
def move(world: Record, nodes: Records) -> None:
    """A motor node is on while its output is positive. Touching a wall ends a trial."""
    for lane in range(TRIALS):
        left = f32(nodes[0].sent[0, lane] > ZERO) - f32(nodes[1].sent[0, lane] > ZERO)
        right = f32(nodes[2].sent[0, lane] > ZERO) - f32(nodes[3].sent[0, lane] > ZERO)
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


@intrinsic  # type: ignore[untyped-decorator]
def _add_row(_: Any, rows: Any, target: Any, source: Any, weight: Any) -> Any:
    """rows[target] += weight * rows[source]. So short a loop would be unrolled, not vectorised."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), TRIALS)
        data = context.make_array(rows)(context, builder, values[0]).data
        first = builder.bitcast(data, vector.as_pointer())
        to, of = (builder.gep(first, [index]) for index in values[1:3])
        factor = ir.Constant(vector, ir.Undefined)
        for lane in range(TRIALS):
            factor = builder.insert_element(factor, values[3], ir.IntType(32)(lane))
        term = builder.fmul(factor, builder.load(of, align=4))
        builder.store(builder.fadd(builder.load(to, align=4), term), to, align=4)

    return types.void(rows, target, source, weight), build


@kernel
def load(networks: Networks, index: int, bench: Bench) -> int:
    """Put one network on the bench, less all that cannot affect a motor. Counts its links."""
    weights, densities, needed = networks.weights[index], networks.densities[index], bench.needed
    size, count, growing = len(weights), 0, True
    for node in range(MOST_NODES):
        needed[node] = node < MOTOR_COUNT
    while growing:
        growing = False
        for source in range(size):
            for target in range(size):
                linked = weights[source, target] != 0 or densities[target, source] != 0
                if linked and needed[target] and not needed[source]:
                    needed[source] = growing = True
    for source in range(size):
        for target in range(size):
            for row in 0, int(networks.parameters[index, source, gas.GAS]):
                weight = densities[target, source] if row else weights[source, target]
                if weight and needed[target]:
                    link = bench.links[count]
                    link.source_row = ROWS_A_NODE * source + FIRST_SENT_ROW + row
                    link.target_row, link.weight = ROWS_A_NODE * target + row, weight
                    count += 1
    for row in range(ROWS_A_NODE * size):
        for lane in range(TRIALS):
            bench.rows[row, lane] = ZERO
    return count


@kernel
def think(parameters: Floats, bench: Bench, link_count: int) -> None:
    """One update of every node, once the pixels are in."""
    for number in range(link_count):
        link = bench.links[number]
        _add_row(bench.rows, link.target_row, link.source_row, link.weight)
    for index in range(len(parameters)):
        if bench.needed[index]:
            node, own = bench.nodes[index], parameters[index]
            bias, gain_index, trigger = own[gas.BIAS], own[gas.GAIN_INDEX], own[gas.TRIGGER]
            rate = ONE / own[gas.RAMP]
            for lane in range(TRIALS):
                gas_1, gas_2 = node.sensed[1, lane], node.sensed[2, lane]
                output = gas.respond(node.sensed[0, lane], gas_1, gas_2, bias, gain_index)
                level = gas.grow_cloud(node.level[lane], output, gas_1, gas_2, trigger, rate)
                node.sent[0, lane] = output
                node.sent[1, lane] = node.sent[2, lane] = node.level[lane] = level
                node.sensed[0, lane] = node.sensed[1, lane] = node.sensed[2, lane] = ZERO


@kernel
def _drive_all(networks: Networks, worlds: Records, bench: Bench) -> None:
    for index in range(len(worlds)):
        world, pixels, link_count = worlds[index], networks.pixels[index], load(networks, index, bench)
        for step in range(STEPS):
            for node in range(len(pixels)):
                leftward, upward = pixels[node, LEFTWARD], pixels[node, UPWARD]
                if bench.needed[node] and pixels[node, THRESHOLD] < BLIND:
                    look(world, leftward, upward, pixels[node, THRESHOLD], bench.nodes[node])
            think(networks.parameters[index], bench, link_count)
            move(world, bench.nodes)
            if step % 8 == 0 and not world.moving.sum():
                break
