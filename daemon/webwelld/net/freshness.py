"""How long a response may be served without asking the site again (RFC 9111). No I/O."""

import re
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

Headers = Mapping[str, str]

_SILENT_PUBLIC_SECONDS = 300.0
_LONGEST = 2**31
_DIRECTIVE = re.compile(r'([\w-]+)(?:\s*=\s*(?:"([^"]*)"|([^\s,;]*)))?')
# The headers that a stored page keeps, to be revalidated and read again.
_KEPT = (
    "cache-control",
    "content-disposition",
    "content-type",
    "date",
    "etag",
    "expires",
    "last-modified",
    "pragma",
    "vary",
)


def kept(headers: Headers) -> dict[str, str]:
    return {name: headers[name] for name in _KEPT if name in headers}


def updated(stored: Headers, confirmation: Headers) -> dict[str, str]:
    """A stored response's headers after a 304. Its old date would make it look aged."""
    old = {name: value for name, value in stored.items() if name != "date"}
    return old | {k: v for k, v in confirmation.items() if not k.startswith("content-")}


def storable(headers: Headers) -> bool:
    return "no-store" not in _directives(headers)


def lifetime(headers: Headers, now: float, private: bool, status: int = 200) -> float:
    """Seconds from `now`, when the response arrived."""
    directives = _directives(headers)
    if "no-cache" in directives or "no-store" in directives or "*" in headers.get("vary", ""):
        return 0
    date = _time(headers.get("date")) or now
    if "max-age" in directives:
        granted = _seconds(directives["max-age"])
    elif "no-cache" in headers.get("pragma", "").lower():
        return 0
    elif "expires" in headers:
        granted = (_time(headers["expires"]) or 0) - date
    else:
        assumed = status in (301, 308) or not (private or status in (302, 303, 307))
        return _SILENT_PUBLIC_SECONDS if assumed else 0
    age = max(_seconds(headers.get("age", "").partition(",")[0]), int(now - date))
    return max(0, granted - age)


def validators(headers: Headers) -> dict[str, str]:
    """The headers that ask whether a stored response has changed."""
    asked = {"if-none-match": headers["etag"]} if "etag" in headers else {}
    # A page that was sent in the second it changed may have changed again within that second.
    modified = _time(headers.get("last-modified"))
    if modified and modified != _time(headers.get("date")):
        asked["if-modified-since"] = headers["last-modified"]
    return asked


def retry_after(headers: Headers, now: float) -> float:
    """Seconds for which the site asks to be left alone."""
    value = headers.get("retry-after", "")
    if moment := _time(value):
        return max(0, moment - (_time(headers.get("date")) or now))
    return _seconds(value)


def _directives(headers: Headers) -> dict[str, str]:
    found = _DIRECTIVE.findall(headers.get("cache-control", "").lower())
    # Of repeated directives, the first counts.
    return {name: quoted or bare for name, quoted, bare in reversed(found)}


def _seconds(text: str) -> float:
    return min(float(text), _LONGEST) if re.fullmatch(r"\s*[0-9]+(\.[0-9]+)?\s*", text) else 0


def _time(text: str | None) -> float | None:
    try:
        parts = parsedate_tz(text)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
