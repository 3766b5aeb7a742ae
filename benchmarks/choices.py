"""The choices that MacLeod's report leaves open, on equal budgets.

python -m benchmarks.choices early SEED...            the first four stages, from nothing
python -m benchmarks.choices conflicts NETLIST SEED...  `danger` and `trail`, after its first four
"""

import sys
from pathlib import Path

import numpy as np

from controller.netlist import Netlist
from evolve.checkpoint import Growth
from evolve.growth import Grower
from evolve.job import Job
from evolve.run import final_results
from evolve.schedule import read_schedule
from robot.description import Robot

GENERATIONS = 32
EARLY_STAGES = ("shadow", "walls", "obstacles", "light")
PLAIN = {"attempts": 1, "thaw_modules": 0}
USUAL = read_schedule("default").search.parameters
EARLY = {
    "the default": {},
    "reads recent modules only": {"reads": "recent"},
    "a quarter of the budget thawed": {"thaw_modules": 4},
    "coding and period evolve": {"parameters": {}},
    "pulse coding": {"parameters": {"time_constant": (1, 3)}},
    "rate coding": {"parameters": {"time_constant": (10, 50)}},
    "height from activation": {"parameters": USUAL | {"peak": "activation"}},
    "height from its own links": {"height_links": True},
    "delayed links": {"delay_ticks": 3},
}
CONFLICTS = {name: {"conflicts": name} for name in ("ignore", "gate", "hierarchy")}


def grow(choice, stages, start, seed):
    """Success on each stage, and millions of robot steps."""
    generations = GENERATIONS * 3 // 4 if choice.get("thaw_modules") else GENERATIONS
    budget = dict.fromkeys(
        ("generations_on_target", "generations_if_passing", "max_generations"), generations
    )
    budget["thaw_generations"] = GENERATIONS - generations
    schedule = read_schedule("default")
    steps = [step for step in schedule.stages if step.name in stages]
    steps = [step.replace(search=step.search | PLAIN | budget | choice) for step in steps]
    schedule = schedule.replace(stages=tuple(steps))
    problem = Job(schedule=schedule, robot=Robot(), seed=seed).problem(threads=1)
    *_, end = Grower(problem, schedule.search_for, seed).grow(start, len(steps))
    results = final_results(problem, end.netlist, stages, 512)
    return [*(result.success for result in results.values()), end.steps / 1e6]


def compare(choices, stages, start, seeds):
    print("| Choice |", " | ".join(stages), "| Mean of each seed | Million steps |")
    for name, choice in choices.items():
        runs = np.array([grow(choice, stages, start, int(seed)) for seed in seeds])
        means = " | ".join(f"{success:.2f}" for success in runs[:, :-1].mean(axis=0))
        each = ", ".join(f"{success:.2f}" for success in runs[:, :-1].mean(axis=1))
        print(f"| {name} | {means} | {each} | {runs[:, -1].mean():.0f} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "early":
        unpolished = {name: choice | {"polish_generations": 0} for name, choice in EARLY.items()}
        compare(unpolished, EARLY_STAGES, Growth(), sys.argv[2:])
    else:
        netlist = Netlist.read_json(Path(sys.argv[2])).replace(trace=None)
        start = Growth(netlist=netlist, stages_done=len(EARLY_STAGES))
        compare(CONFLICTS, (*EARLY_STAGES, "danger", "trail"), start, sys.argv[3:])
