"""python -m benchmarks.speed [steps] [generations] [commands] [search]; with none, all of them."""

import argparse
import importlib

from benchmarks.speed.measuring import hardware

PARTS = ("steps", "generations", "commands", "search")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prints a Markdown table for each part.")
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
    parser.add_argument("--seeds", type=int, default=5, help="of search")
    parser.add_argument("--cap-s", type=float, default=200, help="CPU time of a peer's search")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"{unknown.pop()!r} is not among {', '.join(PARTS)}")
    print(hardware(), flush=True)
    for part in options.parts or PARTS:
        importlib.import_module(f"benchmarks.speed.{part}").main(options)
