"""The comparison of encodings on the robot's own stages."""

from evolve.studies import encodings
from evolve.studies.study import Run


def test_a_run_spends_its_budget_on_one_module_for_each_stage():
    outcome, netlist = encodings.perform(Run("plexus", 1, 2, 0))
    assert [(m.stage, len(m.neurons)) for m in netlist.modules] == [("shadow", 8), ("walls", 8)]
    assert {neuron.type for neuron in netlist.neurons} == {"plexus"}
    assert outcome.generations == 4
    assert outcome.score > 0.3
