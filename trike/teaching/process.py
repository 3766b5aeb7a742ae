"""The deployment's hold on the growing process."""

import os
import subprocess
import sys
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, cast

from trike.teaching.messages import Reply, Request


class GrowingProcess:
    def __init__(self) -> None:
        self._errors = TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "trike.teaching"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )

    def ask(self, request: Request) -> Reply:
        """Waits until it has ended."""
        requests, replies = (
            cast(IO[bytes], p) for p in (self._process.stdin, self._process.stdout)
        )
        answer = b""
        with self._errors:
            with suppress(OSError), replies, requests:
                requests.write(request.model_dump_json().encode() + b"\n")
                requests.flush()
                answer = replies.read()
                self._process.wait()
            if (status := self._process.wait()) == 0:
                return Reply.model_validate_json(answer)
            self._errors.seek(0)
            lines = self._errors.read().decode(errors="replace").splitlines()
        return Reply(refusal=f"The growing process failed: {lines[-1] if lines else status}")

    def kill(self) -> None:
        self._process.kill()
