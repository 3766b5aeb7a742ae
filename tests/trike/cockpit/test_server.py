"""The server's process, on loopback."""

import asyncio
import itertools
import socket
from pathlib import Path

import aiohttp
import pytest
from typer.testing import CliRunner

from controller.documents import BadInputError
from tests.deploy.processes import wait_for, write_robot
from tests.deploy.robots import make_robot, open_benches_instead
from trike.cli import app
from trike.cockpit.address import Address
from trike.cockpit.link import Link
from trike.cockpit.server import MAX_UNANSWERED
from trike.running import announce


@pytest.fixture(scope="module")
def link():
    numbers, heard = itertools.count(), []
    link = Link(Address.read(None), lambda: {"number": next(numbers)}, heard.append)
    link.heard = heard
    yield link
    link.close()
    assert link.process.returncode == 0


def visit(action):
    async def run():
        async with aiohttp.ClientSession() as session:
            return await action(session)

    return asyncio.run(run())


def statuses(url, **headers):
    """Of the page, and of its socket."""

    async def both(session):
        async with session.get(url, headers=headers) as page:
            try:
                async with session.ws_connect(f"{url}socket", headers=headers):
                    return page.status, 101
            except aiohttp.WSServerHandshakeError as refusal:
                return page.status, refusal.status

    return visit(both)


def test_it_needs_the_token_its_own_host_name_and_its_own_origin(link):
    url, root = link.address.url, f"http://127.0.0.1:{link.address.port}"
    assert url.startswith(root) and Address().token != link.address.token
    assert statuses(url) == statuses(url, Origin=root) == (200, 101)
    assert statuses(url, Host="localhost:9", Origin="http://localhost:9") == (200, 101)  # A tunnel.
    for wrong in (f"{root}/", f"{root}/é/", f"{url[:-2]}/"):
        assert statuses(wrong) == (403, 403)
    for origin in ("http://other.example", "http://127.0.0.1:9", "null"):
        assert statuses(url, Origin=origin) == (403, 403)
    assert statuses(url, Host="other.example", Origin="http://other.example") == (403, 403)
    assert statuses(f"{url}static/") == (404, 404)


def test_a_page_that_lags_skips_states_and_holds_up_no_other(link):
    async def lag(session):
        url = f"{link.address.url}socket"
        async with session.ws_connect(url) as slow, session.ws_connect(url) as quick:
            for _ in range(3 * MAX_UNANSWERED):
                newest = await quick.receive_json()
                await quick.send_json({})
            await slow.send_json({})
            return newest, [await slow.receive_json() for _ in range(MAX_UNANSWERED + 1)][-1]

    newest, after_the_backlog = visit(lag)
    assert after_the_backlog["number"] >= newest["number"]


@pytest.mark.parametrize("text", ["{", '{"wish": [2, 0]}', '{"seen_s": NaN}', " " * 2000 + "{}"])
def test_a_bad_message_counts_as_leaving(link, text):
    async def say(session):
        async with session.ws_connect(f"{link.address.url}socket") as page:
            number = (await page.receive_json())["page"]
            await page.send_str(text)
            async for _ in page:
                pass
            return number

    number = visit(say)
    wait_for(lambda: any(message.page == number for message in link.heard))
    assert [message.action for message in link.heard if message.page == number] == ["leave"]


@pytest.mark.parametrize("typed", ["0.0.0.0", "[::]:80", "localhost:x", ":70000", "http://a/"])
def test_a_bad_address_is_named(typed):
    with pytest.raises(BadInputError, match="--cockpit-at"):
        Address.read(typed)


@pytest.mark.parametrize("typed", ["8765", ":8765", " 127.0.0.1:8765 "])
def test_a_port_alone_stays_on_loopback(typed):
    assert Address.read(typed).url.startswith("http://127.0.0.1:8765/")


def test_a_port_in_use_is_named_before_any_device_is_opened(monkeypatch, tmp_path):
    benches = open_benches_instead(monkeypatch)
    monkeypatch.chdir(tmp_path)
    write_robot(make_robot(), Path("robot.toml"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        at = f":{taken.getsockname()[1]}"
        result = CliRunner().invoke(app, ["record", "new", "--cockpit-at", at])
    assert (result.exit_code, benches) == (2, [])
    assert "--cockpit-at" in result.stderr and "in use" in result.stderr


def test_an_address_on_a_network_is_announced_with_a_code_and_a_warning(capsys):
    address = Address.read("Robot.example:8765")
    announce(address)
    said = capsys.readouterr().err
    assert f"http://robot.example:8765/{address.token}/" in said
    assert "█" in said and "not encrypted" in said
    assert address.names == ("robot.example",)
