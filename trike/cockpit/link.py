"""The command's hold on the server's process. Only this file's threads ever wait for it."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, cast

from controller.documents import BadInputError
from trike.cockpit.address import Address
from trike.cockpit.messages import Message, State, changes

STATE_PERIOD_S = 0.04
_END_WITHIN_S = 3.0


class Link:
    """The server has a session of its own, so that after Ctrl-C it can still say what happened."""

    def __init__(
        self, address: Address, describe: Callable[[], State], obey: Callable[[Message], None]
    ) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "trike.cockpit"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._states = cast(IO[bytes], self.process.stdin)
        self._messages = cast(IO[bytes], self.process.stdout)
        self._closing = threading.Event()
        self._write(address.model_dump_json())
        reply = json.loads(self._messages.readline() or '{"error": "its server did not start"}')
        if "error" in reply:
            self.process.communicate()
            raise BadInputError(f"--cockpit-at: cannot serve on {address.host}: {reply['error']}")
        self.address = address.replace(port=reply["port"])
        threading.Thread(target=self._publish, args=[describe], daemon=True).start()
        threading.Thread(target=self._listen, args=[obey], daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        try:
            self.process.wait(_END_WITHIN_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def _write(self, line: str) -> None:
        self._states.write(line.encode() + b"\n")
        self._states.flush()

    def _publish(self, describe: Callable[[], State]) -> None:
        """If this stops for any reason, so do the pages' heartbeats."""
        sent: State = {}
        is_last = False
        with suppress(OSError), self._states:
            while not is_last:
                is_last = self._closing.wait(STATE_PERIOD_S)
                state = {**describe(), "closed": is_last}
                self._write(json.dumps(changes(sent, state)))
                sent = state

    def _listen(self, obey: Callable[[Message], None]) -> None:
        with self._messages:
            for line in self._messages:
                if line.endswith(b"\n"):
                    obey(Message.model_validate_json(line))
