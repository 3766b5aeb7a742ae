"""A video file as a recording."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from controller.documents import BadInputError
from robot.recordings.recording import Frame, Recording, Skipped

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".mjpg")

# What cannot be read is named in our own words, so OpenCV and FFmpeg need not add theirs.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


@contextmanager
def opened_video(path: Path) -> Iterator[cv2.VideoCapture]:
    # An absolute path cannot be mistaken for a URL.
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        if not video.isOpened():
            raise BadInputError(f"{path}: is damaged, or is not a video that OpenCV can decode")
        yield video
    finally:
        video.release()


def read_video(path: Path) -> Recording:
    """Walk through the frames, since the count and rate that a video states are estimates."""
    frames: list[Frame] = []
    with opened_video(path) as video:
        while video.grab():
            time_s = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            frames.append(Frame(path, video_index=len(frames), time_s=time_s))
        stated = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
    cause = f"ends after {len(frames)} of about {stated} frames; it may have been cut short"
    skipped = (Skipped(str(path), cause),) if len(frames) < 0.9 * stated else ()
    return Recording(path, "video", tuple(frames), continuous=True, skipped=skipped)
