"""The growing process: a request comes in and a reply goes out. It ends when its input does, so it
never outlives the deployment."""

import os
import sys
import threading

NICENESS = 10


def _end_with_the_input() -> None:
    # Not `sys.stdin`, whose lock a waiting thread would hold while Python exits.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _answer(line: bytes) -> str:
    from controller.documents import BadInputError
    from deploy.preflight import fit_robot
    from evolve.teaching.episode import CannotLearnError
    from evolve.teaching.lesson import learn
    from trike.teaching.messages import Reply, Request

    request = Request.model_validate_json(line)
    try:
        learned = learn(request.netlist, request.ticks, request.seed)
        fit_robot(request.robot, learned.netlist)
    except (CannotLearnError, BadInputError) as error:
        return Reply(refusal=str(error)).model_dump_json()
    return Reply(learned=learned).model_dump_json()


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(NICENESS)
    request_line = sys.stdin.buffer.readline()
    threading.Thread(target=_end_with_the_input, daemon=True).start()
    sys.stdout.buffer.write(_answer(request_line).encode())
