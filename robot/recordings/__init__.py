"""Recordings: writing our own, and reading those of every kind in place."""

from robot.recordings.images import Shrunk, load_frames
from robot.recordings.log import Driver, Ending, Header, Tick, read_header, read_ticks
from robot.recordings.opening import open_recording
from robot.recordings.recording import Frame, Recording, Skipped
from robot.recordings.writer import RecordingWriter

__all__ = [
    "Driver",
    "Ending",
    "Frame",
    "Header",
    "Recording",
    "RecordingWriter",
    "Shrunk",
    "Skipped",
    "Tick",
    "load_frames",
    "open_recording",
    "read_header",
    "read_ticks",
]
