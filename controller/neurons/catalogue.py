"""The neuron types that a Netlist may use."""

from controller.kernel import Floats, Record, part
from controller.neurons import abn, sigmoid

NEURON_TYPES = {neuron_type.name: neuron_type for neuron_type in (abn.TYPE, sigmoid.TYPE)}
TYPE_CODES = {name: code for code, name in enumerate(NEURON_TYPES)}
ABN, SIGMOID = TYPE_CODES.values()


@part
def update_unit(code: int, unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    if code == ABN:
        abn.update(unit, signals, port_row, output_row)
    elif code == SIGMOID:
        sigmoid.update(unit, signals, port_row, output_row)
