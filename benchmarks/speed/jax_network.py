"""The workload's network in JAX. Frozen weights are shared by all robots, and links are sparse."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from benchmarks.speed.workload import LINKS, MODULE_SIZE, UPDATES
from controller.neurons.abn import LONGEST_GAP, SATURATED


def at_rest(*shape):
    """Each neuron's activation, what is left of its pulse and its cycle, and its output."""
    return [[jnp.zeros(shape)] * 4] * MODULE_SIZE


def _update_unit(parameters, unit, port):
    """The same cycles as ours, counted down, which XLA does quicker than our own way."""
    bias, time_constant, threshold, coding, period, width = parameters
    activation, pulse_left, cycle_left, _ = unit
    activation += (bias - activation + port) * (1 / time_constant)
    x = jnp.minimum(activation, SATURATED)
    odds = (1 + x * (-1 / 16 + x * (1 / 512 + x * (-1 / 24576)))) ** 16
    pulse = jnp.where(coding > 0.5, width, period / (1 + odds))
    cycle = jnp.where(coding > 0.5, width + jnp.minimum(LONGEST_GAP, width * odds), period)
    triggered = (cycle_left < 1.5) & (activation > threshold)
    pulse_left = jnp.where(triggered, pulse, pulse_left - 1)
    cycle_left = jnp.where(triggered, cycle, cycle_left - 1)
    return [activation, pulse_left, cycle_left, (pulse_left > 0.5).astype(jnp.float32)]


def _run_module(genes, sources, units, signals):
    """The module's units and their means, one tick on."""
    steady = sum(genes.outer[:, link] * signals[sources[:, link]] for link in range(LINKS))

    def update(_, carried):
        units, means = map(list, carried)
        for n in range(MODULE_SIZE):
            port = sum((genes.inner[n, m] * units[m][-1] for m in range(MODULE_SIZE)), steady[n])
            units[n] = _update_unit(genes.parameters[n], units[n], port)
            means[n] += units[n][-1] * (1 / UPDATES)
        return units, means

    units, means = lax.fori_loop(0, UPDATES, update, (units, list(jnp.zeros_like(steady))))
    return units, jnp.stack(means)


def _in_turn(genes, sources, units, signals, first_row):
    """A loop that updates in place; `lax.scan` is a third slower."""

    def run(module, carried):
        signals, units = carried
        own = jax.tree.map(lambda part: part[module], (genes, jnp.asarray(sources), units))
        new_units, means = _run_module(*own, signals)
        signals = lax.dynamic_update_slice(signals, means, (first_row + module * MODULE_SIZE, 0))
        return signals, jax.tree.map(lambda old, new: old.at[module].set(new), units, new_units)

    return lax.fori_loop(0, len(sources), run, (signals, units))


def _all_at_once(genes, sources, units, signals, first_row):
    units, means = jax.vmap(_run_module, (0, 0, 0, None))(genes, sources, units, signals)
    return signals.at[first_row:].set(means.reshape(-1, means.shape[-1])), units


def think(frozen, candidates, sources, late, state, inputs):
    """The outputs, and the next state. `candidates` have robots as a last axis."""
    (frozen_units, newest_units, old), inputs = state, jnp.concatenate(inputs)
    old = old.at[: len(inputs)].set(inputs)
    shared = jax.tree.map(lambda genes: genes[..., np.newaxis], frozen)
    run_frozen = _all_at_once if late else _in_turn
    new, frozen_units = run_frozen(shared, sources[:-1], frozen_units, old, len(inputs))
    newest_units, means = _run_module(candidates, sources[-1], newest_units, old if late else new)
    outputs = frozen.outputs.reshape(-1, 2).T @ new[len(inputs) :]
    outputs += sum(candidates.outputs[n] * means[n] for n in range(MODULE_SIZE))
    return outputs, (frozen_units, newest_units, new)
