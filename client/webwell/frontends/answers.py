"""A result as the one block of text that a model reads.

Webwell's own words come first, since hosts cut the middle or the end. Whatever a site wrote
stands inside a fence; only URLs, which hold no spaces, stand outside.
"""

import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any
from urllib.parse import quote

from webwell import wording
from webwell.errors import WebwellError
from webwell.frontends.fence import Fence
from webwell.frontends.offer import Offer
from webwell.messages.base import Request
from webwell.messages.browser import BrowserState, Run
from webwell.messages.cache import CacheStats, Cleared, Matches
from webwell.messages.pages import FetchUrl, Links, Page
from webwell.messages.search import Images, SearchResults
from webwell.printable import one_line

Lines = Iterator[str | None]


def answer(offer: Offer, request: Request[Any], result: object) -> str:
    return "\n".join(filter(None, _Writer(offer, request).lines(result)))


def failure(error: WebwellError) -> str:
    line = Fence().quotes
    return f"Error ({error.code}): {line(error.message)}\nHint: {line(error.hint)}"


class _Writer:
    def __init__(self, offer: Offer, request: Request[Any]) -> None:
        self._offer, self._request = offer, request
        self._fence = Fence()

    def lines(self, result: Any) -> Lines:
        writers: dict[type, Any] = {
            Page: self._page,
            Links: self._links,
            SearchResults: self._results,
            Images: self._images,
            Matches: self._matches,
            CacheStats: self._stats,
            Cleared: self._cleared,
            Run: self._run,
            BrowserState: self._browser,
        }
        yield from writers[type(result)](result)

    def _page(self, page: Page) -> Lines:
        moved = f" (redirected from {_url(page.url)})" if page.final_url != page.url else ""
        yield f"Source: {_url(page.final_url)}{moved}"
        if isinstance(self._request, FetchUrl):
            yield f"Status: {page.status} {_url(page.content_type)}".rstrip()
        kept = " (stale copy)" if page.stale else " (cached)" if page.cached else ""
        yield f"Fetched: {_ago(page.fetched_at)}{kept}"
        yield self._note(page.hint)
        about = {"Title": page.title, "Author": page.author, "Published": page.published}
        heading = "".join(f"{name}: {one_line(value)}\n" for name, value in about.items() if value)
        if not page.text:
            yield "No text."
        if heading or page.text:
            yield self._fence.notice
            yield self._fence(heading, page.text)

    def _links(self, found: Links) -> Lines:
        yield f"Source: {_url(found.url)}"
        yield f"Found: {wording.counted(found.total, 'link')}"
        yield self._note(found.hint)
        yield from self._list(f"{_url(link.url)} {one_line(link.text)}" for link in found.links)

    def _results(self, found: SearchResults) -> Lines:
        count = wording.counted(len(found.results), "result")
        yield f"Found: {count} from {found.engine}. Today is {found.current_date}."
        yield self._note(found.hint)
        yield self._fence.notice if found.results else None
        # A fence each, so that one site cannot pass its words off as another's.
        for number, result in enumerate(found.results, 1):
            yield f"\n{number}. {_url(result.url)}"
            if result.error:
                yield f"Not read: {self._offer.advice(self._fence.quotes(result.error))}"
            yield self._note(result.note and self._offer.advice(result.note))
            yield self._fence(_title(result.title), result.text or one_line(result.snippet, 1000))

    def _images(self, found: Images) -> Lines:
        yield f"Found: {wording.counted(len(found.images), 'image')} from {found.engine}."
        yield self._note(found.hint)
        yield self._fence.notice if found.images else None
        for number, image in enumerate(found.images, 1):
            yield f"\n{number}. File: {image.path}"
            yield f"Image: {_url(image.url)}\nSource: {_url(image.source_url)}"
            yield self._fence(_title(image.title))

    def _matches(self, found: Matches) -> Lines:
        yield f"Found: {wording.counted(len(found.matches), 'cached page')}"
        yield self._note(found.hint)
        yield self._fence.notice if found.matches else None
        for number, match in enumerate(found.matches, 1):
            yield f"\n{number}. {_url(match.url)} (fetched {_ago(match.fetched_at)})"
            yield self._fence(_title(match.title), match.text)

    def _stats(self, stats: CacheStats) -> Lines:
        yield f"Cache: {stats.path}"
        yield f"Holds: {_amounts(stats.pages, stats.images)}, {wording.size(stats.size_bytes)}"
        yield f"Hits: {stats.hits:,}. Misses: {stats.misses:,}."
        yield self._note(stats.hint)
        yield from self._list(map(_url, stats.urls))

    def _cleared(self, cleared: Cleared) -> Lines:
        yield f"Removed {_amounts(cleared.removed, cleared.images_removed)}."

    def _browser(self, state: BrowserState) -> Lines:
        where = f" (listening on {state.listening_on})" if state.listening_on else ""
        yield f"Browser: {'connected' if state.connected else 'not connected'}{where}"
        yield from self._run(state)

    def _run(self, run: Run) -> Lines:
        for name in ("run_id", "status", "clarify_id", "prompt_kind"):
            if value := getattr(run, name):
                yield f"{name}: {self._fence.quotes(value)}"
        yield "still_running: true" if run.still_running else None
        yield f"Source: {_url(run.final_url)}" if run.final_url else None
        yield self._note(run.hint)
        said = [
            f"Error: {run.error}" if run.error else None,
            f"Question: {run.question}" if run.question else None,
            *(f"Option: {one_line(option, 1000)}" for option in run.options),
            run.text,
        ]
        if any(said):
            yield self._fence.notice
            yield self._fence(*said)

    def _note(self, hint: str | None) -> str | None:
        return hint and f"Note: {self._fence.quotes(hint)}"

    def _list(self, lines: Iterable[str]) -> Lines:
        if listed := [line.rstrip() for line in lines]:
            yield self._fence.notice
            yield self._fence(*listed)


def _url(url: str) -> str:
    return quote(url, safe="%/:?#[]@!$&'()*+,;=|^{}", errors="replace")


def _title(title: str) -> str:
    return f"Title: {one_line(title) or '(none)'}"


def _ago(moment: datetime) -> str:
    seconds = time.time() - moment.timestamp()
    return "just now" if seconds < 5 else f"{wording.age(seconds)} ago"


def _amounts(pages: int, images: int) -> str:
    return f"{wording.counted(pages, 'page')} and {wording.counted(images, 'image')}"
