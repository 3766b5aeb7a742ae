"""A short stored run that shows whether a Netlist still behaves as it did when it was made."""

import numpy as np

from controller.candidates import short_decimals
from controller.engine import run_network
from controller.kernel import Floats, f32
from controller.netlist import Netlist, Trace
from controller.plan import make_plan

TICKS = 24


def with_trace(netlist: Netlist) -> Netlist:
    inputs = np.random.default_rng(0).integers(-2, 3, (TICKS, len(netlist.inputs))) / 2
    outputs = [short_decimals(row) for row in _answers(netlist, inputs.astype(f32))]
    return netlist.replace(trace=Trace(inputs=inputs.tolist(), outputs=outputs))


def follows_trace(netlist: Netlist) -> bool:
    """True also for a Netlist without a trace, such as one written by hand."""
    if netlist.trace is None:
        return True
    answers = _answers(netlist, np.array(netlist.trace.inputs, f32))
    return np.array_equal(answers, np.array(netlist.trace.outputs, f32))


def _answers(netlist: Netlist, inputs: Floats) -> Floats:
    return run_network(make_plan(netlist), inputs[:, :, None])[:, :, 0]
