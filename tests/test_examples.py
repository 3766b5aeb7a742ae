import re

import numpy as np
import pytest
import skrf

import trike
from examples import arm, matching_network
from examples.matching_network import CENTRE_HZ, FEED_OHM, LOAD_FARAD, LOAD_OHM


def reflection_by_scikit_rf(parts, hz):
    frequency = skrf.Frequency.from_f(hz, unit="Hz")

    def medium(ohm):  # in which a metre is one degree at the centre frequency
        gamma = 1j * np.radians(1) * hz / CENTRE_HZ
        return skrf.media.DefinedGammaZ0(frequency, z0_port=FEED_OHM, z0=ohm, gamma=gamma)

    feed = medium(FEED_OHM)
    network = feed.shunt_capacitor(LOAD_FARAD) ** feed.resistor(LOAD_OHM) ** feed.short()
    for part in parts:
        line = medium(part["line_ohm"]).line(part["line_deg"], "m")
        stub = medium(part["stub_ohm"]).line(part["stub_deg"], "m") ** feed.short()
        network = feed.shunt(stub) ** line**network
    return network.s[:, 0, 0]


def test_scikit_rf_agrees_that_the_grown_stubs_match_the_load():
    grown, hz = (
        matching_network.matching_network().grow(),
        matching_network.frequencies_hz(0.5, 401),
    )
    parts = {name: np.array([[part[name] for part in grown.parts]]) for name in grown.parts[0]}
    theirs = reflection_by_scikit_rf(grown.parts, hz)
    assert matching_network.reflection(parts, hz)[0] == pytest.approx(theirs, abs=1e-6)
    assert abs(theirs).max() == pytest.approx(1 - grown.scores["50%"].fitness, abs=0.005)
    assert abs(theirs).max() < matching_network.WORST_REFLECTION + 0.005
    assert abs(reflection_by_scikit_rf([], hz)).min() > 2 * matching_network.WORST_REFLECTION


@pytest.mark.parametrize("example", [matching_network, arm])
def test_an_example_prints_growth_beside_a_control_of_equal_budget(example, capsys, mocker):
    mocker.patch.dict(example.SEARCH, max_generations=12, population=48)
    example.main()
    grown, at_once = capsys.readouterr().out.splitlines()[-2:]
    assert "all at once" in at_once
    ours, theirs = (
        int(re.search(r"([\d,]+) tries", line)[1].replace(",", "")) for line in (grown, at_once)
    )
    assert ours <= theirs < 1.2 * ours


def test_the_elbow_learns_what_keeping_still_cannot_do():
    elbow = trike.Problem(arm.arm().stages[:1], search={"population": 48, "max_generations": 40})
    assert elbow.grow().scores["elbow"].success > 0.8
    scores = arm.arm().evaluate(trike.Netlist(inputs=(), outputs=()))
    assert scores["elbow"].success < 0.15
    assert scores["wrist"].success < 0.01
