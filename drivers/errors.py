"""The one error that a driver raises."""


class DeviceError(Exception):
    """A device is missing, refuses or has stopped answering."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause, cure)
        self.cause = cause
        self.cure = cure

    def __str__(self) -> str:
        return f"{self.cause}. {self.cure}."
