"""Questions for the person at the terminal."""

from controller.documents import BadInputError
from trike.terminal import progress


def ask(question: str, unattended_cure: str) -> str:
    """The user's answer. With nobody to give one, an error that ends with `unattended_cure`."""
    progress.print(question, end=" ")
    try:
        return input().strip()
    except EOFError:
        progress.print()
        raise BadInputError(f"standard input: gave no answer; {unattended_cure}") from None


def answers(letter: str, question: str, unattended_cure: str) -> bool:
    return ask(question, unattended_cure).lower().startswith(letter)
