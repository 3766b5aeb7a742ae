"""What a recording holds and what is wrong with it, for a program and for a person."""

from collections import Counter
from typing import Any

from robot.recordings import Recording
from sim.looks.extraction import Survey

MAX_SKIPPED_SHOWN = 20
# A camera that is slower than the loop that records it repeats a few frames.
MAX_REPEATED_SHARE = 0.25


def take_inventory(recording: Recording, survey: Survey) -> dict[str, Any]:
    frames = survey.usable
    steering = [frame.steering for frame in frames if frame.steering is not None]
    return {
        "path": str(recording.path),
        "kind": recording.kind,
        "continuous": recording.continuous,
        "frames": len(frames),
        "skipped": len(survey.skipped),
        "excluded": recording.excluded,
        "repeated": recording.repeated,
        "labels": dict(Counter(frame.label for frame in frames if frame.label)),
        "steering_frames": len(steering),
        "steering_range": [min(steering), max(steering)] if steering else None,
        "purpose": recording.header.purpose if recording.header else None,
        "stopped_by": recording.ending.stopped_by if recording.ending else None,
        "surfaces": {
            surface: {"found": sum(bool(p.mask.any()) for p in picks), "examined": len(picks)}
            for surface, picks in survey.picks.items()
        },
        "noise": survey.looks.noise,
        "exposure_drift": survey.looks.exposure_drift,
        "hash": recording.content_hash,
        "problems": _problems(recording, survey),
        "skipped_frames": [skip._asdict() for skip in survey.skipped],
    }


def describe_inventory(facts: dict[str, Any]) -> list[str]:
    order = "one drive" if facts["continuous"] else "separate stills"
    lines = [
        f"{facts['path']}: {facts['kind']}, {order}",
        f"frames: {facts['frames']} usable, {facts['skipped']} skipped, "
        f"{facts['excluded']} excluded",
    ]
    if facts["stopped_by"]:
        lines.append(f"run: {facts['purpose']}, stopped by {facts['stopped_by']}")
    if facts["labels"]:
        lines.append("labels: " + ", ".join(f"{k} ({n})" for k, n in facts["labels"].items()))
    if facts["steering_range"]:
        low, high = facts["steering_range"]
        lines.append(f"steering: {low:+.2f} to {high:+.2f} in {facts['steering_frames']} frames")
    for surface, counts in facts["surfaces"].items():
        lines.append(f"{surface}: found in {counts['found']} of {counts['examined']} examined")
    lines += [f"problem: {problem}" for problem in facts["problems"]]
    for skip in facts["skipped_frames"][:MAX_SKIPPED_SHOWN]:
        lines.append(f"skipped: {skip['name']}: {skip['cause']}")
    if facts["skipped"] > MAX_SKIPPED_SHOWN:
        lines.append(f"skipped: {facts['skipped'] - MAX_SKIPPED_SHOWN} more, which --json lists")
    return lines


def _problems(recording: Recording, survey: Survey) -> list[str]:
    problems = survey.faults
    if recording.header and not recording.ending:
        problems.append("the run was killed or is still going; the frames so far are usable")
    if recording.repeated > MAX_REPEATED_SHARE * len(recording.frames):
        problems.append(
            f"{recording.repeated} images are exact copies of earlier ones; the camera may have "
            "frozen, and frames held back for testing may repeat those used in training"
        )
    if not any(frame.label or frame.steering is not None for frame in survey.usable):
        problems.append("no frame has a label or steering, so all serve only as background")
    return problems
