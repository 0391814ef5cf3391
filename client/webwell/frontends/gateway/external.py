"""Open WebUI's external search engine and external web loader."""

import logging
import time
from contextlib import suppress
from typing import Any, cast

import msgspec
import trio
from msgspec import Struct

from webwell import wording
from webwell.errors import WebwellError
from webwell.frontends.desk import Desk
from webwell.messages.pages import Page, ResearchUrl
from webwell.messages.search import SearchResults, WebSearch

MOST_URLS = 100
_MOST_RESULTS = 30

log = logging.getLogger(__name__)


class Hit(Struct):
    """One search result."""

    link: str
    title: str
    snippet: str


class Document(Struct):
    """One loaded page. `metadata.source` is its URL exactly as it was asked for."""

    page_content: str
    metadata: dict[str, str]


async def search(desk: Desk, body: dict[str, Any]) -> list[Hit]:
    count = body.get("count")
    with suppress(msgspec.ValidationError):
        count = min(msgspec.convert(count, int, strict=False), _MOST_RESULTS) or None
    request = desk.offer.request(WebSearch.name, {"query": body.get("query"), "max_results": count})
    try:
        found = cast(SearchResults, await desk.call(request))
    except WebwellError as error:
        # Open WebUI shows its user no more than "no results".
        log.warning("A search for Open WebUI failed (%s). %s", error.code, error.hint)
        raise
    return [Hit(result.url, result.title, result.snippet) for result in found.results]


async def load(desk: Desk, body: dict[str, Any]) -> list[Document]:
    """The pages that could be read. An HTTP error would make Open WebUI drop them all."""
    urls = [urls] if isinstance(urls := body.get("urls"), str) else urls
    if not isinstance(urls, list) or len(urls) > MOST_URLS:
        raise WebwellError(
            "bad_request",
            f"urls must be a list of at most {MOST_URLS}.",
            'Send {"urls": ["https://example.com"]}.',
        )
    loaded: dict[int, Document] = {}
    problems: set[str] = set()

    async def load_one(index: int, url: Any) -> None:
        try:
            request = desk.offer.request(ResearchUrl.name, {"url": url, "max_chars": 0})
            page = cast(Page, await desk.call(request))
        except WebwellError as error:
            problems.add(error.code)
        else:
            loaded[index] = Document(_content(page), {"source": url, "title": page.title or url})

    async with trio.open_nursery() as nursery:
        for index, url in enumerate(urls):
            if isinstance(url, str):
                nursery.start_soon(load_one, index, url)
    if problems:
        log.warning(
            "Loaded %d of %d URLs: %s.", len(loaded), len(urls), ", ".join(sorted(problems))
        )
    return [loaded[index] for index in sorted(loaded)]


def _content(page: Page) -> str:
    """The text under its caveats. The page's hint names tools, which this reader lacks."""
    caveats = {
        f"Kept {len(page.text):,} of {page.total_chars:,} characters.": page.compacted,
        "Only the start of the page was downloaded.": page.truncated,
        f"This copy is {wording.age(time.time() - page.fetched_at.timestamp())} old.": page.stale,
        "The page seems to need JavaScript, so text may be missing.": page.spa_suspected,
    }
    said = " ".join(caveat for caveat, holds in caveats.items() if holds)
    return f"[{said}]\n\n{page.text}" if said else page.text
