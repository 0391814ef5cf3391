"""Makes a page's links absolute."""

import re
from collections.abc import Iterable

import ada_url

from webwell.printable import printable

# A longer address is a payload rather than a link.
MAX_URL = 2048
# A declared base is copied into every link.
_MAX_BASE = 300
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_KEPT = ("http://", "https://", "mailto:", "tel:", "ftp://")


def absolute(href: str, base: str) -> str:
    """The full address, or "" for one that leads nowhere. With no base, relative stays relative."""
    href = printable(href).strip().replace("\n", "").replace("\t", "")
    if not href or href == "#" or len(href) > MAX_URL:
        return ""
    if not base and not _SCHEME.match(href):
        return "%20".join(href.split())
    try:
        url = ada_url.join_url(base, href) if base else ada_url.normalize_url(href)
    except ValueError:
        return ""
    return url.replace(" ", "%20") if url.startswith(_KEPT) else ""


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def home_of(base: str, named: str, hrefs: Iterable[str]) -> str:
    """An address on the site that a page's links treat as their own.

    A saved or mirrored page is read from one host while it names, and links to, another.
    """
    origin = "/".join(base.split("/")[:3])
    if not is_web(named) or (origin and any(href.startswith(origin) for href in hrefs)):
        return base
    return named


def base_of(url: str, canonical: str, declared: str) -> str:
    """What a page's relative links are relative to. A saved file may name its own address."""
    if not url and is_web(named := absolute(canonical, "")):
        url = named
    resolved = absolute(declared, url) if len(declared) <= _MAX_BASE else ""
    return resolved if is_web(resolved) else url
