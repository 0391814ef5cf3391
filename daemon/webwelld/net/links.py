"""The links in Markdown or plain text."""

import re
from contextlib import suppress

import ada_url

from webwell.messages.pages import Link
from webwell.printable import one_line

# One level of brackets may stand inside a URL, as in Wikipedia's.
_URL_PART = r"""(?:[^\s<>()"`\\]|\([^\s<>()]{0,200}\)){1,2000}+"""
_LINK = re.compile(
    rf"(?P<image>!)?\[(?P<text>[^\[\]\n]{{0,500}})\]\(<?(?P<target>{_URL_PART})"
    rf"|^ {{0,3}}\[(?P<label>[^\[\]\n^]{{1,200}})\]: +<?(?P<defined>{_URL_PART})"
    rf"|\]\((?P<around>{_URL_PART})"
    rf"|(?P<bare>https?://{_URL_PART})",
    re.MULTILINE,
)


def links_in(text: str, base: str) -> list[Link]:
    """Absolute http and https links, each once, in order."""
    found: dict[str, str] = {}
    for match in _LINK.finditer(text):
        written = match["target"] or match["defined"] or match["around"]
        with suppress(ValueError):
            url = ada_url.join_url(base, written or match["bare"].rstrip(".,;:!?'*]"))
            if not match["image"] and url.startswith(("http://", "https://")):
                found[url] = found.get(url) or one_line(match["text"] or match["label"] or "")
    return [Link(url, label) for url, label in found.items()]
