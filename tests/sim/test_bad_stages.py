"""A bad stage or schedule is refused with its field and cause."""

import numpy as np
import pytest
import tomlkit

from controller.documents import BadInputError
from evolve.schedule import read_schedule
from sim.placing import draw_layout
from tests.sim.worlds import make_stage

POST = {"name": "post", "shape": "post"}
LINE = {"shape": "line", "radius_m": 0.6}
FOLLOW = {"rule": "follow", "thing": "post", "within_m": 0.1}
SEQUENCE = {"rule": "sequence", "for_s": 5}
ARMS = {"last_m": 0.6, "dead_end_m": 0.6}


def stage(thing=(), goal=(), run=(), **fields):
    runs = [{"seconds": 9, "goals": [dict(goal) or {"rule": "cover", "cells": 2}], **dict(run)}]
    return {"name": "one", "things": [POST | dict(thing)], "runs": runs, **fields}


def maze(route=("left",), goal=(), episode=None, **sizes):
    end = {"name": "end", "shape": "patch", "at_maze_end": True}
    goals = [{"rule": "choose" if episode else "reach", "thing": "end"} | dict(goal)]
    fields = {"episode": episode} if episode else {}
    return stage(
        run={"goals": goals, "seconds": 40},
        maze={"route": list(route), **sizes},
        things=[end],
        **fields,
    )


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
        (stage({"outline": "triangle"}), "a post takes no outline"),
        (stage({"beside": "post"}), "can only be beside one earlier post"),
        (stage({"at_maze_end": True, "shape": "patch"}), "they need a maze"),
        (stage({"shape": "card"}, {"rule": "reach", "thing": "post"}), "cannot enter the card"),
        (stage({"shape": "line"}), "needs twice its bend_m"),
        (stage(LINE | {"radius_m": 0.9}), "'post' does not fit"),
        (stage(goal=FOLLOW), "must be the start.on line"),
        (stage(LINE, FOLLOW, start={"on": "post"}), "cannot drive 3.8 m in 9 s"),
        (stage(start={"on": "post"}), "there is no line named 'post'"),
        (stage(start={"room_behind_m": 3}), "room_behind_m does not fit"),
        (stage(goal=SEQUENCE | {"phases": ["left", "right"]}), "longer than the run"),
        (stage(goal=SEQUENCE | {"phases": ["left", "left"]}), "each must differ"),
        (stage(goal={"rule": "avoid", "thing": "dead-end"}), "no thing named 'dead-end'"),
        (stage(run={"changes": [{"thing": "post", "speed": 0.5}]}), "a post with ahead_m"),
        (stage(run={"case": "wet"}), "there is no case named 'wet'"),
        (stage(run={"case": "wet"}, cases=["wet", "dry"]), "'dry' has no run"),
        (maze(["left"] * 4, first_m=1, inner_m=1, last_m=1), "the maze crosses itself"),
        (maze(width_m=0.2), "width_m: the robot and start_spread_m need more than 0.28"),
        (maze(first_m=9), "cannot drive 10.5 m in 40 s"),
        (maze(goal={"rule": "choose"}), "episode: it goes with one run"),
        (maze(episode={"runs": 3}), "must be equal"),
        (maze(episode={"runs": 1}, **ARMS), "none would count"),
        (maze(episode={"runs": 3, "change_at": 4}, **ARMS), "change_at: must be from 2"),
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
