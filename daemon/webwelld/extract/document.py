"""What extraction takes and gives. The supervisor imports this, so it loads no parser."""

from typing import Literal

from msgspec import Struct

from webwell.messages.pages import Link

# Raise this when the output changes: cached pages are then redone from their stored bodies.
EXTRACTOR_VERSION = 2

Engine = Literal["webwell", "trafilatura"]
Kind = Literal["html", "feed", "pdf", "json", "text", "binary"]


class Source(Struct):
    """A response body, decompressed, with what the response said about it."""

    body: bytes
    # Empty for a saved file.
    url: str
    content_type: str = ""
    disposition: str = ""
    # The body was cut at the byte cap.
    truncated: bool = False


class Views(Struct):
    """The forms of an HTML page or a feed that are made on demand and never stored."""

    # The main content, and then the whole page, with link targets.
    linked: str
    whole: str
    links: list[Link]
    # For each id or anchor name, the offset of its block in `linked`, and in `whole`.
    linked_anchors: dict[str, int]
    whole_anchors: dict[str, int]
    # A JSON object: "blocks" (the main content, typed, with links), "forms" and "buttons".
    structure: str


class Document(Struct, kw_only=True):
    """What a response says. `text` is the main content, without link targets."""

    kind: Kind
    text: str
    title: str = ""
    author: str | None = None
    published: str | None = None
    spa_suspected: bool = False
    # Set when the response stands in front of the content instead of holding it.
    wall: Literal["challenge", "login"] | None = None
    # The absolute target of a meta refresh that should be followed like a redirect.
    refresh_url: str | None = None
    # Webwell's own remark about this text, for the hint.
    note: str | None = None
    views: Views | None = None
