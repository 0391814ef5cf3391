"""Connections that lead only to checked addresses.

A request has its connection to itself, under HTTP/2 too, and gives it back only after a whole
response. httpcore does not reset an abandoned HTTP/2 stream, so sharing would let one endless or
cancelled download stall or break its neighbours.
"""

import socket
import ssl
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import cached_property
from ipaddress import ip_address
from typing import Any
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpcore
import httpx
import trio

from webwell.errors import WebwellError
from webwell.settings import Network
from webwelld.net import guard
from webwelld.net.urls import Target

_IDLE_SECONDS = 30.0
_MOST_IDLE = 64
_NEXT_ADDRESS_AFTER = 0.25
_MOST_ADDRESSES = 8


class Connections:
    """One worker's way to the network."""

    def __init__(self, settings: Network) -> None:
        self.settings = settings
        self.guard = guard.Guard(settings.allow_private)
        self.proxy = _proxy_url(settings.proxy)
        self._proxies = getproxies_environment()
        self._idle: list[Line] = []

    @cached_property
    def tls(self) -> ssl.SSLContext:
        return httpx.create_ssl_context()

    def proxy_for(self, target: Target) -> str | None:
        if self.proxy or proxy_bypass_environment(target.host, self._proxies):
            return self.proxy
        scheme = target.url.partition(":")[0]
        return _proxy_url(self._proxies.get(scheme) or self._proxies.get("all", ""))

    @asynccontextmanager
    async def line(self, target: Target, allow_private: bool, reuse: bool) -> AsyncIterator["Line"]:
        """Lend a connection to the target's origin. Set its `reusable` after a whole response."""
        # A connection that one call's allow_private opened must not serve a call without it.
        route = (target.origin, allow_private)
        line = next((i for i in reversed(self._idle) if i.route == route and reuse), None)
        if line:
            self._idle.remove(line)
        else:
            line = Line(self, target, allow_private)
        line.reusable = False
        try:
            yield line
        finally:
            if line.reusable:
                line.idle_since = trio.current_time()
                self._idle.append(line)
            else:
                await line.close()
            if len(self._idle) > _MOST_IDLE:
                await self._idle.pop(0).close()

    async def close_idle(self) -> None:
        """Close connections as they fall out of use, until cancelled."""
        while True:
            await trio.sleep(_IDLE_SECONDS / 4)
            while self._idle and trio.current_time() - self._idle[0].idle_since > _IDLE_SECONDS:
                await self._idle.pop(0).close()


class Line(httpx.AsyncHTTPTransport):
    """An httpx transport for one origin, used by one request at a time."""

    def __init__(self, network: Connections, target: Target, allow_private: bool) -> None:
        self.route = (target.origin, allow_private)
        self.reusable = False
        self.idle_since = 0.0
        proxy = network.proxy_for(target)
        self.gate = _Gate(network, target.hostname, allow_private, proxied=proxy is not None)
        # httpx has no parameter for a network backend, so this builds the pool that it would.
        self._pool = httpcore.AsyncConnectionPool(
            ssl_context=network.tls if target.origin.startswith("https") else None,
            proxy=_core_proxy(proxy) if proxy else None,
            max_connections=None,
            keepalive_expiry=_IDLE_SECONDS,
            http2=True,
            network_backend=self.gate,
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        await self.gate.check_for_proxy()
        return await super().handle_async_request(request)

    async def close(self) -> None:
        # A TLS goodbye could wait on the site for ever, so the sockets are just closed.
        with trio.CancelScope(shield=True):
            self.gate.hang_up()
            await self.aclose()


class _Gate(httpcore.AsyncNetworkBackend):
    """Resolves a name once, checks every answer, and connects to one of those very addresses."""

    def __init__(
        self, network: Connections, hostname: str, allow_private: bool, proxied: bool
    ) -> None:
        self.verdict = guard.Verdict()
        self.connects = 0
        self._network = network
        self._hostname = hostname
        self._allow_private = allow_private
        self._proxied = proxied
        self._socket: Any = None

    async def check_for_proxy(self) -> None:
        """A proxy may look the name up anew for each request, so each one is checked."""
        if not self._proxied:
            return
        try:
            await self._checked()
        except WebwellError as error:
            if error.code == "blocked_address":
                raise
            self.verdict = self._unresolved()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        self.connects += 1
        # The proxy's own address is the owner's choice.
        hosts = [host] if self._proxied else [str(a) for a in await self._checked()]
        stream = await _first_to_answer(hosts[:_MOST_ADDRESSES], port)
        self._socket = stream.get_extra_info("socket")
        return stream

    def hang_up(self) -> None:
        if self._socket:
            self._socket.close()

    async def _checked(self) -> list[guard.Address]:
        rules = self._network.guard
        rules.check_name(self._hostname, self._allow_private)
        try:
            addresses = await _resolve(self._hostname)
        except WebwellError:
            rules.check(self._hostname, (), self._allow_private)
            raise
        self.verdict = rules.check(self._hostname, addresses, self._allow_private)
        return addresses

    def _unresolved(self) -> guard.Verdict:
        """Judge a name that only the proxy can look up."""
        name = self._hostname.rstrip(".")
        if self._network.guard.opens(name):
            return guard.Verdict(private=True)
        if self._network.settings.trust_proxy_dns and "." in name:
            return self._network.guard.check(name, (), self._allow_private)
        if self._allow_private:
            return guard.Verdict(private=True, by_call=True)
        raise WebwellError(
            "network",
            f"{name} has no address here, so it could not be checked for the proxy.",
            "Check the URL. If only the proxy can look up names, the user can set "
            "network.trust_proxy_dns in config.toml.",
        )


async def _resolve(hostname: str) -> list[guard.Address]:
    if literal := guard.literal_address(hostname):
        return [literal]
    try:
        # As bytes, the name skips a second round of IDNA, which refuses hosts that browsers take.
        answers = await trio.socket.getaddrinfo(hostname.encode(), None, type=socket.SOCK_STREAM)
    except OSError as error:
        raise WebwellError(
            "network",
            f"The name {hostname} could not be looked up ({error.strerror}).",
            "Check the URL's spelling, or find the site with web_search.",
        ) from None
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))


async def _first_to_answer(hosts: list[str], port: int) -> httpcore.AsyncNetworkStream:
    """Try addresses a moment apart, so that a dead IPv6 route costs no timeout (RFC 8305)."""
    streams: list[httpcore.AsyncNetworkStream] = []
    errors: list[httpcore.ConnectError] = []

    async def attempt(host: str, failed: trio.Event) -> None:
        try:
            streams.append(await httpcore.TrioBackend().connect_tcp(host, port))
            nursery.cancel_scope.cancel()
        except httpcore.ConnectError as error:
            errors.append(error)
            failed.set()

    try:
        async with trio.open_nursery() as nursery:
            for host in hosts:
                nursery.start_soon(attempt, host, failed := trio.Event())
                with trio.move_on_after(_NEXT_ADDRESS_AFTER):
                    await failed.wait()
        if not streams:
            raise errors[-1]
        return streams.pop()
    finally:
        for spare in streams:
            spare.get_extra_info("socket").close()


def _proxy_url(written: str) -> str | None:
    proxy = written.strip()
    return (proxy if "://" in proxy else f"http://{proxy}") if proxy else None


def _core_proxy(url: str) -> httpcore.Proxy:
    try:
        proxy = httpx.Proxy(url)
    except (ValueError, httpx.InvalidURL):
        raise WebwellError(
            "network",
            "The proxy address is not an http, https or socks5 URL.",
            "The user should fix network.proxy in config.toml, or the *_PROXY variables.",
        ) from None
    tls = httpx.create_ssl_context() if proxy.url.scheme == "https" else None
    return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth, ssl_context=tls)
