"""`trike deploy --cockpit` as real processes: how soon it stops, and what pages cost its clock.

python -m benchmarks.cockpit [REPEATS]
"""

import asyncio
import sys
import tempfile
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import numpy as np

from robot.recordings import read_ticks
from tests.deploy.processes import running

LOAD_S = 15


@asynccontextmanager
async def deployed(*options):
    with (
        tempfile.TemporaryDirectory() as folder,
        running(Path(folder), "deploy", "netlist.json", "--out", "log", *options) as run,
    ):
        async with aiohttp.ClientSession() as session:
            yield run, session


def socket_url(run):
    return next(line for line in run.process.stderr if "Cockpit:" in line).split()[1] + "socket"


async def seconds_to_stop(event):
    async with deployed("--cockpit") as (run, session):
        page, state, event_s = await session.ws_connect(socket_url(run)), {}, np.inf
        while time.monotonic() < event_s:
            state |= await page.receive_json()
            beat = {"seen_s": state.get("now_s", 0)}
            await page.send_json(beat)
            if question := state.get("question"):
                await page.send_json(beat | {"action": "answer", "question": question["number"]})
            if run.bench.motors == (1, 1):
                event_s = min(event_s, time.monotonic() + np.random.default_rng().uniform(0.5, 1))
        began_s = run.bench.time_s
        if event == "STOP":
            await page.send_json({"action": "stop"})
        elif event == "closed":
            await page.close()
        run.await_motors((0, 0))
        run.finish()
        return run.bench.plant.drives[-1][0] - began_s


async def flood(page):
    with suppress(ConnectionError):
        while True:
            await page.send_json({})
            await asyncio.sleep(0.001)


async def lateness_ms(*options):
    """With a cockpit, four pages read nothing and four send a message every millisecond."""
    async with deployed("--yes", "--seconds", str(LOAD_S), *options) as (run, session):
        url = socket_url(run) if options else None
        pages = [await session.ws_connect(url) for _ in range(8 if url else 0)]
        floods = [asyncio.create_task(flood(page)) for page in pages[:4]]
        stopped_by = (await asyncio.to_thread(run.finish))["stopped_by"]
        for task in floods:
            task.cancel()
        times_s = np.array([tick.time_s for tick in read_ticks(run.folder / "log")])
    offsets_s = times_s - np.arange(len(times_s)) / run.served.robot.switching.tick_hz
    late_ms = 1000 * (offsets_s - offsets_s.min())
    return f"median {np.median(late_ms):.1f}, worst {late_ms.max():.1f} ms; ended by {stopped_by}"


async def main(repeats):
    for event in ("STOP", "closed", "silent"):
        print(event, [round(await seconds_to_stop(event), 2) for _ in range(repeats)], "s")
    print("lateness without a cockpit:", await lateness_ms())
    print("lateness with eight bad pages:", await lateness_ms("--cockpit"))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 3))
