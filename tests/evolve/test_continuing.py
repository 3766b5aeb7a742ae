"""`trike evolve --from`"""

import json

import pytest

from evolve.job import Job
from evolve.schedule import read_schedule
from robot.embodiment import Embodiment, read_netlist
from robot.recordings import open_recording
from tests.evolve.tiny import FIND, GO, ROAM, evolve, refusal, write_schedule
from trike import jobs, stand_in
from trike.report.run_folder import RunFolder


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    evolve("--schedule", write_schedule(folder / "two.toml", GO, FIND), "--out", folder / "run")
    return folder / "run"


def altered(source, path, change):
    content = json.loads(source.read_text())
    change(content)
    path.write_text(json.dumps(content))
    return path


@pytest.mark.parametrize("start", [["stages/01-go.json"], ["netlist.json", "--after", "go"]])
def test_the_same_seed_grows_the_same_netlist_again_from_a_stage(first, tmp_path, start):
    evolve("--from", first / start[0], *start[1:], "--out", tmp_path)
    again, original = (read_netlist(run / "netlist.json")[0] for run in (tmp_path, first))
    assert again.origin["ancestors"] == [{"seed": 0, "last_stage": "go"}]
    assert again.replace(origin={}) == original.replace(origin={})


def test_a_longer_schedule_leaves_the_modules_and_what_they_see_alone(first, tmp_path):
    longer, out = write_schedule(tmp_path / "three.toml", GO, FIND, ROAM), tmp_path / "run"

    def dim(content):
        content["robot"]["retina"]["levels"][0]["gains"] = [0.5, 0.25, 0.125]
        content["robot"]["camera_settings"] = {"exposure": 7}
        content["robot"]["description"]["body"]["speed_m_s"] = 0.16

    source = altered(first / "netlist.json", tmp_path / "old.json", dim)
    old, old_body = read_netlist(source)
    line = ["--from", source, "--schedule", longer, "--seed", 9, "--out", out]
    assert list(evolve(*line)["stages"]) == ["go", "find", "roam"]
    new, new_body = read_netlist(out / "netlist.json")
    assert old.modules
    assert new.modules[: len(old.modules)] == old.modules
    assert new_body.retina.levels[:-1] == old_body.retina.levels
    assert new_body.replace(retina=old_body.retina) == old_body

    evolve(*line, "--resume")
    assert "start: is not the same" in refusal(*line, "--resume", "--after", "go")
    source.unlink()
    (out / "checkpoint.json").unlink()
    assert RunFolder.read(out).netlist.modules == old.modules
    evolve("--resume", "--out", out)
    assert read_netlist(out / "netlist.json")[0] == new

    for after in ("go", "find"):
        evolve("--from", out / "netlist.json", "--after", after, "--out", tmp_path / after)
        ancestors = read_netlist(tmp_path / after / "netlist.json")[0].origin["ancestors"]
        assert ancestors == [{"seed": 0, "last_stage": after}]


def test_cutting_back_drops_a_tint_that_only_later_modules_read(first, tmp_path):
    def tint(content):
        planes = [[1, 0, 0, 0]] * 2
        tints = [{"name": name, "planes": planes} for name in ("read", "spare")]
        content["robot"]["retina"]["levels"][0]["tints"] = tints
        content["inputs"].append("1x1.r0c0.read-tint")
        content["trace"] = None
        link = {"source": content["inputs"][-1], "target": "drive", "weight": 1}
        (content["fixed"] or [content["newest"]])[0]["connections"].append(link)

    source = altered(first / "netlist.json", tmp_path / "old.json", tint)
    job = jobs.continuing_job(source, "go", None, [], 0)
    (level,) = Embodiment.of(job.start.netlist).retina.levels
    assert [tint.name for tint in level.tints] == ["read"]


def test_a_netlist_written_by_hand_is_kept_through_the_whole_schedule(first, tmp_path):
    source = altered(first / "stages/01-go.json", tmp_path / "own.json", lambda c: c.pop("origin"))
    evolve("--from", source, "--schedule", first.parent / "two.toml", "--out", tmp_path / "run")
    old, new = (read_netlist(path)[0] for path in (source, tmp_path / "run/netlist.json"))
    assert new.modules[: len(old.modules)] == old.modules
    assert (tmp_path / "run/stages/01-go.json").exists()


def test_new_recordings_add_to_the_netlists_looks_if_the_camera_was_set_alike(tmp_path):
    robot, default = stand_in.serial_robot(), read_schedule("default").stages
    for name, steps in (("shadow", default[:1]), ("obstacle", default[2:3])):
        build = stand_in.builder("virtual", "workshop")
        stand_in.record_tour(build, robot, steps, tmp_path / name, 0, robot)
    schedule, old = write_schedule(tmp_path / "two.toml", GO, FIND), tmp_path / "old"
    evolve(tmp_path / "shadow", "--schedule", schedule, "--until", "go", "--out", old)
    line = [tmp_path / "obstacle", "--from", old / "netlist.json", "--out"]
    evolve(*line, tmp_path / "new")
    job = Job.read_json(tmp_path / "new/job.json")
    assert {"shadow", "obstacle"} <= job.looks.surfaces.keys()
    hashes = [open_recording(tmp_path / name).content_hash for name in ("shadow", "obstacle")]
    assert list(job.recordings) == hashes

    altered(line[2], line[2], lambda c: c["robot"].update(camera_settings={"exposure": -1}))
    assert "camera_settings: are not those of" in refusal(*line, tmp_path / "refused")


@pytest.mark.parametrize(
    ("stages", "options", "cause"),
    [
        ((GO, FIND), [], "has been through every stage"),
        ((GO, ROAM, FIND), [], "must begin with go, find"),
        ((GO, FIND, ROAM), ["--after", "roam"], "'roam' is not among the stages"),
        ((GO, FIND, ROAM), ["--until", "find"], "has already been through find"),
        (('[imitate]\nretina = "2x2"',), [], "not for imitation"),
        ((GO, FIND, ROAM), ["--robot", "examples/wide-robot.toml"], "is not the robot in"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_cause(
    first, tmp_path, monkeypatch, request, stages, options, cause
):
    monkeypatch.chdir(request.config.rootpath)
    source = first / "netlist.json"
    schedule, out = write_schedule(tmp_path / "other.toml", *stages), tmp_path / "run"
    assert cause in refusal("--from", source, "--schedule", schedule, "--out", out, *options)
    assert not list(out.iterdir())
