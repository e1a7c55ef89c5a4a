"""Who may call the server."""

import hmac
import ipaddress
import re
import socket
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from gumption.errors import GumptionError

SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")


@dataclass(frozen=True, kw_only=True)
class Access:
    """By default only loopback names are served. `exposed` adds every IP address, and `names` other hosts.

    Checking Host stops a web page that points its own domain at this machine; checking Origin stops one
    that calls the server directly.
    """

    token: str | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()
    exposed: bool = False

    def __post_init__(self) -> None:
        if self.token is None and (self.exposed or self.names):
            raise GumptionError(
                "Other machines could reach this server, so it needs a token. Set GUMPTION_TOKEN to a "
                'random one, such as the output of: python -c "import secrets; print(secrets.token_hex())"'
            )
        if self.token is not None and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", self.token):
            raise GumptionError(
                f"The token must be {SHORTEST_TOKEN} or more ASCII characters, with no spaces."
            )

    @classmethod
    def of(cls, host: str, token: str | None = None, names: Iterable[str] = ()) -> Self:
        """For a server that listens on `host`, and is also called by `names`."""
        exposed = not _is_loopback(host.lower())
        known = {*names, *((host, socket.gethostname()) if exposed else ())}
        return cls(token=token, names=frozenset(_name(name) or name for name in known), exposed=exposed)

    def refusal(self, headers: Mapping[str, str], *, public: bool) -> tuple[int, str] | None:
        """The status and the reason, if a request may not pass. The pages' own files are `public`."""
        host = headers.get("host", "").lower()
        name = _name(host)
        if not (_is_loopback(name) or name in self.names or (self.exposed and _address(name))):
            return 403, "This server does not answer to that Host. Start it with --allow-host to add a name."
        foreign = headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}")
        if foreign or (not public and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return 403, "Pages of another origin may not call this server."
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self.token is None or public:
            return None
        if scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self.token.encode()):
            return None
        return 401, "This server needs its token, as the header 'Authorization: Bearer TOKEN'."


def _name(host: str) -> str:
    """Without the port and the brackets; empty if `host` is malformed."""
    match = _HOST.fullmatch(host.lower())
    return match[1] or match[2] if match else ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
