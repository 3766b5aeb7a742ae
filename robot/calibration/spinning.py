"""Turn rate, motor lag and camera delay, from what the camera sees while the robot spins.

The right rate is the one at which the pictures of several turns join into one sharp panorama. It
rests on the view coming round again, so needs no features to track and few pixels. Pictures taken
as the robot stops are then placed in that panorama: delay shifts their headings in time, and lag
rounds them off.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.calibration import PoorFitError
from robot.calibration.pinhole import Array, View, pixel_centres, shrunk
from robot.calibration.search import minimise

_SIZE = (20, 17)
_BEARINGS, _HEADINGS = 120, 720  # in a whole turn: the panorama's cells, and the places tried in it
_RATE_SHARES, _RATE_STEPS = (0.45, 1.4), 400  # Of the rate expected. Wheels slip, so mostly less.
_SPEEDING_UP_SHARE = 0.25
_MOST_PICTURES = 100
_MOST_UNEXPLAINED = 0.6
_BEFORE_A_STOP_S = 0.7
_DELAYS_S, _LAGS_S = (-0.05, 0.8), (0.01, 2.0)


class Spin(NamedTuple):
    """One long burst of several turns, then short ones the same way."""

    images: Sequence[NDArray[np.uint8]]
    times_s: Array  # When each image is said to have been captured.
    bursts_s: Sequence[tuple[float, float]]  # When the motors were ordered on, and off.


class SpinFit(NamedTuple):
    rate_rad_s: float  # Anticlockwise.
    lag_s: float
    delay_s: float  # From an order until the capture time of a picture that could show it.


def fit_spin(spin: Spin, view: View, expected_rad_s: float) -> SpinFit:
    began_s, ended_s = spin.bursts_s[0]
    at_speed_s = began_s + _SPEEDING_UP_SHARE * (ended_s - began_s)
    steady = np.flatnonzero((spin.times_s > at_speed_s) & (spin.times_s < ended_s))
    pictures = np.array([shrunk(image, *_SIZE) for image in spin.images])
    # What turns with the camera, such as vignetting and the robot's own bumper, drops out.
    pictures -= pictures[steady].mean(axis=0)
    steady = steady[:: math.ceil(len(steady) / _MOST_PICTURES)]
    panorama, times_s = _Panorama(view, pictures[steady]), spin.times_s[steady] - began_s

    def blur(share: float) -> float:
        return panorama.paint(share * expected_rad_s * times_s)

    [share] = minimise(blur, [_RATE_SHARES], [_RATE_STEPS])
    if blur(share) > _MOST_UNEXPLAINED or share in _RATE_SHARES:
        raise PoorFitError(
            "The view did not come round as expected. Check that the robot spins freely, stand a "
            "few unlike things around it, and keep still while it spins."
        )
    rate_rad_s = share * expected_rad_s
    return SpinFit(rate_rad_s, *_fit_stops(spin, panorama.misfits(pictures), rate_rad_s))


def _fit_stops(spin: Spin, misfits: Array, rate_rad_s: float) -> tuple[float, float]:
    """Each stop may be at any heading, so that slips before it do not count."""
    ons_s, offs_s = np.array(spin.bursts_s).T
    stops = [
        np.flatnonzero((spin.times_s > off_s - _BEFORE_A_STOP_S) & (spin.times_s < next_on_s))
        for off_s, next_on_s in zip(offs_s, [*ons_s[1:], math.inf], strict=True)
    ]
    from_each_heading = np.lib.stride_tricks.sliding_window_view(np.tile(misfits, 2), _HEADINGS, 1)

    def misfit(log_lag: float, delay_s: float) -> float:
        lag_s, times_s = math.exp(log_lag), spin.times_s[:, None] - delay_s
        turning_s = (_ramp_s(times_s - ons_s, lag_s) - _ramp_s(times_s - offs_s, lag_s)).sum(axis=1)
        headings = np.rint(rate_rad_s * turning_s / math.tau * _HEADINGS).astype(int) % _HEADINGS
        return float(sum(from_each_heading[s, headings[s]].sum(axis=0).min() for s in stops))

    log_lags = math.log(_LAGS_S[0]), math.log(_LAGS_S[1])
    log_lag, delay_s = minimise(misfit, [log_lags, _DELAYS_S], [40, 60])
    return math.exp(log_lag), delay_s


def _ramp_s(since_s: Array, lag_s: float) -> Array:
    """How far a lagging motor has gone since it was switched on, in seconds at full speed."""
    since_s = np.maximum(since_s, 0)
    return np.asarray(since_s + lag_s * np.expm1(-since_s / lag_s))


class _Panorama:
    def __init__(self, view: View, pictures: Array) -> None:
        rows, columns = pictures.shape[1:3]
        ahead, left, down = (part.ravel() for part in view.ray(*pixel_centres(rows, columns)))
        dips = np.arctan2(down, np.hypot(ahead, left))
        self._rows = np.rint((rows - 1) * (dips - dips.min()) / np.ptp(dips)).astype(int)
        self._bearings = np.arctan2(left, ahead)
        self._colours = pictures.reshape(-1, 3).T.copy()
        self._cells = np.zeros((3, rows * _BEARINGS))

    def paint(self, headings: Array) -> float:
        """Lay the pictures at these headings. Returns the share of their variance that is lost."""
        cells = np.rint(self._places(headings)).astype(int) % _BEARINGS + self._rows * _BEARINGS
        counts = np.bincount(cells.ravel(), minlength=self._cells.shape[1])
        sums = np.array([np.bincount(cells.ravel(), part, len(counts)) for part in self._colours])
        self._cells = sums / np.maximum(counts, 1)
        total = np.square(self._colours).sum() + 1e-9
        spare_share = 1 - np.count_nonzero(counts) / cells.size
        return float((1 - (sums * self._cells).sum() / total) / spare_share)

    def misfits(self, pictures: Array) -> Array:
        """[picture, heading]: how unlike the panorama it is there, give or take a constant."""
        before, share = np.divmod(self._places(np.arange(_HEADINGS) * math.tau / _HEADINGS), 1)
        first, second = (
            self._cells.T[(before.astype(int) + step) % _BEARINGS + self._rows * _BEARINGS]
            for step in (0, 1)
        )
        views = (first + share[..., None] * (second - first)).reshape(_HEADINGS, -1)
        likeness = pictures.reshape(len(pictures), -1) @ views.T
        return np.asarray(np.square(views).sum(axis=1) - 2 * likeness)

    def _places(self, headings: Array) -> Array:
        return (headings[:, None] + self._bearings) * (_BEARINGS / math.tau)
