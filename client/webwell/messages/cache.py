"""The tools that work on the shared cache."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from webwell.messages.base import Count, MaxChars, Query, Request, Url
from webwell.messages.pages import GrepPattern

Domain = Annotated[Url, Meta(description="A host, with its subdomains")]


class Match(Struct):
    """A cached page that matches, with its excerpt or matching lines."""

    url: str
    title: str
    text: str
    fetched_at: datetime


class Matches(Struct):
    """The cached pages that match, best or newest first."""

    matches: list[Match]
    hint: str | None = None


class CacheStats(Struct):
    """What the cache holds. `size_bytes` counts the file and the image folder."""

    path: str
    size_bytes: int
    pages: int
    hits: int
    misses: int
    urls: list[str]
    images: int = 0
    hint: str | None = None


class Cleared(Struct):
    """How many pages and images were removed."""

    removed: int
    images_removed: int = 0


class SearchCachedContent(Request[Matches]):
    """Use to find text in pages read earlier, then read one with research_url. Give query or
    grep_pattern."""

    name = "search_cached_content"
    open_world = False

    query: Annotated[Query, Meta(description="Words to find")] | None = None
    grep_pattern: GrepPattern | None = None
    context_lines: Count = 0
    invert_match: bool = False
    whole_words: bool = False
    show_line_numbers: bool = False
    ignore_case: bool = False
    domain: Domain | None = None
    max_results: Count = 10
    max_chars: MaxChars = 8_000


class GetCacheStats(Request[CacheStats]):
    """Use to see the cache's size and latest URLs, then search it with search_cached_content."""

    name = "get_cache_stats"
    open_world = False

    max_urls: Count = 20


class ClearCache(Request[Cleared]):
    """Use only when the user asks to delete cached pages, then report the count. Give url,
    domain, older_than or all."""

    name = "clear_cache"
    read_only = False
    open_world = False

    url: Url | None = None
    domain: Domain | None = None
    older_than: Annotated[str | float, Meta(description="Seconds, or like 12h or 7d")] | None = None
    all: bool = False

    def repeatable(self) -> bool:
        return True
