"""Many versions of one module, as arrays, so that a population runs without being unpacked."""

from dataclasses import dataclass
from typing import Self

from controller.kernel import Floats, Integers
from controller.netlist import Module
from controller.neurons.catalogue import NEURON_TYPES


@dataclass(frozen=True)
class Candidates:
    template: Module  # the neurons, and every connection that any candidate may have
    parameters: Floats  # [candidate, neuron, parameter]
    weights: Floats  # [candidate, connection]; zero where a candidate lacks the connection

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, indices: Integers) -> Self:
        return type(self)(self.template, self.parameters[indices], self.weights[indices])

    def module(self, index: int) -> Module:
        """One candidate as a module that behaves the same, bit for bit."""
        neurons = tuple(
            neuron.replace(
                parameters=neuron.parameters
                | {
                    parameter.name: parameter.from_number(number)
                    for parameter, number in zip(
                        NEURON_TYPES[neuron.type].parameters, short_decimals(row), strict=False
                    )
                }
            )
            for neuron, row in zip(self.template.neurons, self.parameters[index], strict=True)
        )
        weights = short_decimals(self.weights[index])
        connections = tuple(
            connection.replace(weight=weight)
            for connection, weight in zip(self.template.connections, weights, strict=True)
            if weight
        )
        return self.template.replace(neurons=neurons, connections=connections)


def short_decimals(values: Floats) -> list[float]:
    """The shortest decimals that give the same float32 values back."""
    return [float(str(value)) for value in values]
