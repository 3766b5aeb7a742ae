"""The Netlist as a file: saved, read, traced, refused, and at its limits."""

import json
import sys
import tracemalloc

import numpy as np
import pytest

from controller import documents
from controller.documents import BadInputError
from controller.engine import run_network
from controller.netlist import MAX_NEURONS, Netlist
from controller.plan import make_plan
from controller.trace import follows_trace, with_trace
from tests.controller.reference import random_netlist

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "r\u00e9seau 1.json"


def small(neuron=(), link=(), module=(), **fields):
    neurons = [{"id": "n", **dict(neuron)}]
    links = [{"source": "in", "target": "n", "weight": 1, **dict(link)}]
    newest = {"name": "m", "neurons": neurons, "connections": links, **dict(module)}
    return {"inputs": ["in"], "outputs": ["out"], "newest": newest, **fields}


def ring(size):
    """Each neuron is a module of its own, the worst case for any search by module."""
    return small(
        fixed=[
            {
                "name": f"m{n}",
                "neurons": [{"id": f"n{n}"}],
                "connections": [{"source": f"n{(n + 1) % size}", "target": f"n{n}", "weight": 1}],
            }
            for n in range(size)
        ],
        newest=None,
    )


def refusal(path):
    with pytest.raises(BadInputError) as caught:
        Netlist.read_json(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    return message.removeprefix(f"{path}: ")


@pytest.mark.parametrize("seed", range(5))
def test_saving_and_reading_loses_nothing(seed, path):
    netlist = with_trace(random_netlist(seed)).replace(origin={"by": "Zo\u00eb", "a": [{}, [1]]})
    netlist.save(path)
    assert Netlist.read_json(path) == netlist
    assert follows_trace(Netlist.read_json(path))
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("netlist", [random_netlist(0), Netlist.parse(small(), "small")])
def test_each_neuron_and_connection_has_a_line_to_itself(netlist, path):
    netlist.save(path)
    lines = {line.strip(" ,") for line in path.read_text().splitlines()}
    for part in [*netlist.neurons, *netlist.connections]:
        assert json.dumps(part.model_dump()) in lines


def test_a_file_that_another_program_saved_reads_the_same(path):
    path.write_text(json.dumps(small(version=1.0), indent=1), "utf-8-sig", newline="\r\n")
    assert Netlist.read_json(path) == Netlist.parse(small(), "small")


def test_a_trace_notices_the_last_bit_of_an_output_and_a_changed_clock():
    netlist = with_trace(random_netlist(0))
    outputs = np.array(netlist.trace.outputs, np.float32)
    outputs[-1, 0] = np.nextafter(outputs[-1, 0], np.float32(np.inf))
    assert not follows_trace(netlist.replace(trace=netlist.trace.replace(outputs=outputs.tolist())))
    assert not follows_trace(netlist.replace(newest=netlist.newest.replace(updates_per_tick=9)))
    assert follows_trace(netlist.replace(trace=None))


def test_adding_a_module_freezes_the_newest_and_drops_the_trace():
    netlist = with_trace(Netlist.parse(small(), "small"))
    module = netlist.newest.replace(name="next", neurons=(), connections=())
    grown = netlist.with_module(module)
    assert (grown.fixed, grown.newest, grown.trace) == ((netlist.newest,), module, None)


def test_a_netlist_of_nothing_can_be_traced_and_saved(path):
    with_trace(Netlist(inputs=(), outputs=())).save(path)
    assert follows_trace(Netlist.read_json(path))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (b'{"inputs": ["a"', "is not valid JSON"),
        (b"\x89PNG\r\n", "in UTF-8"),
        ("{}".encode("utf-16"), "in UTF-8"),
        pytest.param(b"[" * 200_000, "is not valid JSON", id="nested"),
        pytest.param(b'{"version": ' + b"9" * 5000 + b"}", "is not valid JSON", id="digits"),
    ],
)
def test_what_is_no_json_is_refused(content, cause, path):
    path.write_bytes(content)
    assert cause in refusal(path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        *[(data, "must be a table of named fields") for data in ([], None, 3, "text")],
        ({}, "inputs: Field required; outputs: Field required"),
        (small(version=2, novelty=1), "version: is 2, but this trike reads up to version 1"),
        *[(small(version=v), "version: must be a whole") for v in (0, "1", 1.5, True, None, [1])],
        (small(input=[]), "input: unknown field"),
        (small(inputs="in"), "inputs: must be a list"),
        (small(inputs=["in", "n"]), "the name 'n' is used twice"),
        (small(inputs=[1, 2, 3, 4, 5]), "; and 2 more"),
        (small(robot=[]), "robot: "),
        (small(module={"updates_per_tick": 0}), "newest.updates_per_tick: "),
        (small(module={"updates_per_tick": 1001}), "newest.updates_per_tick: "),
        (small({"type": "relu"}), "newest.neurons.0: type 'relu' is not one of abn, sigmoid"),
        (small({"parameters": {"tau": 1}}), "has no parameter 'tau'"),
        (small({"parameters": {"bias": 1000.1}}), "bias must be a number from -1000 to 1000"),
        (small({"parameters": {"bias": "high"}}), "bias must be a number"),
        (small({"parameters": {"bias": float("nan")}}), "bias"),
        (small({"parameters": {"bias": 10**400}}), "bias"),
        (small({"parameters": {"time_constant": 0}}), "time_constant must be a number from 1"),
        (small({"parameters": {"period": 4.5}}), "period must be a whole number"),
        (small({"parameters": {"coding": 1}}), "coding must be one of width, frequency"),
        *[
            (small(link={"weight": weight}), "newest.connections.0.weight: ")
            for weight in (float("nan"), float("inf"), -1e39, 10**400, None, "heavy")
        ],
        *[(small(link={"delay_ticks": d}), "connections.0.delay_ticks: ") for d in (-1, 101, 0.5)],
        (small(link={"source": "out"}), "connections.0.source: no input or neuron is 'out'"),
        (small(link={"target": "in"}), "connections.0.target: no neuron or output is 'in'"),
        (small(link={"port": "gain"}), "connections.0.port: 'n' has no port 'gain'"),
        (small(trace={"inputs": [], "outputs": []}), "trace: needs a value"),
        (small(trace={"inputs": [[1, 2]], "outputs": [[1]]}), "trace: needs a value"),
        (small(trace={"inputs": [[1]], "outputs": [[1], [1]]}), "trace: needs a value"),
        (small(trace={"inputs": [[1e300]], "outputs": [[1]]}), "trace.inputs.0.0: "),
        (small(trace={"inputs": [[1]] * 101, "outputs": [[1]] * 101}), "trace.inputs: "),
    ],
)
def test_a_bad_netlist_is_refused_with_its_field_and_cause(data, cause, path):
    path.write_text(json.dumps(data))
    assert cause in refusal(path)


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(path, monkeypatch):
    assert "No such file" in refusal(path)
    assert refusal(path.parent)
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", 2**20)
    path.write_text(json.dumps(small()) + " " * 2**20)
    assert "larger than the limit of 1 MB" in refusal(path)


def test_the_most_neurons_run_and_one_more_is_refused():
    plan = make_plan(Netlist.parse(ring(MAX_NEURONS), "ring"))
    assert run_network(plan, np.ones((2, 1, 1))).shape[:2] == (2, 1)
    with pytest.raises(BadInputError, match=f"neurons: {MAX_NEURONS + 1} is past the limit"):
        Netlist.parse(ring(MAX_NEURONS + 1), "ring")


def test_work_and_memory_grow_no_faster_than_the_netlist(path):
    def cost(size):
        """Lines of Python run, and the most bytes held."""
        lines, tracer = 0, sys.gettrace()

        def count(*_):
            nonlocal lines
            lines += 1
            return count

        tracemalloc.start()
        sys.settrace(count)
        try:
            with_trace(Netlist.parse(ring(size), "ring")).save(path)
            Netlist.read_json(path)
            return np.array([lines, tracemalloc.get_traced_memory()[1]])
        finally:
            sys.settrace(tracer)
            tracemalloc.stop()

    with_trace(Netlist.parse(ring(1), "ring"))  # compiles
    assert (cost(400) < 8.8 * cost(50)).all()
