"""The tools that ask a search engine."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from webwell.messages.base import DEFAULT_TIMEOUT, AllowPrivate, MaxChars, Query, Request, Timeout

SafeSearch = Literal["strict", "moderate", "off"]
TimeRange = Literal["day", "week", "month", "year"]
MaxResults = Annotated[int, Meta(ge=1, le=30)]


class SearchResult(Struct):
    """One result. `text` holds its best passages if it was read, `error` why it could not be."""

    title: str
    url: str
    snippet: str
    text: str | None = None
    error: str | None = None
    # What a `Page` would say in its hint: that the copy is stale, say.
    note: str | None = None


class SearchResults(Struct):
    """The answer to a web search."""

    query: str
    results: list[SearchResult]
    engine: str
    current_date: str
    cached: bool = False
    hint: str | None = None


class Image(Struct):
    """A downloaded image, with the page that shows it."""

    path: str
    url: str
    source_url: str
    title: str


class Images(Struct):
    """The answer to an image search."""

    query: str
    images: list[Image]
    engine: str
    hint: str | None = None


class WebSearch(Request[SearchResults]):
    """Use first to find pages on a topic, then read the best with research_url and cite their
    URLs. read=3 also reads the top 3."""

    name = "web_search"

    query: Query
    max_results: MaxResults | None = None
    safe_search: SafeSearch | None = None
    time_range: TimeRange | None = None
    region: Annotated[str, Meta(max_length=16, description="Like us-en")] | None = None
    read: Annotated[int, Meta(ge=0, le=10, description="How many results to read")] = 0
    max_chars: MaxChars = 8_000
    timeout: Timeout = DEFAULT_TIMEOUT
    allow_private: AllowPrivate = False


class ImageSearch(Request[Images]):
    """Use to find pictures, then show their local paths and cite their sources."""

    name = "image_search"

    query: Query
    max_results: MaxResults | None = None
    safe_search: SafeSearch | None = None
    timeout: Timeout = DEFAULT_TIMEOUT
    allow_private: AllowPrivate = False
