"""Where the cockpit listens, and the secret that its address holds."""

import ipaddress
import secrets
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field

from controller.documents import BadInputError, Document

LOOPBACK_NAMES = ("127.0.0.1", "::1", "localhost")


class Address(Document):
    host: str = LOOPBACK_NAMES[0]
    port: int = 0  # Any that is free.
    token: str = Field(default_factory=lambda: secrets.token_urlsafe(16))

    @classmethod
    def read(cls, typed: str | None) -> Self:
        typed = (typed or "").strip()
        try:
            parts = urlsplit(f"//:{typed}" if typed.isdigit() else f"//{typed}")
            if parts.path:
                raise ValueError
            address = cls(host=parts.hostname or LOOPBACK_NAMES[0], port=parts.port or 0)
        except ValueError:
            raise BadInputError(
                f"--cockpit-at: {typed!r} is not like 192.168.1.20 or localhost:8765"
            ) from None
        with suppress(ValueError):
            if ipaddress.ip_address(address.host).is_unspecified:
                raise BadInputError(
                    f"--cockpit-at: {address.host} means every network; give this computer's "
                    "address on one, such as 192.168.1.20"
                )
        return address

    @property
    def is_loopback(self) -> bool:
        return self.host in LOOPBACK_NAMES

    @property
    def names(self) -> tuple[str, ...]:
        """What a browser may call this computer. Another name may be one that a web site owns."""
        return LOOPBACK_NAMES if self.is_loopback else (self.host,)

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}/{self.token}/"
