"""The Netlist (MacLeod 2010, section 2): fixed modules, the newest module, inputs and outputs."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from controller.documents import Document, Moderate, Versioned, write_atomically
from controller.neurons.catalogue import NEURON_TYPES

MAX_NEURONS = 10_000
MAX_DELAY_TICKS = 100
MAX_TRACE_TICKS = 100


class Neuron(Document):
    id: str
    type: str = "abn"
    parameters: dict[str, float | str] = Field(default_factory=dict)

    def numbers(self) -> list[float]:
        """Every parameter of the type, in its order, with defaults filled in."""
        return [
            p.to_number(self.parameters[p.name]) if p.name in self.parameters else p.default
            for p in NEURON_TYPES[self.type].parameters
        ]

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if self.type not in NEURON_TYPES:
            raise ValueError(f"type {self.type!r} is not one of {', '.join(NEURON_TYPES)}")
        if unknown := set(self.parameters) - {p.name for p in NEURON_TYPES[self.type].parameters}:
            raise ValueError(f"type {self.type!r} has no parameter {min(unknown)!r}")
        self.numbers()
        return self


class Connection(Document):
    """From an input or a neuron, to a neuron's port or an output.

    Within a module and without delay it carries each pulse; otherwise, the mean over one tick.
    A later module has not yet run in this tick, so what comes from it is at least one tick old.
    """

    source: str
    target: str
    weight: Moderate
    port: str = "input"
    delay_ticks: Annotated[int, Field(ge=0, le=MAX_DELAY_TICKS)] = 0


class Module(Document):
    name: str
    stage: str = ""
    updates_per_tick: Annotated[int, Field(ge=1, le=1000)] = 4
    neurons: tuple[Neuron, ...]
    connections: tuple[Connection, ...]


class Trace(Document):
    """What the Netlist answered, from rest, on the machine that made it. One row a tick."""

    inputs: Annotated[tuple[tuple[Moderate, ...], ...], Field(max_length=MAX_TRACE_TICKS)]
    outputs: tuple[tuple[float, ...], ...]


class Netlist(Versioned):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    fixed: tuple[Module, ...] = ()
    newest: Module | None = None
    trace: Trace | None = None
    robot: dict[str, Any] = Field(default_factory=dict)  # read by the `robot` package
    origin: dict[str, Any] = Field(default_factory=dict)  # read by whatever evolved it

    @property
    def modules(self) -> tuple[Module, ...]:
        return self.fixed if self.newest is None else (*self.fixed, self.newest)

    @property
    def neurons(self) -> list[Neuron]:
        return [neuron for module in self.modules for neuron in module.neurons]

    @property
    def connections(self) -> list[Connection]:
        return [connection for module in self.modules for connection in module.connections]

    def with_module(self, module: Module) -> Self:
        return self.replace(fixed=self.modules, newest=module, trace=None)

    def save(self, path: Path) -> None:
        write_atomically(path, _readable_json(self.model_dump(mode="json")) + "\n")

    @model_validator(mode="after")
    def _is_wired_soundly(self) -> Self:
        ports = {neuron.id: NEURON_TYPES[neuron.type].ports for neuron in self.neurons}
        if len(ports) > MAX_NEURONS:
            raise ValueError(f"neurons: {len(ports)} is past the limit of {MAX_NEURONS}")
        names = Counter([*self.inputs, *self.outputs, *(neuron.id for neuron in self.neurons)])
        if repeated := [name for name, count in names.items() if count > 1]:
            raise ValueError(f"the name {repeated[0]!r} is used twice")
        sources = {*self.inputs, *ports}
        ports |= dict.fromkeys(self.outputs, ("input",))
        for module in self.modules:
            for number, link in enumerate(module.connections):
                where = f"module {module.name!r}, connections.{number}"
                if link.source not in sources:
                    raise ValueError(f"{where}.source: no input or neuron is {link.source!r}")
                if link.target not in ports:
                    raise ValueError(f"{where}.target: no neuron or output is {link.target!r}")
                if link.port not in ports[link.target]:
                    raise ValueError(f"{where}.port: {link.target!r} has no port {link.port!r}")
        return self

    @model_validator(mode="after")
    def _trace_fits(self) -> Self:
        if self.trace and (
            {len(row) for row in self.trace.inputs} != {len(self.inputs)}
            or [len(row) for row in self.trace.outputs]
            != [len(self.outputs)] * len(self.trace.inputs)
        ):
            raise ValueError("trace: needs a value for every input and output at every tick")
        return self


def _readable_json(value: object, indent: str = "") -> str:
    """JSON with a neuron or a connection to a line."""
    flat = json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    if isinstance(value, dict) and _holds_a_list(value):
        lines = [f"{json.dumps(key)}: {_readable_json(item, inner)}" for key, item in value.items()]
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        lines = [_readable_json(item, inner) for item in value]
    else:
        return flat
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{flat[-1]}"


def _holds_a_list(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_a_list, value.values()))
    return isinstance(value, list)
