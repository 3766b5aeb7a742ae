import functools
import re
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import trike
from controller.kernel import new_rows
from evolve.driving import embody
from evolve.problem import FINAL, TRAINING, Trials
from evolve.schedule import read_schedule
from robot.description import Robot
from robot.embodiment import Embodiment
from robot.recordings import Header, RecordingWriter, Tick
from robot.steering import OUTPUTS, steer
from sim.simulator import Entrant
from sim.trial import TrialKey
from tests.manual import ROOT

STAGES = [stage.name for stage in read_schedule("default").stages]
environment = functools.cache(trike.environment)
OWN_SCHEDULE = """version = 1
[[stages]]
name = "roam"
unlocks = ["bumpers", "light-sensor", "steering", "2x2"]
runs = [{ seconds = 2, goals = [{ rule = "cover", cells = 60 }] }]
"""


def wanderer(env):
    """A Netlist on the environment's inputs, and a maker of policies that run it."""
    job, rng = env.spec.kwargs["job"], np.random.default_rng(0)
    links = [{"source": n, "target": "b", "weight": rng.normal(0, 0.1)} for n in env.input_names]
    links += [{"source": "a", "target": "drive", "weight": 1.5}]
    if len(env.wishes) > 3:
        links += [{"source": n, "target": "turn", "weight": w} for n, w in (("a", -3), ("b", 3))]
    neurons = [{"id": name, "type": "sigmoid", "parameters": {"time_constant": 4}} for name in "ab"]
    bare = embody(
        trike.Netlist(inputs=(), outputs=OUTPUTS),
        Embodiment(description=job.robot, retina=env._retina),
        (),
        OUTPUTS,
    ).netlist
    module = {"name": "m", "neurons": neurons, "connections": links}
    netlist = trike.Netlist(**bare.model_dump() | {"inputs": env.input_names, "newest": module})

    def new_policy():
        controller, outputs, wish = trike.Controller(netlist), new_rows(2), new_rows(2)

        def policy(observation):
            levels = controller.step(dict(zip(env.input_names, observation.tolist(), strict=True)))
            outputs[:, 0] = levels["drive"], levels["turn"]
            steer(outputs, wish)
            return env.wishes.index(tuple(wish[:, 0]))

        return policy

    return job.problem(threads=1), netlist, new_policy


def play(env, policy, **options):
    observation, _ = env.reset(**options)
    rewards, over = [], False
    while not over:
        observation, reward, terminated, truncated, info = env.step(policy(observation))
        assert observation in env.observation_space
        rewards.append(reward)
        over = terminated or truncated
    return info | {"rewards": rewards, "truncated": truncated}


def steady(env, wish):
    return lambda _: env.wishes.index(wish)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("stage", STAGES)
def test_every_stage_passes_the_checker(stage):
    check_env(environment(stage), skip_render_check=stage != "obstacles")


@pytest.mark.parametrize("stage", ["shadow", "obstacles", "danger", "changing-maze"])
def test_a_netlist_fares_as_in_the_simulator(stage):
    env = environment(stage)
    problem, netlist, new_policy = wanderer(env)
    keys = [TrialKey(7, TRAINING, number) for number in range(2)]
    expected = problem.simulator.run(Entrant(netlist), stage, keys)
    for number in range(2):
        runs = [play(env, new_policy(), seed=None if number else 7)]
        while "trial_success" not in runs[-1]:
            runs.append(play(env, new_policy()))
        assert {run["trial"] for run in runs} == {number}
        assert runs[-1]["trial_success"] == expected.success[0, number]
        assert sum(len(run["rewards"]) for run in runs) == expected.ticks[0, number]
        wear = max(run["cycles_per_minute"] for run in runs)
        assert wear == expected.cycles_per_minute[0, number]
        if wear <= 15:
            progress = [2 * sum(run["rewards"]) - run["run_success"] for run in runs]
            assert np.mean(progress) == pytest.approx(expected.progress[0, number], abs=1e-5)


@pytest.mark.parametrize("stage", ["shadow", "walls"])
def test_it_unlocks_what_evolution_does(stage):
    env, empty = environment(stage), trike.Netlist(inputs=(), outputs=OUTPUTS)
    offered = env.spec.kwargs["job"].problem().unlock(empty, stage).netlist
    assert Embodiment.of(offered).retina == env._retina
    assert set(offered.inputs) == set(env.input_names)
    assert len(env.wishes) == 3 ** len(offered.outputs)


def test_a_score_is_that_of_evaluate():
    env = environment("changing-maze")
    problem, netlist, new_policy = wanderer(env)
    expected = problem.scorer(netlist)(None, "changing-maze", Trials(FINAL, range(4)))
    assert env.score(new_policy, trials=4) == (expected.success[0], expected.trials)
    assert expected.trials == 18


def test_a_pair_succeeds_only_if_both_runs_do():
    env = environment("shadow")
    first, second = (play(env, steady(env, (1, 1)), seed=seed) for seed in (0, None))
    assert [(run["run"], run["run_success"]) for run in (first, second)] == [(0, 0), (1, 1)]
    assert "trial_success" not in first
    assert second["trial_success"] == 0
    assert env.score(lambda: steady(env, (1, 1)), trials=3) == (0, 3)


def test_cases_take_turns_and_an_unfinished_run_abandons_its_trial():
    env = environment("danger")
    infos = [env.reset(seed=0)[1], env.reset()[1], env.reset(options={"trial": 8})[1]]
    seen = [(info["trial"], info["case"], info["run"]) for info in infos]
    assert seen == [(0, "still", 0), (1, "moving", 0), (8, "still", 0)]


def test_a_users_schedule_and_robot_set_the_spaces_and_the_clock(tmp_path):
    (tmp_path / "own.toml").write_text(OWN_SCHEDULE)
    (tmp_path / "robot.toml").write_text("[switching]\ntick_hz = 20\n")
    files = {"schedule": tmp_path / "own.toml", "robot": tmp_path / "robot.toml"}
    env = trike.environment("roam", render_mode="rgb_array", **files)
    assert (env.observation_space.shape, env.action_space.n) == ((4 + 2 * 2 * 3,), 9)
    run = play(env, steady(env, (0, 0)))
    assert (len(run["rewards"]), run["truncated"], run["trial_success"]) == (40, True, 0)
    assert env.render().shape == (2, 2, 3)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    copies = gymnasium.make_vec(env.spec, 2)
    assert copies.reset(seed=0)[0].shape == (2, 16)


def test_a_recording_gives_the_looks(tmp_path):
    writer = RecordingWriter(tmp_path / "green", Header(robot=Robot(), purpose="record"))
    for number in range(20):
        picture = np.full((48, 64, 3), (40, 150 + number, 40), np.uint8)
        writer.write(
            Tick(time_s=number / 10, frame_number=number, driver="script", label="floor"), picture
        )
    writer.close("time")
    env = trike.environment("walls", tmp_path / "green", render_mode="rgb_array")
    env.reset(seed=0)
    red, green, blue = env.render()[-1, 0]
    assert green > 1.5 * max(red, blue)


def test_bad_input_is_named(monkeypatch):
    env = environment("shadow")
    env.reset(seed=0)
    for fault, call in {
        "stage: 'moon'": lambda: trike.environment("moon"),
        "imitate:": lambda: trike.environment("imitate", schedule="imitate"),
        "render_mode:": lambda: trike.environment("shadow", render_mode="human"),
        "action: is -1": lambda: env.step(-1),
        "action: is 0.5": lambda: env.step(0.5),
        "options: 'trail'": lambda: env.reset(options={"trail": 1}),
        "trial: is -1": lambda: env.reset(options={"trial": -1}),
        "trials: is 0": lambda: env.score(lambda: None, trials=0),
    }.items():
        with pytest.raises(trike.BadInputError, match=fault):
            call()
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(trike.BadInputError, match="`gym` extra"):
        trike.environment("shadow")


def test_the_manuals_policy_passes_its_stage():
    page, printed = (ROOT / "docs" / "gymnasium.md").read_text(encoding="utf-8"), []
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {"print": printed.append})
    run_success, score = printed
    assert (run_success, score.trials) == (1, 20)
    assert score.success > 0.8
