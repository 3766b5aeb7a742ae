"""A replay in words, and for programs."""

from collections import Counter
from dataclasses import asdict

from trike.replay.causes import LOOK_BACK_S, Change
from trike.replay.rerun import Rerun

SENSES_NAMED = 4
CHANGE_COLUMNS = ("time", "tick", "motor", "decided by", "because of")


def summary(run: Rerun, changes: list[Change]) -> dict[str, object]:
    log = run.log
    return {
        "ticks": len(log.ticks),
        "mismatches": len(run.mismatches),
        "first_mismatch": next(iter(run.mismatches), None),
        "wish_mismatches": len(run.wish_mismatches),
        "exact_inputs": run.exact,
        "dry_run": log.is_dry_run,
        "swaps": [{"tick": tick, "netlist": path.name} for tick, path in log.swaps.items()],
        "drivers": Counter(tick.driver for tick in log.ticks),
        "stopped_by": log.ending.stopped_by,
        "stop_detail": log.ending.detail,
        "limit": run.limit and {"tick": run.limit[0], "name": run.limit[1]},
        "timing": log.timing(),
        "changes": [asdict(change) | {"senses": dict(change.senses)} for change in changes],
    }


def findings(run: Rerun, experiment: str) -> list[str]:
    """`experiment` says how the Netlist differs from the one that drove, if it does."""
    log, timing = run.log, run.log.timing()
    drivers = Counter(tick.driver for tick in log.ticks)
    shares = ", ".join(f"{driver} {count}" for driver, count in drivers.items())
    lines = [
        f"{len(log.ticks)} ticks in {timing['seconds']:.1f} s ({shares or 'none was run'}).",
        f"Stopped by {log.ending.stopped_by}. {log.ending.detail}".strip(),
        f"Ticks were due every {1000 * timing['tick_s']:.0f} ms; {timing['late_ticks']} came late, "
        f"and the longest took {1000 * timing['longest_tick_s']:.0f} ms. "
        f"{timing['frames']} frames were {1000 * timing['median_frame_age_s']:.0f} ms old when "
        f"used (median), and at most {1000 * timing['oldest_frame_s']:.0f} ms.",
    ]
    if len(log.ticks) != log.ending.ticks:
        lines.append(f"The run had {log.ending.ticks} ticks, so the log is not as it was written.")
    if log.is_dry_run:
        lines.append("This was a dry run: the changes shown are those that it would have made.")
    lines += [f"At {log.time_s(n):.1f} s {path.name} took over." for n, path in log.swaps.items()]
    if experiment:
        lines.append(f"Replayed {experiment}. The inputs remain those of the logged drive.")
    if not run.exact:
        lines.append("The log has no grids for this retina, so they were made from its images.")
    if run.limit:
        lines.append(f"The limit on {run.limit[1]} trips at {log.time_s(run.limit[0]):.1f} s.")
    return [*lines, _verdict(run)]


def nearest(changes: list[Change], time_s: float, count: int) -> list[Change]:
    closest = sorted(changes, key=lambda change: abs(change.time_s - time_s))[:count]
    return sorted(closest, key=lambda change: change.tick)


def change_cells(change: Change) -> tuple[str, ...]:
    waited = change.tick - change.decided_tick
    who = change.module or change.by
    return (
        f"{change.time_s:.1f} s",
        str(change.tick),
        f"{change.motor}: {change.before} to {change.after}",
        f"{who}, at tick {change.decided_tick}" if waited else who,
        _because(change),
    )


def _because(change: Change) -> str:
    if change.by != "netlist":
        return ""
    names = [name for name, _ in change.senses]
    more = f" and {len(names) - SENSES_NAMED} more" if len(names) > SENSES_NAMED else ""
    return ", ".join(names[:SENSES_NAMED]) + more or f"nothing new within {LOOK_BACK_S:g} s"


def _verdict(run: Rerun) -> str:
    compared = "wishes" if run.log.is_dry_run else "relays"
    if not run.mismatches:
        return f"The {compared} match the log at every tick."
    first = run.mismatches[0]
    return (
        f"The {compared} differ from the log at {len(run.mismatches)} of {len(run.log.ticks)} "
        f"ticks, first at tick {first} ({run.log.time_s(first):.1f} s)."
    )
