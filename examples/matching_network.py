"""A broadband match grown stub by stub (MacLeod 2010, figure 13). The unit is not a neuron.

    python examples/matching_network.py [SEED]

The load is 120 ohms across 1 pF, and the feed 50 ohms. Each part is a length of lossless line and
then a shorted stub, counted from the load. Each stage widens the band around 2 GHz.
"""

import sys
from functools import partial

import numpy as np

import trike

FEED_OHM, LOAD_OHM, LOAD_FARAD, CENTRE_HZ = 50, 120, 1e-12, 2e9
# Lengths are in degrees at the centre frequency.
PART = {"line_ohm": (25, 120), "line_deg": (0, 120), "stub_ohm": (25, 120), "stub_deg": (10, 120)}
BANDS = {"10%": 0.1, "30%": 0.3, "50%": 0.5}
WORST_REFLECTION = 0.2  # a return loss of 14 dB
SEARCH = {"neurons_a_module": 3, "max_neurons": 8}


def frequencies_hz(band, count=41):
    return CENTRE_HZ * np.linspace(1 - band / 2, 1 + band / 2, count)


def reflection(parts, hz):
    """[candidate, frequency] at the feed, given each of a part's numbers as [candidate, part]."""
    line_ohm, line_deg, stub_ohm, stub_deg = (parts[name].T[..., None] for name in PART)
    admittance = np.tile(1 / LOAD_OHM + 2j * np.pi * hz * LOAD_FARAD, (line_ohm.shape[1], 1))
    line_tan, stub_tan = (np.tan(np.radians(deg) * hz / CENTRE_HZ) for deg in (line_deg, stub_deg))
    for ohm, tan, stub in zip(line_ohm, line_tan, 1 / (1j * stub_ohm * stub_tan), strict=True):
        admittance = (admittance + 1j * tan / ohm) / (1 + 1j * tan * ohm * admittance) + stub
    return (1 - FEED_OHM * admittance) / (1 + FEED_OHM * admittance)


def match(band, parts, seeds):
    return 1 - abs(reflection(parts, frequencies_hz(band))).max(axis=1)


def matching_network():
    stages = [
        trike.Stage(name, partial(match, band), goal=1 - WORST_REFLECTION)
        for name, band in BANDS.items()
    ]
    return trike.Problem(stages, part=PART, search=SEARCH)


def main(seed=0):
    problem = matching_network()
    grown = problem.grow(seed=seed)
    at_once = problem.evolve_at_once(grown.size, grown.evaluations, seed=seed)
    for part in grown.parts:
        print(", ".join(f"{name} {value:5.1f}" for name, value in part.items()))
    for name, solution in {"stub by stub": grown, "all at once": at_once}.items():
        loss_db = -20 * np.log10(1 - solution.scores["50%"].fitness)
        print(
            f"{name:>12}: return loss of {loss_db:.1f} dB or more from 1.5 to 2.5 GHz, "
            f"with {solution.size} stubs, after {solution.evaluations:,} tries"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
