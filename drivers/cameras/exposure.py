"""Holding a webcam's exposure and white balance. Each backend spells them its own way."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import cv2

from drivers.cameras.camera import Settings
from drivers.cameras.video_link import VideoLink


class Recipe(NamedTuple):
    manual: int
    automatic: int
    white_balance: int
    lengthened: Callable[[float, float], float]  # An exposure, and the factor to lengthen it by.


# No exposure is made longer than 1/15 s, which would slow the frames.
_RECIPES = {
    "V4L2": Recipe(
        1, 3, cv2.CAP_PROP_WB_TEMPERATURE, lambda time, by: min(max(round(time * by), 1), 660)
    ),
    "DSHOW": Recipe(
        0,
        1,
        cv2.CAP_PROP_WHITE_BALANCE_BLUE_U,
        lambda log_time, by: min(round(log_time + math.log2(by)), -4),
    ),
}
_NOT_READABLE = -1
_MATCHING_ROUNDS = 6


def lock(link: VideoLink, brightness: Callable[[], float]) -> Settings:
    """Hold the picture as it is now."""
    settled = brightness()
    held = hold(link, _current(link))
    if not held["exposure_locked"]:
        return held
    # Many cameras report their last manual exposure, not the one they were using.
    for _ in range(_MATCHING_ROUNDS):
        factor = max(settled, 1) / max(brightness(), 1)
        if abs(factor - 1) < 0.05:
            break
        exposure = link.get(cv2.CAP_PROP_EXPOSURE)
        link.set(cv2.CAP_PROP_EXPOSURE, _RECIPES[link.backend].lengthened(exposure, factor))
    return held | _current(link)


def fits(link: VideoLink, settings: Mapping[str, object]) -> bool:
    """Whether saved values mean the same here: their units differ between backends."""
    return settings.get("backend") == link.backend and bool(settings.get("exposure_locked"))


def hold(link: VideoLink, settings: Mapping[str, object]) -> Settings:
    exposure = white_balance = False
    if recipe := _RECIPES.get(link.backend):
        exposure = _set(link, cv2.CAP_PROP_AUTO_EXPOSURE, recipe.manual) and _set(
            link, cv2.CAP_PROP_EXPOSURE, settings.get("exposure")
        )
        if exposure:
            _set(link, cv2.CAP_PROP_GAIN, settings.get("gain"))  # Many cameras have none.
        else:
            link.set(cv2.CAP_PROP_AUTO_EXPOSURE, recipe.automatic)
        white_balance = _set(link, cv2.CAP_PROP_AUTO_WB, 0) and _set(
            link, recipe.white_balance, settings.get("white_balance")
        )
        if not white_balance:
            link.set(cv2.CAP_PROP_AUTO_WB, 1)
    return _current(link) | {"exposure_locked": exposure, "white_balance_locked": white_balance}


def release(link: VideoLink) -> None:
    """A camera keeps its settings for the next program. Some backends refuse this."""
    if recipe := _RECIPES.get(link.backend):
        link.set(cv2.CAP_PROP_AUTO_EXPOSURE, recipe.automatic)
        link.set(cv2.CAP_PROP_AUTO_WB, 1)


def _current(link: VideoLink) -> Settings:
    if link.backend not in _RECIPES:
        return {"backend": link.backend}
    return {
        "backend": link.backend,
        "exposure": link.get(cv2.CAP_PROP_EXPOSURE),
        "gain": link.get(cv2.CAP_PROP_GAIN),
        "white_balance": link.get(_RECIPES[link.backend].white_balance),
    }


def _set(link: VideoLink, setting: int, value: object) -> bool:
    """Whether the value held: a backend may accept one and ignore it."""
    return (
        isinstance(value, int | float)
        and link.set(setting, value)
        and link.get(setting) in (value, _NOT_READABLE)
    )
