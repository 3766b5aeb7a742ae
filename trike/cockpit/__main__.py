"""The server's process: an address and then states come in, a port and then messages go out.

Each is a line of JSON. It ends when its input does, so it never outlives the command.
"""

import asyncio
import json
import sys
from contextlib import suppress

from trike.cockpit.address import Address
from trike.cockpit.server import Server


def _say(line: str) -> None:
    with suppress(OSError):
        print(line, flush=True)


async def _serve() -> None:
    read_line = sys.stdin.buffer.readline
    address = Address.model_validate_json(read_line())
    server = Server(address, lambda message: _say(message.model_dump_json()))
    try:
        _say(json.dumps({"port": await server.start()}))
    except (OSError, UnicodeError) as error:
        _say(json.dumps({"error": str(error)}))
        return
    while (line := await asyncio.to_thread(read_line)).endswith(b"\n"):
        server.update(json.loads(line))
    await server.close()


if __name__ == "__main__":
    asyncio.run(_serve())
