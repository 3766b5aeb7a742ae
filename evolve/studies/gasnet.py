"""Are plexus networks more evolvable, and less modular? Fine et al. (2006), section 4."""

import networkx as nx
import numpy as np

from controller.modularity import combined_graph, communities, electrical_graph, gas_graph
from controller.netlist import Netlist
from controller.neurons import gas
from evolve.studies.breeding import DistributedGA
from evolve.studies.gasnet_genes import GasNetGenes
from evolve.studies.shapes_task import TRIALS, run_trials
from evolve.studies.study import UNEVOLVED_A_RUN, Measures, Outcome, Run, Study, mean_measures

NODE_TYPES = {"original": gas.GASNET, "plexus": gas.PLEXUS}
GRID_SIDE = 10
PERFECT_GENERATIONS = 30  # running, for a run to count as solved
FRESH_WORLDS = 32
RANK_WEIGHTS = np.arange(TRIALS, 0, -1)  # from the worst trial to the best


def perform(run: Run) -> tuple[Outcome, Netlist]:
    genes, rng = GasNetGenes(NODE_TYPES[run.condition]), run.stream("evolution")
    ga, streak = DistributedGA(genes, GRID_SIDE, rng), 0
    best_fitness: list[float] = []
    while len(best_fitness) < run.generations and streak < PERFECT_GENERATIONS:
        scores = run_trials(genes.decode(ga.ask()), rng)
        fitness = np.average(np.sort(scores), axis=1, weights=RANK_WEIGHTS).astype(float)
        best_fitness.append(round(float(fitness.max()), 4))
        streak = streak + 1 if (scores == 1).all(axis=1).any() else 0
        ga.tell(fitness, rng)
    # One set of trials picks the champion, and another scores it.
    networks = genes.decode(ga.population)
    merits = sum(run_trials(networks, rng) for _ in range(FRESH_WORLDS // 4))
    champion, fresh = ga.population[np.sum(merits, axis=1).argmax()], run.stream("verdict")
    networks = genes.decode(champion[None])
    arrived = [run_trials(networks, fresh) == 1 for _ in range(FRESH_WORLDS)]
    netlist, unevolved = (
        genes.netlist(champion),
        genes.create(UNEVOLVED_A_RUN, run.stream("unevolved")),
    )
    return Outcome(
        solved=streak == PERFECT_GENERATIONS,
        generations=len(best_fitness),
        score=float(np.mean(arrived)),
        measures=measure(netlist),
        unevolved=mean_measures([measure(genes.netlist(genome)) for genome in unevolved]),
        best_fitness=best_fitness,
    ), netlist


def measure(netlist: Netlist) -> Measures:
    combined = combined_graph(netlist)
    components = nx.number_connected_components(combined)
    return {
        "modularity": communities(combined).modularity,
        "electrical_modularity": communities(electrical_graph(netlist)).modularity,
        "gas_modularity": communities(gas_graph(netlist)).modularity,
        "components": components,
        "share_in_pieces": float(components > 1),
        "nodes": len(combined),
    }


STUDY = Study(
    conditions=tuple(NODE_TYPES),
    contrasts=(("original", "plexus"),),
    runs=40,
    generations=1000,
    perform=perform,
    paper={
        "solved": {"original": "33 of 40", "plexus": "38 of 40"},
        "median_generations, solved runs": {"original": "more", "plexus": "fewer"},
        "modularity, solved runs": {"original": "higher", "plexus": "lower"},
        "electrical_modularity, solved runs": {"original": "alike", "plexus": "alike"},
        "gas_modularity, solved runs": {"original": "higher", "plexus": "lower"},
        "share_in_pieces, solved runs": {"original": "0.424", "plexus": "0"},
    },
)
