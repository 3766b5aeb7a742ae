"""Asking which of the devices that are plugged in is the camera, and which the board."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from controller.documents import BadInputError
from drivers.catalogue import BOARDS, CAMERAS, Facts
from drivers.discovery import Candidate, discover
from trike.asking import ask
from trike.terminal import progress

Section = dict[str, str | int]


class DeviceChooser:
    def __init__(self) -> None:
        self._taken: set[str | int] = set()

    @cached_property
    def _candidates(self) -> tuple[Candidate, ...]:
        discovery = discover()
        for note in discovery.notes:
            progress.print(note)
        return discovery.candidates

    def choose(self, role: str, driver: str | None, address: str | int | None) -> Section:
        """The section of robot.toml for the "camera" or "board". Asks for what is not given."""
        known: Mapping[str, Facts] = CAMERAS if role == "camera" else BOARDS
        if driver is not None and driver not in known:
            raise BadInputError(f"--{role}: {driver!r} is not one of {', '.join(known)}")
        likely = [driver] if driver else list(known)
        if address is None and (driver is None or known[driver].link == "serial"):
            address, likely = self._pick_device(role, likely)
        if len(likely) > 1:
            titles = [f"{name}: {known[name].title}" for name in likely]
            likely = [likely[_pick(role, f"What kind of {role} is it?", titles)]]
        facts = known[likely[0]]
        if address is None and facts.link == "serial":
            address = ask(f"Type the {role}'s port:", f"give --{role}-port")
        if address is None:
            return {"driver": likely[0]}
        self._taken.add(address)
        if facts.link == "serial":
            return {"driver": likely[0], "port": address}
        is_number = str(address).isdecimal() and likely[0] != "hidrelay"
        return {"driver": likely[0], "device": int(address) if is_number else address}

    def _pick_device(self, role: str, drivers: list[str]) -> tuple[str | int | None, list[str]]:
        """Its address, if it has one, and the drivers that it may take."""
        offers = []
        for candidate in self._candidates:
            address = candidate.connection.port or candidate.connection.device
            guesses = candidate.cameras if role == "camera" else candidate.boards
            if (fitting := [name for name in guesses if name in drivers]) and (
                address not in self._taken
            ):
                offers.append((candidate.description, address, fitting))
        if not offers:
            progress.print(f"Found nothing that may be the {role}.")
            return None, drivers
        offers.append(("None of these", None, drivers))
        _, address, fitting = offers[_pick(role, f"Which is the {role}?", [o[0] for o in offers])]
        return address, fitting


def _pick(role: str, question: str, choices: Sequence[str]) -> int:
    numbers = [str(number) for number in range(1, len(choices) + 1)]
    for number, choice in zip(numbers, choices, strict=True):
        progress.print(f"  {number}  {choice}")
    cure = f"give --{role} and --{role}-port"
    while (answer := ask(f"{question} [1-{len(choices)}]", cure)) not in numbers:
        pass
    return numbers.index(answer)
