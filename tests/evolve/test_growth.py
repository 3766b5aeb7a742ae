import numpy as np
import pytest

from controller.netlist import Connection, Module, Netlist, Neuron
from evolve.checkpoint import Growth
from evolve.encodings.direct import DirectEncoding
from evolve.growth import Grower
from evolve.pruning import prune, without_idle_neurons
from evolve.run import final_results
from evolve.settings import Search
from tests.evolve.logic import Logic

SETTINGS = Search(neuron="sigmoid", target=1, generations_on_target=0, patience_generations=24)


def grow(problem, settings=SETTINGS, seed=0, state=None):
    return list(
        Grower(problem, lambda _: settings, seed).grow(state or Growth(), len(problem.stages))
    )


def successes(problem, netlist):
    return [
        result.success for result in final_results(problem, netlist, problem.stages, 4).values()
    ]


@pytest.mark.parametrize("neuron", ["sigmoid", "abn"])
def test_one_neuron_is_enough_for_an_easy_stage(neuron):
    problem = Logic("or")
    netlist = grow(problem, SETTINGS.replace(neuron=neuron))[-1].netlist
    assert not problem.saw_final_trials
    assert [n.type for n in netlist.neurons] == [neuron]
    assert successes(problem, netlist) == [1]


def test_a_module_is_enlarged_when_the_ga_fails_and_earlier_modules_stay_frozen():
    problem = Logic("or", "xor")
    states = grow(problem)
    first = next(state for state in states if state.stages_done == 1).netlist.modules
    last = states[-1]
    sizes = [status.module_size for status in last.history if status.stage == "xor"]
    assert sizes[0] == 1
    assert last.netlist.modules[: len(first)] == first
    assert successes(problem, last.netlist) == [1, 1]
    alone = grow(Logic("xor"))[-1]
    assert [s.module_size for s in alone.history][-1] > 1
    assert successes(Logic("xor"), alone.netlist) == [1]


def test_a_stage_takes_several_modules_where_one_cannot_grow():
    problem = Logic("xor")
    netlist = grow(problem, SETTINGS.replace(neurons_a_module=1))[-1].netlist
    assert len(netlist.modules) > 1
    assert successes(problem, netlist) == [1]


def test_growth_stops_at_the_neuron_cap_with_its_best():
    last = grow(Logic("xor", "and"), SETTINGS.replace(max_neurons=1))[-1]
    assert (last.out_of_neurons, last.stages_done, len(last.netlist.neurons)) == (True, 0, 1)
    assert successes(Logic("xor"), last.netlist) == [0.75]


def test_a_stage_that_fails_is_left_at_its_budget_and_the_next_is_tried():
    last = grow(Logic("xor", "and"), SETTINGS.replace(max_generations=8))[-1]
    assert last.stages_done == 2
    assert max(status.generation for status in last.history) == 8


def test_growth_carries_on_from_any_checkpoint_to_the_same_end():
    states = grow(Logic("or", "xor"), seed=1)
    for state in states[:-1]:
        stored = Growth.model_validate_json(state.model_dump_json())
        assert Grower(Logic("or", "xor"), lambda _: SETTINGS, 1).misfit(stored) is None
        assert grow(Logic("or", "xor"), seed=1, state=stored)[-1] == states[-1]
    assert grow(Logic("or", "xor"), seed=2)[-1].netlist != states[-1].netlist


def test_pruning_cuts_a_link_that_does_nothing_and_keeps_those_that_work():
    problem = Logic("or")
    unlocked = problem.unlock(Netlist(inputs=(), outputs=()), "or")
    encoding = DirectEncoding(unlocked, "m", "or", 2, SETTINGS)
    genome = np.zeros_like(encoding.create(1, np.random.default_rng(0), None)[0])
    genome[0, 2], genome[0, -4:-2], genome[1, -4] = 1, 10, 3  # an output, and links from a and b
    scorer = problem.scorer(unlocked.netlist.with_module(encoding.template))
    module = encoding.decode(prune(genome, encoding, scorer, ["or"])[None]).module(0)
    kept = {(link.source, link.target) for link in module.connections}
    assert kept == {("a", "m.1"), ("b", "m.1"), ("m.1", "or")}


def test_neurons_with_no_way_out_are_dropped():
    pairs = [("in", "a"), ("a", "b"), ("b", "out"), ("b", "c"), ("c", "d"), ("d", "c")]
    links = [Connection(source=source, target=target, weight=1) for source, target in pairs]
    module = Module(name="m", neurons=[Neuron(id=name) for name in "abcd"], connections=links)
    left = without_idle_neurons(module)
    assert ([n.id for n in left.neurons], list(left.connections)) == (["a", "b"], links[:3])


def test_a_stage_that_fails_is_rolled_back_and_its_best_attempt_is_kept():
    hurried = SETTINGS.replace(max_generations=4, attempts=3)
    states = grow(Logic("or", "xor"), hurried)
    assert {s.attempt for s in states[-1].history if s.stage == "xor"} == {1, 2, 3}
    assert {s.attempt for s in states[-1].history if s.stage == "or"} == {1}
    assert [module.name for module in states[-1].netlist.modules][-1:] in (["xor-1"], ["or-1"])
    once = grow(Logic("or", "xor"), hurried.replace(attempts=1))[-1].netlist
    problem = Logic("or", "xor")
    assert sum(successes(problem, states[-1].netlist)) >= sum(successes(problem, once))
    for state in states[:-1]:
        stored = Growth.model_validate_json(state.model_dump_json())
        assert Grower(problem, lambda _: hurried, 0).misfit(stored) is None


@pytest.mark.parametrize(
    "variant",
    [
        {"parameters": {"peak": "activation", "coding": "frequency"}},
        {"height_links": True, "delay_ticks": 2, "reads": "recent"},
        {"thaw_modules": 2},
    ],
)
def test_every_variant_of_the_abn_unit_can_be_grown(variant):
    problem = Logic("or", "and")
    netlist = grow(problem, Search(**SETTINGS.model_dump() | variant | {"neuron": "abn"}))[
        -1
    ].netlist
    assert successes(problem, Netlist.model_validate_json(netlist.model_dump_json())) == [1, 1]
    for name, value in variant.get("parameters", {}).items():
        assert {neuron.parameters[name] for neuron in netlist.neurons} == {value}
