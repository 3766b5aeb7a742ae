"""Evolved GasNet and spiking modules drive the virtual robot, through the real drivers."""

from pathlib import Path

import pytest

from controller.netlist import Netlist
from controller.trace import follows_trace
from evolve.schedule import read_schedule
from trike import stand_in

NETLISTS = Path(__file__).with_name("netlists")


@pytest.mark.parametrize(("neuron", "stage"), [("gasnet", "walls"), ("spiking", "shadow")])
def test_a_stored_module_keeps_its_bits_and_passes_its_stage(neuron, stage):
    netlist = Netlist.read_json(NETLISTS / f"{neuron}.json")
    assert {each.type for each in netlist.neurons} == {neuron}
    assert netlist.trace and follows_trace(netlist)
    step = next(step for step in read_schedule("default").stages if step.name == stage)
    robot = stand_in.builder("virtual", None), stand_in.serial_robot()
    assert stand_in.result_of(stand_in.drive_trials(*robot, netlist, step, 1, 2)).success == 1
