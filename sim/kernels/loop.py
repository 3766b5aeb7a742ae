"""Sense, think, switch, move, judge."""

from typing import NamedTuple

from controller.engine import Network, Networks, network_of, think
from controller.kernel import (
    LANES,
    ZERO,
    Floats,
    Integers,
    Record,
    Records,
    f32,
    kernel,
    part,
    selector,
)
from robot.eye import Eye, see
from robot.steering import steer
from robot.switching import LONG_AGO_TICKS, switch
from sim.kernels.appearance import Wardrobe
from sim.kernels.arena import COS, SIN, Arena, X, Y
from sim.kernels.camera import Camera, photograph
from sim.kernels.judge import Judge, judge_tick
from sim.kernels.motion import move
from sim.kernels.senses import feel, forget_before, moment_at, recall_pose, recall_switches

TICKS_A_TURN = 32  # of a block, among several


class World(NamedTuple):
    arena: Arena
    facts: Record
    chassis: Record
    gear: Record
    judge: Judge
    starts: Floats  # [relay, lane]: how often each closed while the run lasted
    steps_a_tick: int
    step_s: f32
    carry_ticks: f32  # how long it takes to carry the robot back


class Senses(NamedTuple):
    camera: Camera
    eye: Eye
    past: Records  # a ring of recent moments
    lateness: Floats  # [lane], of the camera, in frames
    seen_from: Floats  # [x, y, cos, sin; lane]
    switch_rows: Integers  # which input each switch feeds; negative if none
    frames_a_tick: float
    frame_ticks: int
    camera_delay_ticks: int


@selector
def world_of(worlds: World, block: int) -> World:
    """In `worlds`, whatever has lanes has the block as a further, first axis."""
    arena, judge = worlds.arena, worlds.judge
    return World(
        Arena(arena.walls[block], arena.things[block], arena.kinds, arena.corridors[block]),
        worlds.facts[block],
        worlds.chassis[block],
        worlds.gear[block],
        Judge(judge.goals[block], judge.verdict[block], judge.episode[block]),
        worlds.starts[block],
        *worlds[6:],
    )


@selector
def camera_of(cameras: Camera, block: int) -> Camera:
    """Blocks share the room to work in, here and in `senses_of`."""
    stock = cameras.wardrobe
    wardrobe = Wardrobe(*stock[:3], stock.background[block], stock.surfaces[block])
    return Camera(cameras.lens[block], cameras.lighting[block], wardrobe, *cameras[3:])


@selector
def senses_of(senses: Senses, block: int) -> Senses:
    camera = camera_of(senses.camera, block)
    return Senses(camera, senses.eye, senses.past[block], senses.lateness[block], *senses[4:])


@part
def _sense(world: World, senses: Senses, inputs: Floats, tick: int) -> None:
    feel(moment_at(senses.past, tick), world.facts, world.chassis, world.arena)
    if world.judge.episode.runs:
        forget_before(senses.past, tick, world.judge.episode.due)
    recall_switches(inputs, senses.switch_rows, senses.past, tick, world.chassis.switch_lateness)
    frame = int(tick * senses.frames_a_tick)
    is_new = tick == 0 or frame != int((tick - 1) * senses.frames_a_tick)
    if is_new and len(senses.eye.pixels):
        taken = tick - senses.camera_delay_ticks
        recall_pose(senses.seen_from, senses.past, taken, senses.frame_ticks, senses.lateness)
        photograph(senses.eye.grid, senses.camera, world.arena, senses.seen_from, frame)
        see(senses.eye, inputs)


@kernel
def sense(world: World, senses: Senses, inputs: Floats, tick: int) -> None:
    """The start of a tick, for a pilot that is no Netlist."""
    _sense(world, senses, inputs, tick)


@part
def _count_starts(starts: Floats, gear: Record, verdict: Record) -> None:
    for side in range(2):
        for lane in range(LANES):
            if verdict.over[lane] == ZERO:
                starts[side, lane] = gear.forward_starts[side, lane]
                starts[side + 2, lane] = gear.reverse_starts[side, lane]


@part
def _carry_back(world: World, lane: int) -> None:
    """As on a robot that is paused: the relays open at once and rest, and the network waits."""
    gear, facts, chassis = world.gear, world.facts, world.chassis
    facts.x[lane], facts.y[lane] = facts.start[X, lane], facts.start[Y, lane]
    facts.cos[lane], facts.sin[lane] = facts.start[COS, lane], facts.start[SIN, lane]
    chassis.left_speed[lane] = chassis.right_speed[lane] = ZERO
    chassis.bump_left[lane] = chassis.bump_right[lane] = ZERO
    gear.pushing_ticks[lane] = gear.reversing_ticks[lane] = ZERO
    for side in range(2):
        gear.motor[side, lane], gear.ticks_in_state[side, lane] = ZERO, LONG_AGO_TICKS
        recent = gear.recent_starts[side, lane] - world.carry_ticks * gear.starts_per_tick
        gear.recent_starts[side, lane] = max(recent, ZERO)


@kernel
def act(world: World) -> bool:
    """The rest of a tick, once `world.gear.wish` is set. True when every lane's run is over."""
    gear, facts, chassis = world.gear, world.facts, world.chassis
    for lane in range(LANES):
        gear.bumped[lane] = max(chassis.bump_left[lane], chassis.bump_right[lane])
    switch(gear)
    _count_starts(world.starts, gear, world.judge.verdict)
    for lane in range(LANES):
        facts.motor[0, lane], facts.motor[1, lane] = gear.motor[0, lane], gear.motor[1, lane]
        facts.fault[lane] = gear.fault[lane]
        facts.on_wall[lane], facts.on_post[lane] = ZERO, 0
    for _ in range(world.steps_a_tick):
        move(facts, chassis, world.arena, world.step_s)
    all_over = judge_tick(world.judge, facts, world.arena)
    if world.judge.episode.runs:
        for lane in range(LANES):
            if world.judge.episode.due[lane] > ZERO:
                _carry_back(world, lane)
    return all_over


@part
def _take_turn(world: World, senses: Senses, network: Network, first_tick: int, end: int) -> int:
    """How many of the block's robots are still running afterwards."""
    world.judge.verdict.clock = first_tick  # It stops with the block, which may get new robots.
    for tick in range(first_tick, end):
        _sense(world, senses, network.inputs, tick)
        think(network)
        steer(network.outputs, world.gear.wish)
        if act(world):
            break
    running = 0
    for lane in range(LANES):
        running += world.judge.verdict.over[lane] == ZERO
    return running


@kernel
def drive(
    worlds: World, senses: Senses, networks: Networks, blocks: int, tick: int, end: int
) -> int:
    """Drive the first blocks up to the tick `end`, or until fewer would hold the robots that are
    still running. The tick that they have come to."""
    running = blocks * LANES
    while tick < end and running > (blocks - 1) * LANES:
        running, next_tick = 0, min(tick + TICKS_A_TURN, end)
        for block in range(blocks):
            world, network = world_of(worlds, block), network_of(networks, block)
            running += _take_turn(world, senses_of(senses, block), network, tick, next_tick)
        tick = next_tick
    return tick
