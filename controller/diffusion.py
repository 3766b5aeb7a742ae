"""Gas as links. Nodes do not move, so the gas at a node is a weighted sum of the clouds' levels."""

import numpy as np

from controller.candidates import Candidates
from controller.kernel import Floats, Records
from controller.neurons.catalogue import PLEXUS
from controller.neurons.gas import GAS, densities
from controller.plan import LINK, SHARED, Plan


def with_gas_links(
    plan: Plan, candidates: Candidates | None, links: Records, sums: Records, lane_weights: Floats
) -> tuple[Records, Records, Floats]:
    """The same tables, with a link wherever a cloud reaches a node in some candidate.
    `lane_weights` is [row, candidate]."""
    all_links, weight_rows = [links], [lane_weights]
    owners = [np.repeat(np.arange(len(sums)), sums["end_link"] - sums["first_link"])]
    for nodes in plan.gas_nodes:
        neurons = plan.neurons[nodes["neuron"]]
        parameters = _parameters(plan, candidates, nodes)
        density = densities(parameters, neurons["code"] == PLEXUS)
        for gas in (1, 2):
            weights = density * (parameters[:, None, :, GAS] == gas)
            node, emitter = np.nonzero(weights.any(axis=0))
            new = np.zeros(len(node), LINK)
            new["source_row"] = neurons["pulse_row"][emitter] + gas
            if len(weights) == 1:
                new["weight"], new["lane_weights"] = weights[0, node, emitter], SHARED
            else:
                new["lane_weights"] = sum(map(len, weight_rows)) + np.arange(len(new))
                weight_rows.append(weights[:, node, emitter].T)
            all_links.append(new)
            owners.append(nodes["first_sum"][node] + gas - 1)
    owner, sums = np.concatenate(owners), sums.copy()
    counts = np.bincount(owner, minlength=len(sums))
    sums["end_link"] = np.cumsum(counts)
    sums["first_link"] = sums["end_link"] - counts
    lane_weights = np.concatenate(weight_rows)
    return np.concatenate(all_links)[np.argsort(owner, kind="stable")], sums, lane_weights


def _parameters(plan: Plan, candidates: Candidates | None, nodes: Records) -> Floats:
    """[lane, node, parameter], with one lane for a frozen module."""
    own = plan.parameters[None, nodes["neuron"]]
    if candidates is None:
        return own
    _, neuron_count, parameter_count = candidates.parameters.shape
    places = nodes["neuron"].astype(int) - (len(plan.neurons) - neuron_count)
    if places[0] >= 0:
        own = own.repeat(len(candidates), axis=0)
        own[..., :parameter_count] = candidates.parameters[:, places]
    return own
