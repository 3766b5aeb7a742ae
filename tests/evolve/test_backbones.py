import numpy as np
import pytest

import trike
from controller.engine import run_network
from controller.plan import make_plan
from deploy.preflight import fit_robot
from evolve.custom.problem import CustomProblem
from evolve.settings import Search
from evolve.workbench import Workbench
from robot.embodiment import read_netlist
from tests.evolve.tiny import write_default_schedule
from tests.manual import ROOT

BACKBONE = ROOT / "examples" / "backbone.json"


def test_growth_gives_the_backbone_a_skill_that_it_lacks_and_leaves_it_whole(tmp_path):
    before = trike.evaluate(BACKBONE, "shadow", "walls", "obstacles", trials=128)
    assert min(before["shadow"].success, before["walls"].success) > 0.9
    assert before["obstacles"].success < 0.1
    schedule, run = tmp_path / "brief.toml", tmp_path / "run"
    write_default_schedule(schedule, max_generations=4, population=48)
    after = trike.evolve(
        out=run, schedule=schedule, start_from=BACKBONE, after="walls", until="obstacles"
    ).results
    assert min(after["shadow"].success, after["walls"].success) > 0.8
    assert after["obstacles"].success > 0.4
    netlist, body = read_netlist(run / "netlist.json")
    assert netlist.modules[:3] == trike.load(BACKBONE).modules
    assert fit_robot(body.description, netlist, run) == body.description


def relay_backbone():
    relay = {"id": "relay", "parameters": {"threshold": 4}}
    links = [("a", "relay", 10), ("relay", "y", 1), ("relay", "z", -1)]
    connections = [{"source": s, "target": t, "weight": w} for s, t, w in links]
    module = {"name": "given", "neurons": [relay], "connections": connections}
    return trike.Netlist(inputs=["a"], outputs=["y", "z"], newest=module)


def test_links_into_a_backbone_act_the_same_in_a_population_and_once_frozen():
    backbone = relay_backbone()
    stage = trike.Stage("veto", None, ["a", "b"], ["y"])
    bench = Workbench(CustomProblem([stage], None, 0), backbone, "veto", Search(neuron="sigmoid"))
    encoding, rng = bench.encoding(2), np.random.default_rng(0)
    genomes = encoding.create(64, rng, encoding.create(1, rng, None)[0, :1, :-1])
    genomes = encoding.vary(encoding.cross(genomes, genomes[::-1], rng), np.ones(64, "f4"), rng)
    candidates, inputs = encoding.decode(genomes), np.ones((9, 2, 1), "f4")
    netlist = bench.unlocked.netlist
    together = run_network(make_plan(netlist.with_module(encoding.template)), inputs, candidates)
    ports = set()
    for lane in range(64):
        grown = candidates.module(lane)
        grafts = [link for link in grown.connections if link.target == "relay"]
        ports |= {link.port for link in grafts}
        assert all(link.weight < 0 for link in grafts if link.port == "height")
        alone = run_network(make_plan(netlist.with_module(grown)), inputs)
        assert (alone[..., 0] == together[..., lane]).all()
    assert ports == {"input", "height"}


def test_a_grown_neuron_subsumes_one_of_the_backbones():
    backbone, rows = relay_backbone(), [[0, 0], [0, 1], [1, 0], [1, 1]]
    targets = trike.Targets(rows, [[0, 0], [0, 0], [1, -1], [0, 0]], held_out=0)
    veto = trike.Stage("veto", targets, ["a", "b"], ["y", "z"], goal=0.99)
    solution = trike.Problem([veto], backbone=backbone, search={"max_neurons": 2}).grow()
    assert solution.scores["veto"].fitness == pytest.approx(1, abs=0.01)
    assert solution.netlist.fixed == (backbone.newest,)
    assert "relay" in {link.target for link in solution.netlist.newest.connections}
