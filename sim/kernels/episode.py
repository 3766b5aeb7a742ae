"""Runs in a T-maze, one after another. Each lane is carried back in its own time."""

import numpy as np

from controller.kernel import LANES, ONE, ZERO, Record, clamp, f32, part, per_lane
from sim.kernels.arena import Arena, along_and_left
from sim.kernels.measures import first_of

# Arms are 1 (left) and -1 (right). `run` counts from 0, and `due` says that one has just ended.
EPISODE = np.dtype(
    per_lane("lit_arm", "changed_run", "run", "due")
    + per_lane("ticks", "chosen_arm", "lingered", "way", "noted_way")
    + per_lane("right_runs", "counted_runs", "ways")
    + [(name, f32) for name in ("runs", "run_ticks", "linger_ticks", "entry_depth", "counts_first")]
    + [("group", np.int32), ("frames_a_tick", np.float64)]
)
# In its radii: so far into the goal, the light sensor has switched wherever its edge lies.
ARRIVED_WITHIN = f32(0.85)
NOTED_WAY = f32(0.01)


@part
def _watch_run(episode: Record, verdict: Record, facts: Record, arena: Arena) -> None:
    stem, arm, goal = arena.corridors[0], arena.corridors[1], first_of(arena, episode.group)
    entry_depth, run_ticks = episode.entry_depth, episode.run_ticks
    for lane in range(LANES):
        along, left = along_and_left(stem, lane, facts.x[lane], facts.y[lane])
        ticks, chosen = episode.ticks[lane] + ONE, episode.chosen_arm[lane]
        enters = (abs(left) >= stem.half_width[lane] + entry_depth) & (ticks <= run_ticks)
        side = ONE if left > ZERO else -ONE
        episode.chosen_arm[lane] = side if enters & (chosen == ZERO) else chosen

        short, aside = stem.length[lane] - along, arm.length[lane] - abs(left)
        to_end = np.sqrt(short * short + aside * aside)
        arrived = (to_end < ARRIVED_WITHIN * goal.radius[lane]) | (episode.lingered[lane] > ZERO)
        in_arms = f32(short < stem.half_width[lane])
        way = min(along, stem.length[lane]) + in_arms * abs(left)
        way = clamp(way / (stem.length[lane] + arm.length[lane]), f32(arrived), ONE)
        gained = way > episode.noted_way[lane] + NOTED_WAY
        episode.noted_way[lane] = max(episode.noted_way[lane], way * f32(gained))
        verdict.idle_ticks[lane] = (verdict.idle_ticks[lane] + ONE) * f32(not (gained | arrived))
        episode.way[lane] = max(episode.way[lane], way)
        episode.ticks[lane] = ticks
        episode.lingered[lane] += f32(arrived)


@part
def _end_run(episode: Record, verdict: Record, arena: Arena, lane: int) -> None:
    run = episode.run[lane]
    if (run > ZERO or episode.counts_first > ZERO) and run != episode.changed_run[lane]:
        episode.right_runs[lane] += f32(episode.chosen_arm[lane] == episode.lit_arm[lane])
    episode.ways[lane] += episode.way[lane]
    episode.ticks[lane] = episode.chosen_arm[lane] = episode.lingered[lane] = ZERO
    episode.way[lane] = episode.noted_way[lane] = verdict.idle_ticks[lane] = ZERO
    episode.run[lane] = run + ONE
    if run + ONE == episode.runs:
        verdict.over[lane] = ONE
        return
    episode.due[lane] = ONE
    if run + ONE == episode.changed_run[lane]:
        episode.lit_arm[lane] = -episode.lit_arm[lane]
        other = arena.corridors[2]
        for thing in arena.things:
            thing.x[lane] = other.x[lane] + other.length[lane] * other.along_x[lane]
            thing.y[lane] = other.y[lane] + other.length[lane] * other.along_y[lane]


@part
def judge_episode(episode: Record, verdict: Record, facts: Record, arena: Arena) -> None:
    """A fault ends the episode: that run and all later ones are wrong."""
    _watch_run(episode, verdict, facts, arena)
    # A run starts with a new frame, as a robot that has been put down sees where it is.
    rate = episode.frames_a_tick
    frame_is_due = int((verdict.clock + 1) * rate) != int(verdict.clock * rate)
    for lane in range(LANES):
        episode.due[lane] = ZERO
        if verdict.over[lane] > ZERO:
            continue
        verdict.ticks[lane] += ONE
        if facts.fault[lane] > ZERO:
            episode.ways[lane] += episode.way[lane]
            verdict.over[lane] = verdict.broken[lane] = ONE
        elif frame_is_due and (
            episode.lingered[lane] > episode.linger_ticks
            or episode.ticks[lane] >= episode.run_ticks
            or verdict.idle_ticks[lane] >= verdict.patience_ticks
        ):
            _end_run(episode, verdict, arena, lane)
