"""What a page and the command tell each other."""

from collections.abc import Mapping
from typing import Literal

from controller.documents import Document

State = Mapping[str, object]  # All that a page shows. Only the entries that changed are sent.
Action = Literal["beat", "steer", "answer", "pause", "go", "label", "lesson", "stop", "leave"]
Direction = Literal[-1, 0, 1]


class Message(Document):
    """A page answers each state with one of these, and sends one whenever its user acts.

    `seen_s` repeats the command's own clock from the newest state that the page has shown. So it
    proves that both directions worked at that time, however long it then waited in a network.
    """

    seen_s: float = 0.0
    wish: tuple[Direction, Direction] = (0, 0)
    action: Action = "beat"
    key: str = ""  # Of the lesson's action, as in the terminal.
    question: int = 0  # The number of the one that is answered.
    choice: int = 0  # Among its answers, or among the labels.
    page: int = 0  # Set by the server.


def changes(before: State, now: State) -> State:
    return {key: value for key, value in now.items() if key not in before or before[key] != value}
