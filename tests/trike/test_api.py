import functools
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import trike
from tests.manual import ROOT

PAGE = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
QUICK = {"population": 32, "generations_on_target": 0, "max_generations": 60}
ROWS = [[0, 0], [0, 1], [1, 0], [1, 1]]
EITHER = trike.Targets(ROWS, [[0], [1], [1], [1]], held_out=0)
BOTH = trike.Targets(ROWS, [[0], [0], [0], [1]], held_out=0)


def both(networks, seeds):
    return BOTH(networks, seeds % 4)


def gates(second=both, **options):
    stages = [
        trike.Stage("or", EITHER, ["a", "b"], ["either"]),
        trike.Stage("and", second, ["a", "b"], ["both"]),
    ]
    return trike.Problem(stages, **{"search": QUICK} | options)


@functools.cache
def unbroken():
    return gates().grow()


def test_importing_the_package_and_its_command_loads_nothing_heavy():
    code = "import sys, trike, trike.cli; print({'numpy', 'numba', 'pydantic'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


def test_every_public_name_is_documented_and_no_other_exists():
    for name in dir(trike):
        assert getattr(trike, name).__name__ == name
        assert re.search(rf"`(trike\.)?{name}\b", PAGE), name
    assert not hasattr(trike, "Grower")


def test_the_manuals_code_runs_and_solves_its_problems(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = []
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
    exec(code, {"print": printed.append})
    shadow, again, outputs, brake, cart, compared, sines = printed
    assert min(shadow, again["shadow"].success, brake.success) > 0.85
    assert (again["shadow"].trials, list(outputs)) == (200, ["drive"])
    assert list(cart) == ["pace", "force"]
    assert compared["compare"].success > 0.85
    assert compared["compare"].trials == 90
    assert sines[0] == pytest.approx({"height": 4 / np.pi, "pitch": 1}, abs=0.2)
    with pytest.raises(trike.BadInputError, match="resume=True"):
        trike.evolve(out="run")
    assert trike.evolve(out="run", until="shadow", resume=True).results["shadow"].success == shadow


def test_a_grown_network_gives_the_same_answers_on_its_own():
    assert [score.success for score in unbroken().scores.values()] == [1, 1]
    for a, b in ROWS:
        controller = trike.Controller(unbroken().netlist)
        *_, last = (controller.step({"a": a, "b": b}) for _ in range(5))
        assert last == pytest.approx({"either": a | b, "both": a & b}, abs=0.32)


def raises(networks, seeds):
    return 1 / 0


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (raises, "raised ZeroDivisionError"),
        (lambda n, s: np.full(n.shape, np.nan), "returned nan for candidate 0 .* with seed"),
        (lambda n, s: np.full(n.shape[0], -np.inf), "returned -inf"),
        (lambda n, s: np.zeros((*n.shape, 1)), r"returned shape \(\d+, \d+, 1\), not"),
        (lambda n, s: 0.5, r"returned shape \(\)"),
        (lambda n, s: None, "returned None, not real numbers"),
        (lambda n, s: np.full(n.shape, 1j), "not real numbers"),
        (lambda n, s: n.step(np.zeros(3)), r"step: inputs: shape \(3,\)"),
        (lambda n, s: n.step(np.full((len(s), 2), np.nan)), "not NaN"),
    ],
)
def test_a_faulty_function_is_named_and_the_run_resumes_as_if_unbroken(fault, message, tmp_path):
    calls = iter(range(10))

    def fails_later(networks, seeds):
        return (fault if next(calls, None) is None else both)(networks, seeds)

    with pytest.raises(trike.FitnessError, match=f"(?s)stage 'and': .*{message}.*resume=True"):
        gates(fails_later).grow(tmp_path)
    seen = []
    assert gates().grow(tmp_path, resume=True, show=seen.append) == unbroken()
    assert {status.stage for status in seen} == {"and"}


def test_a_run_without_a_folder_is_rescued_with_the_users_traceback(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(trike.FitnessError) as caught:
        gates(raises).grow()
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    (folder,) = tmp_path.iterdir()
    assert folder.name in str(caught.value)
    assert gates().grow(folder, resume=True) == unbroken()


def test_a_run_takes_further_stages_but_no_other_change(tmp_path):
    trike.Problem(gates().stages[:1], search=QUICK).grow(tmp_path)
    with pytest.raises(trike.BadInputError, match="is not empty"):
        gates().grow(tmp_path)
    with pytest.raises(trike.BadInputError, match="seed: is not the same"):
        gates().grow(tmp_path, seed=1, resume=True)
    with pytest.raises(trike.BadInputError, match="stages: is not the same"):
        gates(search={}).grow(tmp_path, resume=True)
    assert gates().grow(tmp_path, resume=True) == unbroken()
    assert trike.load(tmp_path / "netlist.json") == unbroken().netlist


def test_final_seeds_are_never_used_before_the_end():
    asked = []

    def noting(networks, seeds):
        asked.append(set(seeds))
        return both(networks, seeds)

    gates(noting).grow()
    assert len(asked[-1]) == 512
    assert asked[-1].isdisjoint(set().union(*asked[:-1]))


def test_held_out_examples_are_not_learned():
    targets = trike.Targets([[0]] * 7 + [[1]] * 3, [[0.5]] * 7 + [[-3]] * 3)
    scrambled = trike.Targets(targets.inputs, [[[0.5]]] * 7 + [[[0.5]]] * 3)
    one, other = (
        trike.Problem([trike.Stage("s", t, ["x"], ["y"])], search=QUICK).grow()
        for t in (targets, scrambled)
    )
    assert one.netlist == other.netlist
    assert one.scores["s"][1:] == (0, 3)


def test_sequences_are_scored_at_every_tick():
    link = {"source": "x", "target": "y", "weight": 1, "delay_ticks": 1}
    module = {"name": "delay", "neurons": [], "connections": [link]}
    delay = trike.Netlist(inputs=["x"], outputs=["y"], newest=module)
    targets = trike.Targets([[[1], [2], [3], [4]]], [[[0], [1], [2], [4]]], held_out=0)
    problem = trike.Problem([trike.Stage("s", targets, ["x"], ["y"])])
    assert problem.evaluate(delay) == {"s": (0.75, 0, 1)}


def total(parts, seeds):
    return 1 - abs(parts["farad"].sum(axis=1) / 2.5e-12 - 1)


@pytest.mark.parametrize("thaw_modules", [0, 2])
def test_parts_are_added_until_they_suffice(thaw_modules, tmp_path):
    search = QUICK | {"neurons_a_module": 2, "thaw_modules": thaw_modules, "max_generations": 200}
    stages = [trike.Stage("sum", total, goal=0.99)]
    problem = trike.Problem(stages, part={"farad": (0.5e-12, 1e-12)}, search=search)
    solution = problem.grow(tmp_path)
    assert len(solution.parts) == solution.size == 3
    assert sum(part["farad"] for part in solution.parts) == pytest.approx(2.5e-12, 0.01, 0)
    assert json.loads((tmp_path / "parts.json").read_text()) == solution.parts
    assert problem.grow(tmp_path, resume=True) == solution


def test_evolving_at_once_spends_its_budget_on_one_module():
    solution = gates().evolve_at_once(3, 20_000)
    assert [len(module.neurons) for module in solution.netlist.modules] == [3]
    assert 20_000 <= solution.evaluations < 25_000
    assert solution.scores["and"].success == 1


def stage(**changes):
    return trike.Stage(
        **{"name": "s", "fitness": both, "inputs": ["a"], "outputs": ["y"]} | changes
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: trike.Problem([]), "stages"),
        (lambda: trike.Problem([stage(), stage()]), "'s' is used twice"),
        (lambda: trike.Problem([stage(inputs="ab")]), "inputs: must be a list"),
        (
            lambda: trike.Problem([stage(), stage(name="t", outputs=["a"], inputs=[])]),
            "'a' is used",
        ),
        (lambda: trike.Problem([stage(outputs=[])]), "needs one or more"),
        (lambda: trike.Problem([stage(fitness=BOTH)]), r"\(2, 1\) columns"),
        (lambda: trike.Problem([stage()], search={"popultion": 9}), "popultion: unknown field"),
        (lambda: trike.Problem([stage()], part={"x": (0, 1)}), "parts have no inputs"),
        (lambda: trike.Problem([trike.Stage("s", total)], part={"x": (1, 0)}), "part.x"),
        (lambda: trike.Targets([[1], [2]], [[1]]), "as many examples"),
        (lambda: trike.Targets([[1], [2, 3]], [[1], [2]]), "table of numbers"),
        (lambda: trike.Targets([[1], [2]], [[1], [np.nan]]), "outputs: .*NaN"),
        (lambda: trike.Targets([[1]], [[1]]), "held_out"),
        (lambda: gates().grow(resume=True), "needs `out`"),
        (lambda: gates().grow(seed=-1), "seed"),
        (lambda: gates().evolve_at_once(0, 100), "size"),
        (lambda: trike.load(Path("no such file")), "no such file"),
        (lambda: trike.Controller(unbroken().netlist).step({"a": 1}), "'b' is missing"),
        (lambda: trike.Controller(unbroken().netlist).see(np.zeros((1, 1, 3))), "no retina"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(trike.BadInputError, match=message):
        call()
