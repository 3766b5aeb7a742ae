"""Robot steps a second in `obstacles`, ours beside JAX's. Steps after a run's end do not count."""

import os
import time

import numpy as np

from benchmarks.speed.measuring import on_cores, print_header, print_row

TRIALS = 32  # Every candidate drives in each.
# For a retina and so many neurons, the robots in each of JAX's batches, without and with late
# links: the quickest of those tried.
BATCH_ROBOTS = {
    ((4, 4), 10): (256, 256),
    ((4, 4), 100): (1024, 128),
    ((4, 4), 1000): (1024, 128),
    ((16, 12), 10): (128, 128),
    ((16, 12), 100): (256, 128),
    ((16, 12), 1000): (1024, 128),
}
LEAST_RUNS, LEAST_S = 2, 4
LEAST_AGREEMENT = 0.9


def _race(run):
    """The outcome, and the best rate. Our first run also loads the kernels and draws the trials."""
    seconds = []
    while len(seconds) < LEAST_RUNS or sum(seconds[1:]) < LEAST_S:
        began_s = time.perf_counter()
        outcome = run()
        seconds.append(time.perf_counter() - began_s)
    return outcome, outcome.ticks.sum(dtype=float) / min(seconds)


def measure(cores, late):
    os.environ["XLA_FLAGS"] = "--xla_cpu_prefer_vector_width=512"  # JAX gains a fifth with AVX-512
    from benchmarks.speed.jax_simulator import JaxSimulator
    from benchmarks.speed.workload import Workload

    cells = {}
    for (retina, neurons), batch_robots in BATCH_ROBOTS.items():
        workload = Workload(retina, neurons, TRIALS, cores, late)
        ours, our_rate = _race(workload.runner())
        theirs, their_rate = _race(JaxSimulator(workload, batch_robots[late], cores).run)
        # XLA rounds differently, so now and then a relay switches a tick apart and the paths part.
        agreement = np.isclose(ours, theirs, rtol=0, atol=1e-3).all(axis=0).mean()
        if agreement < LEAST_AGREEMENT:
            raise SystemExit(f"{retina}, {neurons} neurons: only {agreement:.0%} of runs agree")
        cells[retina, neurons] = our_rate, their_rate, agreement
    return cells


def main(_):
    one, two, late = (
        on_cores(cores, measure, cores, late) for cores, late in ((1, False), (2, False), (1, True))
    )
    rates = [f"{who}, {n}" for n in ("1 core", "2 cores") for who in ("trike", "JAX", "Ratio")]
    print_header("Retina", "Neurons", *rates, "Second core", "Runs that agree", "Ratio, late links")
    for (retina, neurons), (rate, _, agreement) in one.items():
        cell, figures = (retina, neurons), []
        for ours, theirs, _ in (one[cell], two[cell]):
            figures += [f"{ours / 1e6:.2f}", f"{theirs / 1e6:.3f}", f"{ours / theirs:.1f}x"]
        figures += [f"{two[cell][0] / rate:.2f}x", f"{agreement:.1%}"]
        print_row(
            "{}x{}".format(*retina), neurons, *figures, f"{late[cell][0] / late[cell][1]:.1f}x"
        )
