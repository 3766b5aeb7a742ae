"""Growing on from a Netlist, or from the end of one of its stages."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from controller.documents import BadInputError
from controller.netlist import Netlist
from evolve.job import Ancestor, Job, Start, origin_of
from evolve.schedule import Schedule, Step
from robot.embodiment import Embodiment
from robot.retina import Level, Retina, Tint


def start_from(netlist: Netlist, source: Path, after: str | None, schedule: Schedule) -> Start:
    """The Netlist as it stood after a stage, by default its last."""
    origin = origin_of(netlist, source)
    if schedule.imitate or (origin and origin.schedule.imitate):
        raise BadInputError(f"{source}: --from is for a schedule of stages, and not for imitation")
    steps = schedule.within_reach(Embodiment.of(netlist, source).description)
    ahead = tuple(step.name for step in steps)
    behind = origin.stages if origin else ahead
    if after is not None and after not in behind:
        raise BadInputError(
            f"--after: {after!r} is not among the stages of {source}: {', '.join(behind)}"
        )
    done = behind.index(after) + 1 if after is not None else len(behind) if origin else 0
    if ahead[:done] != behind[:done]:
        raise BadInputError(
            f"{source}: origin.stages: the schedule must begin with {', '.join(behind[:done])}, "
            f"so that growth can keep those skills, but it has {', '.join(ahead) or 'none'}"
        )
    if done == len(ahead):
        raise BadInputError(
            f"{source}: has been through every stage of the schedule; "
            "name a longer --schedule, or an earlier stage with --after"
        )
    kept = _cut(netlist, source, behind[done:] if origin or done else (), steps[:done])
    if origin is None:
        return Start(netlist=kept, stages_done=done)
    elders = [one for one in origin.ancestors if one.last_stage in behind[: done - 1]]
    # The stage may have been grown by one of the Netlist's own ancestors.
    seed = next((one.seed for one in origin.ancestors if one not in elders), origin.seed)
    parent = Ancestor(seed=seed, last_stage=behind[done - 1])
    return Start(netlist=kept, stages_done=done, ancestors=(*elders, parent))


def require_fit(job: Job, source: Path) -> None:
    """By its next stage, the schedule must have unlocked all that the frozen modules use."""
    problem, state = job.problem(), job.first_state()
    stage = problem.stages[state.stages_done]
    unlocked = problem.unlock(state.netlist, stage).netlist
    offered = {*unlocked.inputs, *unlocked.outputs, *(neuron.id for neuron in unlocked.neurons)}
    for module in state.netlist.modules:
        used = {end for link in module.connections for end in (link.source, link.target)}
        if locked := used - offered:
            raise BadInputError(
                f"{source}: module {module.name!r} uses {min(locked)!r}, "
                f"which the schedule has not unlocked by its stage {stage}"
            )


def _cut(netlist: Netlist, source: Path, later: Sequence[str], done: Sequence[Step]) -> Netlist:
    """Without the modules of `later` stages, nor the levels and tints that only they needed."""
    body = Embodiment.of(netlist, source)
    modules = list(itertools.takewhile(lambda module: module.stage not in later, netlist.modules))
    read = {link.source for module in modules for link in module.connections}
    unlocked = {ability for step in done for ability in step.abilities(body.description)}
    cues = {step.cue for step in done}

    def needed_tints(level: Level) -> tuple[Tint, ...]:
        return tuple(
            tint
            for tint in level.tints
            if tint.name in cues or not read.isdisjoint(level.tint_names(tint.name))
        )

    levels = tuple(
        level.replace(tints=needed_tints(level))
        for level in body.retina.levels
        if f"{level.columns}x{level.rows}" in unlocked or not read.isdisjoint(level.input_names)
    )
    fields = {
        "inputs": [name for name in netlist.inputs if name in read],
        "outputs": netlist.outputs,
        "fixed": modules[:-1],
        "newest": modules[-1] if modules else None,
        "robot": body.replace(retina=Retina(levels=levels)).model_dump(mode="json"),
    }
    return Netlist.parse(fields, f"{source}, without its later modules")
