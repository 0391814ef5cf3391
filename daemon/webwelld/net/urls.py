"""URLs as people and models write them, made into one spelling.

Parsers disagree on odd URLs, so only ada's serialisation is ever passed on.
"""

import re
from urllib.parse import unquote

import ada_url
from msgspec import Struct

from webwell.errors import WebwellError
from webwell.printable import one_line, quoted
from webwelld.net import guard

_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060"
_WRAPPERS = ("<>", '""', "''", "``", "“”", "‘’", "«»", "()", "[]", "**")
_OPENERS = {pair[0] for pair in _WRAPPERS}
_MARKDOWN_LINK = re.compile(r"\[[^\]]*\]\((\S+)(?: +\"[^\"]*\")?\)")
# The sentence's own punctuation, after a closing quote or bracket.
_AFTER_WRAPPER = re.compile(r"(?<=[>\"'`”’»)\]*])[.,;]\Z")
# A colon followed by a port number does not end a scheme.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_TRACKING = re.compile(
    r"utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|gad_source|srsltid|fbclid|igshid|msclkid|yclid"
    r"|twclid|ttclid|li_fat_id|mc_cid|mc_eid|mkt_tok|_hsenc|_hsmi|_ga|_gl"
)


class Target(Struct, frozen=True):
    """A parsed http or https URL."""

    # Without the fragment and any user name or password.
    url: str
    origin: str
    # With the port, unless that is the default. Rate limits go by this.
    host: str
    hostname: str
    fragment: str = ""
    credentials: str = ""

    @property
    def key(self) -> str:
        """The cache key: the URL without its tracking parameters."""
        base, mark, query = self.url.partition("?")
        kept = [p for p in query.split("&") if not _TRACKING.fullmatch(p.partition("=")[0])]
        return base + mark + "&".join(kept) if kept else base


def parse(written: str) -> Target:
    """Raises `bad_request` for anything but an http or https URL, with or without its scheme."""
    text = unwrap(written)
    if scheme := _SCHEME.match(text):
        if scheme[1].lower() not in ("http", "https"):
            raise _bad(written, "is not an http or https URL")
        return _target(text, written)
    if text.startswith(("/", ".", "~", "\\")) and not text.startswith("//"):
        raise _bad(written, "is a path, and no tool opens local files")
    plain = _target("http://" + text.removeprefix("//"), written)
    port = plain.host.removeprefix(plain.hostname)
    is_address = guard.literal_address(plain.hostname) is not None
    is_local = guard.is_local_name(plain.hostname)
    if plain.credentials or not (is_address or is_local or port or "." in plain.hostname):
        raise _bad(written, "is not a URL")
    # Bare addresses, local names and odd ports rarely have a certificate.
    has_port_80 = re.match(r"[^/?#]*:80(?:[/?#]|$)", text.removeprefix("//"))
    if port in (":443", ":8443") or not (is_address or is_local or port or has_port_80):
        return _target("https://" + text.removeprefix("//"), written)
    return plain


def follow(base: Target, location: str) -> Target:
    """Where a redirect from `base` leads. Raises `blocked_address` if not to http or https."""
    try:
        url = ada_url.join_url(base.url, location)
    except ValueError:
        url = ""
    if not url.startswith(("http://", "https://")):
        raise WebwellError(
            "blocked_address",
            f"{base.host} redirects to {quoted(location)}, which is not an http(s) URL.",
            "Use another source.",
        )
    return _target(url, url)


def domain(written: str) -> str:
    """The host name in something given as a domain."""
    text = unwrap(written).removeprefix("*").removeprefix(".")
    target = parse(text if "://" in text else "http://" + text)
    if target.url != target.origin + "/":
        raise WebwellError(
            "bad_request", "A domain has no path.", f"Give {target.hostname} for the whole site."
        )
    return target.hostname.removesuffix(".")


def unwrap(text: str) -> str:
    """Take off the spaces, quotes and brackets that URLs are written in."""
    while True:
        text = text.strip().strip(_INVISIBLE).strip()
        if text[:1] in _OPENERS:
            text = _AFTER_WRAPPER.sub("", text)
        if link := _MARKDOWN_LINK.fullmatch(text):
            text = link[1]
        elif text[:1] + text[-1:] in _WRAPPERS and not guard.literal_address(text):
            text = text[1:-1]
        else:
            return text


def _target(text: str, written: str) -> Target:
    try:
        url = ada_url.URL(text)
    except ValueError:
        raise _bad(written, "is not a valid URL") from None
    fragment, user, password = url.hash[1:], url.username, url.password
    credentials = f"{unquote(user)}:{unquote(password)}" if user or password else ""
    url.hash = url.username = url.password = ""
    return Target(url.href, url.origin, url.host, url.hostname, fragment, credentials)


def _bad(written: str, why: str) -> WebwellError:
    return WebwellError(
        "bad_request",
        f"{one_line(written, 100)!r} {why}.",
        "Give a web address such as https://example.com/page, or find one with web_search.",
    )
