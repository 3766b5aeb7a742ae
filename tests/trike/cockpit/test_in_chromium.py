"""The pages, in a real browser."""

import signal
import tomllib
from contextlib import nullcontext
from pathlib import Path

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from deploy.faults import STOP_WITHIN_S
from deploy.rig import open_rig
from robot.description import Robot
from robot.recordings import open_recording, read_ticks
from tests.deploy.processes import wait_for
from tests.deploy.robots import Stand, forward_netlist, make_robot, random_netlist
from tests.sim.looks.scenes import Room
from tests.trike.cockpit.commands import started
from tests.trike.teaching.growers import HeldGrowers, reversing
from trike.cli import app

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
MARKUP = "<img src=x onerror=alert(1)> & é"
DEPLOY = ("deploy", "netlist.json", "--seconds", "1e6")


@pytest.fixture
def trike(monkeypatch, tmp_path, browser):
    forward_netlist(make_robot()).save(tmp_path / "netlist.json")
    return lambda *arguments, **options: started(monkeypatch, tmp_path, *arguments, **options)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_deployment_is_started_paused_taken_over_and_stopped(trike, open_page):
    with trike(*DEPLOY) as command:
        page = open_page(command.url)
        page.get_by_role("button", name="Start").focus()
        for key in ("w", "g", "Space"):
            page.keyboard.press(key)
        command.let_pass(0.5)
        assert command.bench.plant.drives == []

        press(page, "Start")
        expect(page.locator("#relays .on")).to_have_text(["1 · left forward", "3 · right forward"])
        for picture, columns in (("camera", 16), ("retina", 4)):
            expect(page.locator(f"#{picture}")).to_have_js_property("naturalWidth", columns)
        expect(page.locator("#camera")).not_to_have_attribute(
            "src", page.locator("#camera").get_attribute("src")
        )
        assert command.seconds_to_stop(lambda: page.keyboard.press("Space")) < STOP_WITHIN_S
        expect(page.locator("#status")).to_have_text("Paused")

        page.keyboard.down("ArrowLeft")
        command.await_motors((-1, 1))
        page.keyboard.down("w")
        command.await_motors((0, 1))
        page.keyboard.up("w")
        command.await_motors((-1, 1))
        assert command.seconds_to_stop(lambda: page.keyboard.up("ArrowLeft")) < STOP_WITHIN_S

        page.keyboard.down("d")
        command.await_motors((1, -1))
        blur = "dispatchEvent(new Event('blur'))"  # A headless window never loses focus by itself.
        assert command.seconds_to_stop(lambda: page.evaluate(blur)) < STOP_WITHIN_S
        page.keyboard.down("d")  # A repeat of the same press.
        command.let_pass(0.6)
        assert command.bench.motors == (0, 0)

        page.click("#go")
        command.await_motors((1, 1))
        page.hover("#stop")
        assert command.seconds_to_stop(page.mouse.down) < STOP_WITHIN_S
        assert command.finish(0)["stopped_by"] == "user"
        expect(page.locator("#status")).to_have_text("Stopped")


@pytest.mark.parametrize("loss", ["closed", "silent page", "hung server"])
def test_losing_the_page_ends_the_run_that_it_started(trike, open_page, loss):
    with trike(*DEPLOY) as command:
        page = open_page(command.url)
        press(page, "Start")
        command.await_motors((1, 1))
        server = command.cockpit.link.process

        def lose():
            if loss == "closed":
                page.close()
                wait_for(lambda: command.seen_s[1] == float("inf"))
            elif loss == "silent page":
                page.evaluate("() => { WebSocket.prototype.send = () => {}; }")
            else:
                server.send_signal(signal.SIGSTOP)
            command.waits_for_pages = False

        try:
            assert command.seconds_to_stop(lose) < STOP_WITHIN_S
            if loss == "hung server":
                expect(page.locator("#offline")).to_contain_text("STOP cannot reach")
        finally:
            server.send_signal(signal.SIGCONT)
        result = command.finish(1)
        assert (result["stopped_by"], result["relays_open"]) == ("cockpit-lost", True)


def test_a_page_that_only_watches_sees_pulses_and_faults_and_may_leave(trike, open_page, tmp_path):
    netlist = random_netlist(make_robot())
    netlist.replace(newest=netlist.newest.replace(name=MARKUP)).save(tmp_path / "netlist.json")
    lit = (
        "it => it.getContext('2d').getImageData(0, 0, 120, 12).data.some((n, i) => i % 4 == 3 && n)"
    )
    with trike(*DEPLOY) as command:
        page, watcher = open_page(command.url), open_page(command.url)
        press(page, "Start")
        expect(watcher.locator("#watching")).to_be_visible()
        expect(watcher.get_by_label("Reverse", exact=True)).to_be_disabled()
        watcher.close()
        command.let_pass(0.6)
        expect(page.locator("#modules span")).to_have_text(MARKUP)
        assert page.locator("canvas").evaluate(lit)
        command.bench.board.cable.unplug()
        expect(page.locator("#fault")).to_contain_text("board-lost")
        command.waits_for_pages = False
        expect(page.locator("#danger")).to_contain_text("Its own cut-off")
        assert command.finish(1)["stopped_by"] == "board-lost"


def test_a_phone_drives_and_labels_a_recording(trike, open_page):
    arguments = "record", MARKUP, "--drive", "--seconds", "1e6", "--surfaces", f"wall,{MARKUP}"
    with trike(*arguments) as command:
        page = open_page(command.url, **PHONE)
        press(page, "Lock exposure")
        press(page, "Start")
        expect(page.locator("h1")).to_have_text(f"record {MARKUP}")
        page.get_by_role("button", name=MARKUP).tap()
        expect(page.locator("#labels [aria-pressed=true]")).to_contain_text(MARKUP)
        assert page.locator("img").count() == 2
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
        expect(page.locator("#stop")).to_be_in_viewport(ratio=1)

        fingers = page.context.new_cdp_session(page)

        def touch(kind, *selectors):
            boxes = [page.locator(selector).bounding_box() for selector in selectors]
            points = [{"x": b["x"] + 20, "y": b["y"] + 20, "id": n} for n, b in enumerate(boxes)]
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

        page.locator("#pad").scroll_into_view_if_needed()
        touch("touchStart", "[data-key=w]")
        command.await_motors((1, 1))
        command.let_pass(1)
        assert command.bench.plant.states == [(1, 1)]
        assert command.seconds_to_stop(lambda: touch("touchEnd")) < STOP_WITHIN_S
        touch("touchStart", "[data-key=c]")
        command.await_motors((1, 0))
        second_finger = "touchStart", "[data-key=c]", "#stop"
        assert command.seconds_to_stop(lambda: touch(*second_finger)) < STOP_WITHIN_S
        assert command.finish(0)["stopped_by"] == "user"
    driven = {(t.driver, t.label) for t in read_ticks(Path(MARKUP)) if t.motors != (0, 0)}
    assert driven == {("person", MARKUP)}


def test_guided_recording_asks_on_the_page_and_keeps_its_takes_after_stop(trike, open_page):
    with trike("record", "arena", "--seconds", "0.3") as command:
        page = open_page(command.url)
        for answer in ("Lock exposure", "Start", "Redo", "Start", "Keep", "Skip"):
            press(page, answer)
        expect(page.locator("#question")).to_contain_text("3 of 5, shadow")
        page.keyboard.press("Escape")
        assert command.finish(0)["stopped_by"] == "user"
    assert [frame.label for frame in open_recording(Path("arena")).frames] == ["floor"] * 3
    assert command.bench.plant.drives == []


def test_the_virtual_robot_is_driven_and_its_stop_reaches_other_commands(
    trike, open_page, monkeypatch
):
    """In real time, where a busy machine may end a drive with a fault: then it drives again."""
    plant, signals = Stand(), []
    monkeypatch.setattr("trike.stand_in.builder", lambda *_: lambda *_: plant)
    monkeypatch.setattr(
        "deploy.signals.on_stop_signals", lambda stop: nullcontext(signals.append(stop))
    )
    with trike("virtual", simulated=False) as command:
        try:
            page = open_page(command.url)
            drive = page.get_by_role("button", name="Drive", exact=True)
            drive.wait_for()

            def has_driven():
                page.keyboard.up("w")
                page.evaluate("document.querySelector('#choices button')?.click()")
                page.keyboard.down("w")
                page.wait_for_timeout(250)
                return (1, 1) in plant.states

            wait_for(has_driven)
            page.keyboard.press("Escape")
            drive.wait_for()
            assert plant.states[-1] == (0, 0)
            with open_rig(Robot.read_toml(Path("virtual.toml"))) as rig:
                is_pressed = rig.wiring.stop_pressed
                wait_for(lambda: not is_pressed(rig.guard.report.inputs))
                wait_for(lambda: page.keyboard.press("q") or is_pressed(rig.guard.report.inputs))
        finally:
            if command.cockpit and command.cockpit.helm:
                command.cockpit.helm.is_stopped = True
            wait_for(lambda: signals or command.result.done())
            for stop in signals:
                stop("SIGINT")
    assert command.result.result().exit_code == 0
    assert not Path("virtual.toml").exists()


def test_clicks_on_the_review_sheet_write_notes_that_correct_the_recording(open_page, tmp_path):
    folder, sheet = tmp_path / "arena", tmp_path / "x.html"
    Room().record(folder, ["obstacle"], count=4, floors=4)
    line = ["recordings", str(folder), "--sheet", str(sheet)]
    assert CliRunner().invoke(app, line).exit_code == 0
    page = open_page(sheet.as_uri())
    pictures = [page.locator(f"[data-frame='{number}'] img") for number in (4, 5, 6)]
    middle, corner = {"x": 96, "y": 72}, {"x": 144, "y": 108}
    pictures[0].click(position=middle)
    pictures[1].drag_to(pictures[1], source_position=middle, target_position=corner)
    pictures[2].click()
    pictures[2].click(button="right")
    page.locator("[data-frame='7'] input").check()
    notes = page.locator("textarea").input_value()
    assert tomllib.loads(notes)["frames"] == [
        {"first": 4, "last": 4, "point": pytest.approx([0.5, 0.5], abs=0.01)},
        {"first": 5, "last": 5, "box": pytest.approx([0.5, 0.5, 0.75, 0.75], abs=0.01)},
        {"first": 7, "last": 7, "exclude": True},
    ]
    (folder / "notes.toml").write_text(notes)
    assert len(open_recording(folder).frames) == 7


def test_a_move_is_shown_learned_accepted_and_undone(trike, open_page, monkeypatch):
    growers = HeldGrowers(monkeypatch)
    with trike(*DEPLOY) as command:
        page = open_page(command.url)
        press(page, "Start")
        command.await_motors((1, 1))
        offers = page.locator("#lesson button:enabled")
        expect(page.locator("#teaching")).to_be_visible()
        expect(offers).to_have_count(0)

        def is_turning():
            """A page ignores a press until it has heard that the run is on."""
            page.keyboard.up("a")
            page.keyboard.down("a")
            page.wait_for_timeout(500)
            return command.bench.motors == (-1, 1)

        wait_for(is_turning)
        page.keyboard.up("a")
        page.keyboard.press("Space")
        page.click("[name=learn]")
        expect(page.locator("#lesson-news")).to_contain_text("Growing")
        growers.answers.put(reversing)
        expect(offers).to_have_text(["Accept Y", "Discard N"])
        expect(open_page(command.url).locator("[name=accept]")).to_be_disabled()

        page.keyboard.press("y")
        expect(offers).to_have_text(["Undo U"])
        page.click("#go")
        command.await_motors((-1, -1))
        page.click("[name=undo]")
        command.await_motors((1, 1))
        page.keyboard.press("Escape")
        assert command.finish(0)["taught"] is None
