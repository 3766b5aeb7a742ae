"""The encodings that a schedule may choose."""

from collections.abc import Callable

from evolve.encoding import Encoding
from evolve.encodings.direct import DirectEncoding
from evolve.encodings.mirrored import MirroredEncoding
from evolve.encodings.oscillating import oscillating
from evolve.encodings.wired import RULES, WiredEncoding
from evolve.problem import Unlocked
from evolve.settings import Search

# Each takes the unlocked Netlist, the module's name, its stage, its size and the stage's settings.
ENCODINGS: dict[str, Callable[[Unlocked, str, str, int, Search], Encoding]] = {
    "direct": DirectEncoding,
    "mirrored": MirroredEncoding,
    "oscillating": oscillating,
    **dict.fromkeys(RULES, WiredEncoding),
}
