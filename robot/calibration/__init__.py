"""From tape measurements and pictures to the numbers in robot.toml. Nothing here moves a motor."""


class PoorFitError(Exception):
    """The pictures do not show what was expected. The message says what to change."""
