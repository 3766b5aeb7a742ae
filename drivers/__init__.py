"""Cameras and relay boards, each with a byte-level emulator."""
