"""The neuron types that a Netlist may use."""

from controller.kernel import Floats, Record, part
from controller.neurons import abn, gas, motor, sigmoid, spiking

_TYPES = abn.TYPE, sigmoid.TYPE, spiking.TYPE, motor.TYPE, gas.GASNET, gas.PLEXUS
NEURON_TYPES = {neuron_type.name: neuron_type for neuron_type in _TYPES}
TYPE_CODES = {name: code for code, name in enumerate(NEURON_TYPES)}
ABN, SIGMOID, SPIKING, MOTOR, GASNET, PLEXUS = TYPE_CODES.values()


@part
def update_unit(code: int, unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    """Any type but ABN, for which the engine has a quicker way."""
    if code == SIGMOID:
        sigmoid.update(unit, signals, port_row, output_row)
    elif code == SPIKING:
        spiking.update(unit, signals, port_row, output_row)
    elif code == MOTOR:
        motor.update(unit, signals, port_row, output_row)
    else:
        gas.update(unit, signals, port_row, output_row)
