"""Who may use the gateway. These checks come before any route, and before any body is read."""

import hmac
import re
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from webwell.frontends.gateway.bodies import refusal

# The last two are this machine as a container sees it. No outsider's DNS can answer for any.
LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1", "host.docker.internal", "host.containers.internal")

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::[0-9]{1,5})?")


def host_name(authority: str) -> str | None:
    """The name in a Host header. Its port may be a tunnel's, so it does not count."""
    found = _HOST.fullmatch(authority.strip().lower())
    return found and (found[1] or found[2])


class KnownPlaces:
    """Keeps web pages out: by Origin when they ask openly, by Host when they rebind a name."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], origins: Collection[str]) -> None:
        self._app, self._hosts, self._origins = app, {*LOCAL_HOSTS, *hosts}, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        headers, app = Headers(scope=scope), self._app
        host = ",".join(headers.getlist("host")).lower()
        reached_at = scope["server"][0]
        if host_name(host) not in (*self._hosts, reached_at):
            hint = "If the name is yours, start `webwell http` with --allow-host NAME."
            app = refusal(421, "foreign_host", "This Host is not one of the gateway's.", hint)
        elif any(
            origin.lower() not in (*self._origins, f"http://{host}")
            for origin in headers.getlist("origin")
        ):
            hint = "If the page is yours, start `webwell http` with --allow-origin ORIGIN."
            app = refusal(403, "foreign_origin", "Pages of this Origin may not call.", hint)
        await app(scope, receive, send)


class BearerToken:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode(), self._token)
            if not (right and scheme.lower() == "bearer"):
                app = refusal(
                    401,
                    "unauthorized",
                    "The bearer token is missing or wrong.",
                    "Send `Authorization: Bearer TOKEN`; `webwell http --show-token` prints it.",
                    {"WWW-Authenticate": "Bearer"},
                )
        await app(scope, receive, send)
