"""What the cache holds of a page."""

import sys

from msgspec import Struct, field

from webwelld.extract.document import Document


class Copy(Struct, kw_only=True):
    """One version of one response."""

    # The cache key that it is stored under, and the URL that answered. Mostly they are the same.
    url: str
    final_url: str
    status: int
    headers: dict[str, str]
    truncated: bool
    size: int
    # Names the body and how it was read: equal digests have equal text.
    digest: bytes = b""
    extractor: str = ""
    document: Document = field(default_factory=lambda: Document(kind="text", text=""))
    fetched_at: float
    fresh_until: float
    # The compressed body. A stored PDF's is left on disk until an extractor needs it.
    packed: bytes | None

    @property
    def has_views(self) -> bool:
        """Whether it has other forms than its text, which are made from the body."""
        return self.document.kind in ("html", "feed")

    @property
    def is_content(self) -> bool:
        return not self.document.wall and self.document.kind != "binary"

    def weight(self) -> int:
        return sys.getsizeof(self.document.text) + len(self.packed or b"")


class Redirect(Struct):
    """A URL that led to the page stored under `to`."""

    url: str
    to: str
    fresh_until: float


class Indexed(Struct):
    """A page's text as it is stored and indexed. A worker prepares it."""

    packed_text: bytes
    title: str
    words: str
    pieces: str
