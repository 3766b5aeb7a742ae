"""Does a spatial constraint help or hurt on our own robot's first stages?

Each stage gets one module of a fixed size and the same number of generations. The modules are not
pruned, and are larger than growth makes them: among five neurons, every other is a near neighbour.
"""

import functools

import numpy as np

from controller.modularity import combined_graph, communities
from controller.netlist import Module, Netlist
from evolve.encodings.catalogue import ENCODINGS
from evolve.encodings.wired import RULES
from evolve.job import Job
from evolve.run import final_results
from evolve.schedule import read_schedule
from evolve.search import CHECK_TRIALS, assess, search_module
from evolve.settings import Search
from evolve.studies.study import UNEVOLVED_A_RUN, Measures, Outcome, Run, Study, mean_measures
from robot.description import Robot

STAGES = ("shadow", "walls")
NEURONS, POPULATION, FINAL_TRIALS = 8, 64, 256
CONDITIONS = {  # the encoding and the type of neuron
    **{encoding: (encoding, "abn") for encoding in ("direct", *RULES)},
    "gasnet": ("cones", "gasnet"),
    "plexus": ("cones", "plexus"),
}


def perform(run: Run) -> tuple[Outcome, Netlist]:
    encoding_name, neuron = CONDITIONS[run.condition]
    settings = Search(
        encoding=encoding_name,
        neuron=neuron,
        population=POPULATION,
        patience_generations=run.generations,
    )
    # Runs of the same number meet the same trials in every condition.
    seed = int(run._replace(condition="").stream("trials").integers(2**31))
    job = Job(schedule=read_schedule("default"), robot=Robot(), seed=seed)
    problem, netlist = job.problem(threads=1), Netlist(inputs=(), outputs=())
    best_fitness: list[float] = []
    unevolved = []
    for count, stage in enumerate(STAGES, 1):
        unlocked = problem.unlock(netlist, stage)
        encoding = ENCODINGS[encoding_name](unlocked, stage, stage, NEURONS, settings)
        to_beat = assess(problem.scorer(unlocked.netlist), STAGES[:count], CHECK_TRIALS)
        scorer = problem.scorer(unlocked.netlist.with_module(encoding.template))
        first, stream = len(best_fitness), functools.partial(_same, run.stream(stage))
        checks = search_module(encoding, scorer, STAGES[:count], to_beat, settings, stream, None)
        for generation, champion in checks:
            since_last_check = first + generation - len(best_fitness)
            best_fitness += [float(np.mean(champion.standing.fitness))] * since_last_check
            if generation >= run.generations:
                break
        netlist = unlocked.netlist.with_module(encoding.decode(champion.genome[None]).module(0))
        random = encoding.decode(encoding.create(UNEVOLVED_A_RUN, run.stream("unevolved"), None))
        unevolved += [_measure(random.module(index)) for index in range(len(random))]
    results = final_results(problem, netlist, STAGES, FINAL_TRIALS)
    success = [result.success for result in results.values()]
    return Outcome(
        solved=min(success) >= settings.pass_mark,
        generations=len(best_fitness),
        score=float(np.mean(success)),
        measures=mean_measures([_measure(module) for module in netlist.modules]),
        unevolved=mean_measures(unevolved),
        best_fitness=best_fitness,
    ), job.publish(netlist, STAGES)


def _same(rng: np.random.Generator, generation: int) -> np.random.Generator:
    """A run is never resumed halfway, so its generations can share one stream."""
    return rng


def _measure(module: Module) -> Measures:
    """Of the module by itself: that modules are apart from each other is by design."""
    alone = Netlist(inputs=(), outputs=()).replace(newest=module)
    return {"modularity": communities(combined_graph(alone)).modularity}


STUDY = Study(
    conditions=tuple(CONDITIONS),
    contrasts=(
        ("nearest", "non-spatial"),
        ("nearest", "full"),
        ("gasnet", "plexus"),
        *(("direct", other) for other in CONDITIONS if other != "direct"),
    ),
    runs=8,
    generations=8,
    perform=perform,
)
