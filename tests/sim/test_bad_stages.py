"""A bad stage or schedule is refused with its field and cause."""

import numpy as np
import pytest
import tomlkit

from controller.documents import BadInputError
from evolve.schedule import read_schedule
from sim.placing import draw_layout
from tests.sim.worlds import make_stage

POST = {"name": "post", "shape": "post"}


def stage(thing=(), goal=(), run=(), **fields):
    runs = [{"seconds": 9, "goals": [dict(goal) or {"rule": "cover", "cells": 2}], **dict(run)}]
    return {"name": "one", "things": [POST | dict(thing)], "runs": runs, **fields}


def read(schedule, folder):
    (folder / "mine.toml").write_text(tomlkit.dumps(schedule))
    return read_schedule(str(folder / "mine.toml"))


def test_one_value_stands_for_a_range(tmp_path):
    (post,) = read({"stages": [stage({"count": 3, "radius_m": 0.2})]}, tmp_path).stages[0].things
    assert (post.count, post.radius_m) == ((3, 3), (0.2, 0.2))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (stage(name=""), "stages.0.name: "),
        (stage(arena=2), "stages.0.arena: unknown field"),
        (stage(arena_m=0.4), "stages.0.arena_m: "),
        (stage(arena_m=1), "start.x_m: must leave 0.09 m to the walls"),
        (stage(start={"y_m": 0.08}), "start.y_m: must leave"),
        (stage(start={"x_m": [1, 0.5]}), "start.x_m: a range is written [lowest, highest]"),
        (stage(start={"heading_deg": [0, 1, 2]}), "start.heading_deg: "),
        (stage(start={"heading_deg": [0, 1e308]}), "start.heading_deg.1: "),
        (stage(runs=[]), "stages.0.runs: "),
        (stage(things=[POST, POST]), "each needs a name of its own"),
        (stage(things=[POST | {"count": 64}, POST | {"name": "b"}]), "more than the limit of 64"),
        (stage({"name": "wall"}), "other than 'wall'"),
        (stage({"shape": "cube"}), "things.0.shape: "),
        (stage({"shape": "band"}), "a band needs ahead_m"),
        (stage({"count": 0}), "count: its highest must be 1 or more"),
        (stage({"radius_m": [0, 1]}), "things.0.radius_m.0: "),
        (stage({"height_m": [1, 1e300]}), "things.0.height_m.1: "),
        (stage({"clear_m": float("nan")}), "things.0.clear_m: "),
        (stage(run={"seconds": 0}), "runs.0.seconds: "),
        (stage(run={"goals": []}), "runs.0.goals: "),
        (stage(run={"without": ["pots"]}), "there is no thing named 'pots'"),
        (stage(run={"without": ["wall"]}), "the wall cannot be taken away"),
        (stage(goal={"rule": "dance"}), "goals.0.rule: "),
        (stage(goal={"rule": "cover"}), "'cover' needs cells"),
        (stage(goal={"rule": "cover", "cells": 65}), "goals.0.cells: "),
        (stage(goal={"rule": "cover", "cells": 2, "thing": "post"}), "'cover' takes no thing"),
        (stage(goal={"rule": "avoid", "cells": 2, "thing": "post"}), "'avoid' takes no cells"),
        (stage(goal={"rule": "avoid", "thing": "pots"}), "there is no thing named 'pots'"),
        (stage(goal={"rule": "avoid", "thing": "post", "for_s": 1e308}), "goals.0.for_s: "),
        (stage(goal={"rule": "reach", "thing": "wall"}), "the wall can only be avoided"),
        (stage(goal={"rule": "reach", "thing": "post"}), "cannot enter the post 'post'"),
        (stage(goal={"rule": "dwell", "thing": "post"}), "'dwell' needs for_s"),
        (stage(goal={"rule": "dwell", "thing": "post", "for_s": 10}), "longer than the run"),
        (stage(unlocks=["sonar"]), "unlocks.0: 'sonar' is not COLUMNSxROWS"),
        (stage(needs=[[]]), "needs.0: "),
        (stage(drills=[stage()]), "the name 'one' is used twice"),
    ],
)
def test_a_bad_stage_gets_one_complaint(bad, cause, tmp_path):
    with pytest.raises(BadInputError, match=r"mine\.toml: ") as caught:
        read({"stages": [bad]}, tmp_path)
    assert cause in str(caught.value)
    assert "; stages" not in str(caught.value)


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [
        ({"version": 1}, "either"),
        ({"stages": [stage()], "imitate": {}}, "either"),
        ({"stages": stage()}, "stages: must be a list"),
        ({"stages": [stage(name=str(n)) for n in range(201)]}, "stages: .* at most 200"),
        ({"imitate": {"retina": "99x1"}}, "imitate.retina: '99x1'"),
        ({"imitate": {}, "search": {"neuron": "relu"}}, "search.neuron: must be one of abn"),
        ({"imitate": {}, "search": {"population": 2}}, "search.population: "),
    ],
)
def test_a_bad_schedule_is_refused(schedule, cause, tmp_path):
    with pytest.raises(BadInputError, match=rf"mine\.toml: .*{cause}"):
        read(schedule, tmp_path)


@pytest.mark.parametrize("thing", [{"radius_m": 1.1}, {"ahead_m": 3}, {"clear_m": 3}])
def test_a_thing_that_cannot_be_placed_is_named(thing):
    with pytest.raises(BadInputError, match="stage 'test': things: 'post' does not fit"):
        draw_layout(make_stage([POST | thing]), np.random.default_rng(0))
