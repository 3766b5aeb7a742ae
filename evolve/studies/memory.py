"""Does a spatial constraint let two separate switches evolve? Fine et al. (2006), section 3."""

import numpy as np

from controller.kernel import LANES, Floats, f32
from controller.modularity import communities, electrical_graph
from controller.netlist import Netlist
from evolve.encoding import Genomes
from evolve.encodings import wiring
from evolve.encodings.genes import parameter_value
from evolve.studies.breeding import RankGA
from evolve.studies.circuits import circuits
from evolve.studies.memory_task import (
    CONSTANTS,
    NEURON_COUNT,
    NEURONS,
    network,
    score_netlist,
    score_population,
)
from evolve.studies.study import UNEVOLVED_A_RUN, Measures, Outcome, Run, Study, mean_measures

POPULATION, ELITE = 50, 5
MUTATION_LENGTH = 2.5  # the sum of a mutation's absolute values
SOLVED_ABOVE = 0.8  # one switch alone scores 0.66


class SwitchGenes:
    """The network's constants and then, for each neuron, how many links it makes and either its
    place or its preference for each other neuron."""

    def __init__(self, spatial: bool) -> None:
        self._spatial = spatial
        self.length = len(CONSTANTS) + NEURON_COUNT * (3 if spatial else NEURON_COUNT)

    def create(self, count: int, rng: np.random.Generator) -> Genomes:
        return rng.random((count, self.length), f32)

    def mutate(self, genomes: Genomes, rng: np.random.Generator) -> Genomes:
        steps = rng.standard_normal(genomes.shape, f32)
        scale = MUTATION_LENGTH / np.abs(steps).sum(axis=1, keepdims=True)
        children: Genomes = genomes + scale * steps
        while (outside := (children < 0) | (children > 1)).any():
            redrawn = genomes + scale * rng.standard_normal(genomes.shape, f32)
            children[outside] = redrawn[outside]
        return children

    def decode(self, genomes: Genomes) -> tuple[Floats, Floats, Floats]:
        """Links, constants and the neurons' places or preferences."""
        constants = np.stack(
            [parameter_value(p, genomes[:, i]) for i, p in enumerate(CONSTANTS)], 1
        )
        neurons = genomes[:, len(CONSTANTS) :].reshape(len(genomes), NEURON_COUNT, -1)
        link_genes, layout = neurons[..., 0], neurons[..., 1:]
        if self._spatial:
            return wiring.nearest(layout, link_genes), constants, layout
        preferences = np.zeros((len(genomes), NEURON_COUNT, NEURON_COUNT), f32)
        preferences[:, ~np.eye(NEURON_COUNT, dtype=bool)] = layout.reshape(len(genomes), -1)
        return wiring.preferred(preferences, link_genes), constants, layout

    def netlist(self, genome: Floats) -> Netlist:
        links, constants, layout = (array[0] for array in self.decode(genome[None]))
        return network(links, constants, layout if self._spatial else None)


def perform(run: Run) -> tuple[Outcome, Netlist]:
    genes, rng = SwitchGenes(run.condition == "spatial"), run.stream("evolution")
    ga, best_fitness = RankGA(genes, POPULATION, ELITE, rng), []
    for _ in range(run.generations):
        genomes = ga.ask()
        links, constants, _layout = genes.decode(genomes)
        seeds = rng.integers(2**32, size=(2, POPULATION))
        fitness = score_population(links, constants, seeds).mean(axis=0)
        best_fitness.append(round(float(fitness.max()), 4))
        ga.tell(fitness, rng)
    netlist = genes.netlist(genomes[fitness.argmax()])
    fresh_seeds = run.stream("verdict").integers(2**32, size=(2, LANES))
    score = float(np.mean([score_netlist(netlist, seeds) for seeds in fresh_seeds]))
    solved = score > SOLVED_ABOVE
    passed = np.flatnonzero(np.array(best_fitness) > SOLVED_ABOVE)
    unevolved = genes.create(UNEVOLVED_A_RUN, run.stream("unevolved"))
    return Outcome(
        solved=solved,
        generations=int(passed[0]) + 1 if solved and len(passed) else run.generations,
        score=score,
        measures=_measure(netlist),
        unevolved=mean_measures([_measure(genes.netlist(genome)) for genome in unevolved]),
        best_fitness=best_fitness,
    ), netlist


def _measure(netlist: Netlist) -> Measures:
    graph = electrical_graph(netlist)
    graph.remove_nodes_from(set(graph) - set(NEURONS))  # the motors' integrators
    return {"modularity": communities(graph).modularity}


STUDY = Study(
    conditions=("spatial", "non-spatial"),
    contrasts=(("spatial", "non-spatial"),),
    runs=24,
    generations=800,
    perform=perform,
    paper={
        "solved": {"spatial": "24 of 24", "non-spatial": "0 of 24"},
        "score": {"spatial": "0.825", "non-spatial": "0.67"},
        "modularity": {"spatial": "0.48", "non-spatial": "0.14"},
    },
    circuits=circuits,
)
