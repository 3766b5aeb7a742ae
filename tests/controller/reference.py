"""A plain, slow network, one number at a time, and random Netlists to try on it."""

import math

import numpy as np

from controller.netlist import Connection, Module, Netlist, Neuron

f32 = np.float32
DEFAULTS = {
    "bias": 0,
    "time_constant": 1,
    "threshold": -10,
    "coding": "width",
    "period": 4,
    "pulse_width": 1,
    "height": 1,
    "peak": "full",
}


def exact_logistic(activation):
    return 1 / (1 + math.exp(-activation))


def stored_logistic(activation):
    """The [7/6] Pade form of tanh. Stored traces depend on each of its roundings."""
    x = min(max(activation / 2, f32(-4.97)), f32(4.97))
    s = x * x
    tanh = x * (135135 + s * (17325 + s * (378 + s))) / (135135 + s * (62370 + s * (3150 + s * 28)))
    return 0.5 + 0.5 * tanh


def stored_odds(activation):
    x = -min(float(activation), 16) / 16
    return (1 + x + x**2 / 2 + x**3 / 6) ** 16


class Unit:
    def __init__(self, neuron):
        self.type, self.settings = neuron.type, DEFAULTS | neuron.parameters
        self.activation, self.output, self.rest_of_cycle = f32(0), f32(0), []

    def update(self, total, lowering=0):
        bias, tau = f32(self.settings["bias"]), f32(self.settings["time_constant"])
        self.activation += (bias - self.activation + total) * (1 / tau)
        level = stored_logistic(self.activation)
        if self.type == "sigmoid":
            self.output = level
            return
        if not self.rest_of_cycle and self.activation > f32(self.settings["threshold"]):
            peak = level if self.settings["peak"] == "activation" else 1
            self.rest_of_cycle = [peak * on for on in self.cycle()]
        height = min(max(f32(self.settings["height"]) + lowering, f32(0)), f32(1))
        self.output = height * f32(self.rest_of_cycle.pop(0) if self.rest_of_cycle else 0)

    def cycle(self):
        period, width = int(self.settings["period"]), int(self.settings["pulse_width"])
        odds = stored_odds(self.activation)
        if self.settings["coding"] == "width":
            on = int(period / (1 + odds) + 0.5)
            return [1] * on + [0] * (period - on)
        return [1] * width + [0] * int(min(50, width * odds) + 0.5)


def run_slowly(netlist, inputs):
    """Outputs [tick, output] for inputs [tick, input]."""
    units = {neuron.id: Unit(neuron) for neuron in netlist.neurons}
    ticks, outputs = [], []  # for each tick, the value of all that has run in it

    def held(link):
        late = link.delay_ticks or int(link.source not in ticks[-1])
        return ticks[-1 - late][link.source] if late < len(ticks) else f32(0)

    def total(target, pulsing, port="input"):
        links = [link for link in netlist.connections if (link.target, link.port) == (target, port)]
        pulsed = [link for link in links if link.source in pulsing and not link.delay_ticks]
        terms = [f32(link.weight) * held(link) for link in links if link not in pulsed]
        terms += [f32(link.weight) * units[link.source].output for link in pulsed]
        return sum(terms, f32(0))

    for row in inputs:
        ticks.append(dict(zip(netlist.inputs, row, strict=True)))
        for module in netlist.modules:
            means = {neuron.id: f32(0) for neuron in module.neurons}
            for _ in range(module.updates_per_tick):
                for name in means:
                    units[name].update(total(name, means), total(name, means, "height"))
                    means[name] += f32(1 / module.updates_per_tick) * units[name].output
            ticks[-1] |= means
        outputs.append([total(name, ()) for name in netlist.outputs])
    return np.array(outputs, f32)


def random_neuron(name, rng):
    shared = {"bias": rng.uniform(-3, 3), "time_constant": rng.uniform(1, 6)}
    if rng.random() < 0.3:
        return Neuron(id=name, type="sigmoid", parameters=shared)
    own = {
        "threshold": rng.uniform(-4, 1),
        "coding": str(rng.choice(["width", "frequency"])),
        "period": int(rng.integers(4, 13)),
        "pulse_width": int(rng.integers(1, 6)),
        "height": float(rng.choice([1, 1, 0.6])),
        "peak": str(rng.choice(["full", "activation"])),
    }
    return Neuron(id=name, parameters=shared | own)


def random_netlist(seed):
    """Links run forward, backward and in loops, some delayed. Each neuron has its own output."""
    rng = np.random.default_rng(seed)
    groups = [[f"m{m}n{n}" for n in range(rng.integers(1, 5))] for m in range(rng.integers(1, 4))]
    inputs, ids = ["a", "b", "c"], [name for group in groups for name in group]

    def link(targets):
        return Connection(
            source=str(rng.choice(inputs + ids)),
            target=str(rng.choice(targets)),
            weight=rng.normal(0, 2),
            delay_ticks=int(rng.choice([0, 0, 0, 1, 2, 5])),
        )

    modules = [
        Module(
            name=f"m{number}",
            updates_per_tick=int(rng.choice([1, 2, 3, 4, 7])),
            neurons=[random_neuron(name, rng) for name in group],
            connections=[link([*ids, "sum"]) for _ in range(5 * len(group))]
            + [Connection(source=name, target=f"{name}.out", weight=1) for name in group],
        )
        for number, group in enumerate(groups)
    ]
    pulsing = [n.id for module in modules for n in module.neurons if n.type == "abn"]
    heights = tuple(link(pulsing).replace(port="height") for _ in pulsing[::2])
    modules[-1] = modules[-1].replace(connections=modules[-1].connections + heights)
    outputs = ["sum", *(f"{name}.out" for name in ids)]
    return Netlist(inputs=inputs, outputs=outputs, fixed=modules[:-1], newest=modules[-1])
