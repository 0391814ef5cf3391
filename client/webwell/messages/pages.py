"""The tools that read one URL."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from webwell.messages.base import (
    DEFAULT_TIMEOUT,
    AllowPrivate,
    Count,
    Fresh,
    MaxChars,
    Query,
    Request,
    Timeout,
    Url,
)

PAGE_CHARS = 16_000
FETCH_CHARS = 8_000

Compact = Annotated[bool, Meta(description="False cuts at the end instead")]
GrepPattern = Annotated[str, Meta(max_length=2000, description="Regex; returns matching lines")]


class Compaction(Struct):
    """What was kept of a text that was over budget."""

    method: Literal["query", "overview", "json"]
    original_chars: int
    kept_chars: int
    passages_kept: int
    passages_total: int
    # False when a query was given and nothing in the text matches it.
    matched: bool = True


class Page(Struct, kw_only=True):
    """A page, or the part of it that was asked for."""

    url: str
    final_url: str
    status: int
    content_type: str
    title: str = ""
    author: str | None = None
    published: str | None = None
    text: str
    total_chars: int
    truncated: bool = False
    compacted: bool = False
    compaction: Compaction | None = None
    next_offset: int | None = None
    spa_suspected: bool = False
    cached: bool = False
    stale: bool = False
    fetched_at: datetime
    hint: str | None = None


class Link(Struct):
    """An absolute link and its text."""

    url: str
    text: str


class Links(Struct):
    """A page's links, each once, in page order."""

    url: str
    links: list[Link]
    total: int
    hint: str | None = None


class ResearchUrl(Request[Page]):
    """Use to read a web page or PDF, then answer and cite its URL. Returns the main content;
    for a long page give query."""

    name = "research_url"

    url: Url
    query: Annotated[Query, Meta(description="What you want to find")] | None = None
    max_chars: MaxChars = PAGE_CHARS
    compact: Compact = True
    fresh: Fresh = False
    timeout: Timeout = DEFAULT_TIMEOUT
    allow_private: AllowPrivate = False


class BrowseUrl(Request[Page]):
    """Use when research_url left out text you need, then cite the URL. Returns exact Markdown
    with links: matching lines, one section, or the next part."""

    name = "browse_url"

    url: Url
    grep_pattern: GrepPattern | None = None
    context_lines: Count = 0
    invert_match: bool = False
    whole_words: bool = False
    show_line_numbers: bool = False
    ignore_case: bool = False
    section: Annotated[Query, Meta(description="A heading")] | None = None
    offset: Annotated[Count, Meta(description="next_offset of the last part")] = 0
    format: Literal["markdown", "json"] = "markdown"
    max_chars: MaxChars = PAGE_CHARS
    fresh: Fresh = False
    timeout: Timeout = DEFAULT_TIMEOUT
    allow_private: AllowPrivate = False


class FetchUrl(Request[Page]):
    """Use for an API or a raw HTTP request, then use the response; to read a page use
    research_url. Returns the whole response, whatever its status."""

    name = "fetch_url"
    read_only = False

    url: Url
    method: Annotated[str, Meta(max_length=32)] = "GET"
    headers: dict[str, str] | None = None
    body: str | None = None
    # Unset means FETCH_CHARS, or PAGE_CHARS for JSON.
    max_chars: MaxChars | None = None
    compact: Compact = True
    fresh: Fresh = False
    timeout: Timeout = DEFAULT_TIMEOUT
    allow_private: AllowPrivate = False

    def repeatable(self) -> bool:
        return self.method.strip().upper() == "GET"


class ExtractLinks(Request[Links]):
    """Use to list the links on a page, then read one with research_url."""

    name = "extract_links"

    url: Url
    pattern: Annotated[str, Meta(max_length=2000, description="Regex on URL or text")] | None = None
    max_links: Count = 100
    fresh: Fresh = False
    timeout: Timeout = DEFAULT_TIMEOUT
    allow_private: AllowPrivate = False
