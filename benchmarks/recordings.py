"""Time and peak memory for a large recording: python benchmarks/recordings.py [FRAMES]"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from robot.description import Robot
from robot.recordings import Header, RecordingWriter, Tick, load_frames, open_recording
from sim.looks.extraction import survey_recordings

JOBS = {
    "load at 16x12": lambda recording: load_frames(recording, (16, 12)),
    "load at 64x48": lambda recording: load_frames(recording, (64, 48)),
    "build looks": lambda recording: survey_recordings([recording], Robot()),
}


def write(folder, count):
    """A deployment's log of 320x240 JPEGs, with the retina in every line."""
    rng = np.random.default_rng(0)
    images = [
        cv2.resize(rng.integers(90, 160, (24, 32, 3), np.uint8), (320, 240)) for _ in range(9)
    ]
    writer = RecordingWriter(folder, Header(robot=Robot(), purpose="deploy"))
    for number in range(count):
        image = images[number % len(images)]
        tick = Tick(
            time_s=number / 10, frame_number=number, driver="netlist", retina=image[:12, :16]
        )
        writer.write(tick, image)
    writer.close("time")


def measure(job, folder):
    start = time.perf_counter()
    JOBS[job](open_recording(folder))
    seconds = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_SELF)  # Linux counts memory in kB.
    processor_s = usage.ru_utime + usage.ru_stime
    print(f"{job}: {seconds:.1f} s, {processor_s:.1f} CPU s, {usage.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    frames = int(sys.argv[1]) if sys.argv[1:] else 50_000
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch), frames)
        print(f"{frames} frames, {os.cpu_count()} cores", flush=True)
        for name in JOBS:
            # A process for each job, so that each has its own peak.
            context = multiprocessing.get_context("spawn")
            process = context.Process(target=measure, args=(name, Path(scratch)))
            process.start()
            process.join()
