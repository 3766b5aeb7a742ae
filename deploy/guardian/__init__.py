"""The guardian, which owns the board, and the clock loop's two ways to reach it.

Its process must start quickly and stay small, so nothing here imports numba or OpenCV.
"""
