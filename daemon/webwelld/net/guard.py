"""Which hosts and addresses may be contacted. No I/O.

`ipaddress.is_global` passes multicast and several ways of wrapping a private IPv4 address in an
IPv6 one, so the rules are spelt out here.
"""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from msgspec import Struct

from webwell.errors import WebwellError

Address = IPv4Address | IPv6Address

_LOCAL_ENDINGS = (
    ".localhost",
    ".local",
    ".localdomain",
    ".internal",
    ".lan",
    ".home",
    ".home.arpa",
    ".corp",
    ".intranet",
)
_NOT_PUBLIC = {
    ip_network(network): kind
    for kind, networks in {
        "a loopback": "127.0.0.0/8 ::1/128",
        "a private": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7 fec0::/10",
        "a link-local or metadata": "169.254.0.0/16 168.63.129.16/32 fe80::/10",
        "a multicast": "224.0.0.0/4 ff00::/8",
        "a benchmarking or fake-IP proxy": "198.18.0.0/15",
        "a reserved": "0.0.0.0/8 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.51.100.0/24 "
        "203.0.113.0/24 240.0.0.0/4 2001::/23 2001:db8::/32 3fff::/20",
    }.items()
    for network in networks.split()
}
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")


class Verdict(Struct, frozen=True):
    """Why a host that was not refused may be contacted."""

    private: bool = False
    # Only the call's own `allow_private` let it through.
    by_call: bool = False


@lru_cache(256)
def literal_address(hostname: str) -> Address | None:
    if hostname[-1:].isalpha() and ":" not in hostname:
        return None
    try:
        return ip_address(hostname.strip("[]"))
    except ValueError:
        return None


def is_local_name(hostname: str) -> bool:
    return f".{hostname.lower().rstrip('.')}".endswith(_LOCAL_ENDINGS)


@lru_cache(256)
def kind_of(address: Address) -> str | None:
    """What sort of non-public address this is, or None for a public one."""
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            address = IPv4Address(address.packed[-4:])
        else:
            address = address.ipv4_mapped or address.sixtofour or address
    for network, kind in _NOT_PUBLIC.items():
        if address in network:
            return kind
    return "a reserved" if address.version == 6 and address not in _GLOBAL_UNICAST else None


class Guard:
    """The rules, with the hosts and networks that the owner has opened."""

    def __init__(self, opened: Iterable[str]) -> None:
        self._names: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in opened:
            try:
                self._networks.append(ip_network(entry.strip().strip("[]"), strict=False))
            except ValueError:
                self._names.add(entry.strip().rstrip(".").lower().encode("idna").decode())

    def opens(self, hostname: str) -> bool:
        return hostname.rstrip(".") in self._names

    def check_name(self, hostname: str, allow_private: bool) -> None:
        """Refuse what needs no look-up to be refused."""
        if not self._networks or not is_local_name(hostname):
            self.check(hostname, (), allow_private)

    def check(self, hostname: str, addresses: Iterable[Address], allow_private: bool) -> Verdict:
        """Judge a host by its name and by every address it has. Raises `blocked_address`."""
        literal = literal_address(hostname)
        found = [(a, kind) for a in ([literal] if literal else addresses) if (kind := kind_of(a))]
        local = is_local_name(hostname)
        if self.opens(hostname):
            return Verdict(private=local or bool(found))
        closed = [(a, kind) for a, kind in found if not any(a in n for n in self._networks)]
        # A local name passes only if it leads to a network that the owner has opened.
        if not closed and (found or not local):
            return Verdict(private=bool(found))
        if allow_private:
            return Verdict(private=True, by_call=True)
        if local:
            raise refusal(f"{hostname} is a local name")
        address, kind = closed[0]
        subject = f"{hostname} is" if literal else f"{hostname} resolves to {address},"
        raise refusal(f"{subject} {kind} address")


def refusal(reason: str) -> WebwellError:
    return WebwellError(
        "blocked_address",
        f"{reason}, so it was not contacted.",
        "Do not retry. The user can open it with --allow-private, or list it under "
        "network.allow_private in config.toml.",
    )
