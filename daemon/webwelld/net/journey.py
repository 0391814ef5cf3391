"""A request on its way through redirects: what is sent next, and what may be stored. No I/O."""

import math
import re

import msgspec
from msgspec.structs import replace

from webwell.errors import WebwellError
from webwell.printable import one_line
from webwelld.net import freshness, urls
from webwelld.net.hop import Hop, Response, SetCookies
from webwelld.store.copies import Copy, Redirect

MOST_REDIRECTS = 5

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
# The connection's business. A caller's value could only misframe the request.
_FRAMING = re.compile(
    "accept-encoding|connection|content-length|expect|keep-alive|proxy-.*|te|trailer"
    "|transfer-encoding|upgrade"
)
_FORM = re.compile(r"[\w.%\[\]-]++=[^\n]*+")
_MOST_HEADER_CHARS = 64 << 10


def first_hop(
    target: urls.Target,
    allow_private: bool,
    method: str = "GET",
    headers: dict[str, str] | None = None,
    body: str | None = None,
) -> Hop:
    """Raises `bad_request` for a method or header that could not be sent as it stands."""
    method = method.strip().upper()
    if not _TOKEN.fullmatch(method) or method == "CONNECT":
        raise _bad(f"{one_line(method)!r} is not a method that can be sent.", "Use GET or POST.")
    sent = {name.strip().lower(): value.strip() for name, value in (headers or {}).items()}
    if sum(len(name) + len(value) for name, value in sent.items()) > _MOST_HEADER_CHARS:
        raise _bad("The headers are over 64 KB.", "Send fewer.")
    for name, value in sent.items():
        if not _TOKEN.fullmatch(name) or _CONTROL.search(value):
            raise _bad(f"The header {one_line(name, 60)!r} is not valid.", "Remove line breaks.")
    if sent.pop("host", target.host).lower() != target.host:
        raise _bad("The Host header must be the URL's own host.", "Leave it out.")
    sent = {name: value for name, value in sent.items() if not _FRAMING.fullmatch(name)}
    if body and _is_json(body):
        sent.setdefault("content-type", "application/json")
    elif body and _FORM.fullmatch(body):
        sent.setdefault("content-type", "application/x-www-form-urlencoded")
    if "range" in sent:
        # A part of a compressed stream cannot be decoded.
        sent["accept-encoding"] = "identity"
    return Hop(
        target=target,
        method=method,
        headers=sent,
        body=None if body is None else body.encode(),
        allow_private=allow_private,
    )


class Journey:
    def __init__(self, hop: Hop) -> None:
        self.hop = hop
        self.start = hop.target
        self.redirects = 0
        self.storable = hop.plain
        self._redirects_storable = True
        self._redirects_fresh_until = math.inf

    @property
    def key(self) -> str:
        """Where the next response belongs in the cache.

        What a redirect's cookie unlocks is not what its URL shows to everyone, so that is stored
        under the URL that was asked for.
        """
        return self.start.key if self.hop.cookies else self.hop.target.key

    def may_store(self, copy: Copy) -> bool:
        allowed = freshness.storable(copy.headers) and (
            self._redirects_storable or not self.hop.cookies
        )
        return self.storable and allowed and copy.status in (200, 203)

    def fresh_until(self, headers: freshness.Headers, private: bool, now: float) -> float:
        own = now + freshness.lifetime(headers, now, private)
        return min(own, self._redirects_fresh_until) if self.hop.cookies else own

    def redirect(self) -> Redirect | None:
        """The way here, if it is to be remembered."""
        if self.key == self.start.key or not self._redirects_storable:
            return None
        return Redirect(self.start.key, self.key, self._redirects_fresh_until)

    def arrived(self, response: Response) -> None:
        self.storable &= not response.verdict.by_call

    def follow(self, response: Response, location: str, now: float) -> None:
        """Go on to `location`, named by a redirect or by a meta refresh."""
        if (redirects := self.redirects + 1) > MOST_REDIRECTS:
            raise WebwellError(
                "too_many_redirects",
                f"{self.start.host} redirected more than {MOST_REDIRECTS} times.",
                "The page may need a login: try browser_task, or use another source.",
            )
        hop, target = self.hop, urls.follow(self.hop.target, location)
        self.storable &= not target.credentials
        if target.origin == hop.target.origin:
            target = replace(target, credentials=target.credentials or hop.target.credentials)
        else:
            hop = replace(hop, headers={})
        kept = response.status in (307, 308) or hop.method == "HEAD"
        if not kept and (response.status not in (301, 302) or hop.method == "POST"):
            headers = {k: v for k, v in hop.headers.items() if not k.startswith("content-")}
            hop = replace(hop, method="GET", body=None, headers=headers)
        if response.cookies:
            hop = replace(hop, cookies=[*hop.cookies, SetCookies(hop.target.url, response.cookies)])
        self.hop, self.redirects = replace(hop, target=target), redirects

        life = freshness.lifetime(response.headers, now, response.verdict.private, response.status)
        self._redirects_fresh_until = min(self._redirects_fresh_until, now + life)
        self._redirects_storable &= freshness.storable(response.headers)


def _is_json(body: str) -> bool:
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return body.lstrip().startswith(("{", "["))


def _bad(message: str, hint: str) -> WebwellError:
    return WebwellError("bad_request", message, hint)
