"""The Netlist, its neuron types and the engine that runs it."""
