"""Decides what kind of document a response is. The bytes outrank the header."""

import re
from urllib.parse import urlsplit

from webwelld.extract.document import Kind, Source

_MAGIC = {
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"PK\x03\x04": "application/zip",
    b"\x1f\x8b\x08": "application/gzip",
    b"\x7fELF": "application/x-executable",
    b"\x00asm": "application/wasm",
    b"OggS\x00": "application/ogg",
    b"\x28\xb5\x2f\xfd": "application/zstd",
}
_BOMS = (b"\xff\xfe", b"\xfe\xff", b"\x00\x00\xfe\xff")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PDF = re.compile(rb"%PDF-\d\.\d")
_PROLOGUE = re.compile(r"(?:\s++|<\?[^>]*+>|<!--.*?-->)*+", re.DOTALL)
_FEED = re.compile(
    r"(?:<!DOCTYPE\s+\w+[^>\[]*(?:\[[^\]]*\]\s*)?>\s*)?<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]"
)
_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_FRAGMENT = re.compile(
    r"<(?:title|meta|link|script|style|div|p|h[1-6]|table|article|main|section|ul|ol|pre|a|span"
    r"|nav|header|b|br|font|center|form|img|blockquote)[\s>/]",
    re.IGNORECASE,
)
_UNDECLARED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "*/*")
_VERBATIM_NAMES = (".md", ".markdown", ".txt", ".vue", ".svelte", ".jsx", ".tsx", ".php", ".xml")


def media_type(source: Source) -> str:
    """The declared type, without parameters."""
    return source.content_type.partition(";")[0].partition(",")[0].strip().lower()


def magic_type(body: bytes) -> str:
    """The type that the first bytes prove, or ""."""
    return next((name for magic, name in _MAGIC.items() if body.startswith(magic)), "")


def kind_of_bytes(source: Source) -> Kind | None:
    """ "pdf" or "binary", or None for a body that should be decoded."""
    head = source.body[:2048]
    # Readers accept junk before the header, but a text that only mentions one is no PDF.
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-") or (
        _PDF.search(head, 0, 1032) and b"startxref" in source.body[-2048:] and not magic_type(head)
    ):
        return "pdf"
    if magic_type(head):
        return "binary"
    if head.startswith(_BOMS) or "utf-16" in source.content_type.lower():
        return None
    controls = len(_CONTROL.findall(head))
    declared = media_type(source)
    if declared.startswith("text/") or declared.endswith(("json", "xml")):
        return "binary" if controls > max(16, len(head) // 16) else None
    if declared.startswith(("image/", "audio/", "video/", "font/")) and controls:
        return "binary"
    return "binary" if b"\0" in head or controls * 50 > len(head) else None


def kind_of_text(source: Source, text: str) -> Kind:
    """Tell HTML, feeds and JSON from other text."""
    declared = media_type(source)
    head = text[:20_000].lstrip("\ufeff")
    prologue = _PROLOGUE.match(head)
    start = head[prologue.end() if prologue else 0 :]
    if _FEED.match(start):
        return "feed"
    if start[:1] in ("{", "[") and "markdown" not in declared:
        tagged = (
            declared == "text/html" and _FRAGMENT.search(start) and text.rstrip()[-1] not in "]}"
        )
        if not tagged:
            return "json"
    if declared in ("text/html", "application/xhtml+xml"):
        return "html" if "<" in text or not text.strip() or "\n" not in text.strip() else "text"
    if declared.endswith("json"):
        return "html" if _PAGE.match(start) else "json"
    if declared in _UNDECLARED:
        named = urlsplit(source.url).path.lower().endswith(_VERBATIM_NAMES)
        fragment = _FRAGMENT.match(start) and not named and not _is_markdown(head)
        return "html" if fragment or _PAGE.match(start) else "text"
    # Source code served as text/plain is meant to be read as source.
    return "html" if _PAGE.match(start) and not declared.startswith("text/") else "text"


def _is_markdown(head: str) -> bool:
    """A README often opens with a centred logo in HTML."""
    return re.search(r"\n\r?\n(?:#{1,3} \w|```)", head) is not None and "<pre" not in head
