"""Seeded faults on every driver's emulator: python -m benchmarks.fault_injection [FIRST [COUNT]]"""

import sys
from collections import Counter

from tests.deploy.injection import inject

if __name__ == "__main__":
    first, count = [*map(int, sys.argv[1:]), *(10_000, 1000)[len(sys.argv) - 1 :]]
    results = [inject(seed) for seed in range(first, first + count)]
    timed = [result for result in results if not result.counted_apart]
    for kind, runs in sorted(Counter(result.kind for result in timed).items()):
        slowest_s = max(result.stop_s for result in timed if result.kind == kind)
        print(f"{kind:18} {runs:5} runs, slowest stop {slowest_s:.2f} s")
    print(f"{count - len(timed)} cut links to a board with no watchdog, counted apart")
    failed = [result for result in results if result.failures]
    print(*failed, f"{len(failed)} of {count} failed", sep="\n")
    sys.exit(bool(failed))
