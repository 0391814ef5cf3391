"""The list of calls. It makes each one a typed method of both clients."""

from collections.abc import Callable, Coroutine
from functools import update_wrapper
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, cast, get_args, overload

from webwell.messages import browser, cache, daemon, pages, search
from webwell.messages.base import Request

P = ParamSpec("P")
R = TypeVar("R")


class _Blocking(Protocol):
    def call(self, request: Request[R]) -> R: ...


class _Async(Protocol):
    async def call(self, request: Request[R]) -> R: ...


class _Method(Generic[P, R]):
    """A client method whose parameters are a request's fields."""

    def __init__(self, request: Callable[P, Request[R]]) -> None:
        self.request = cast(type[Request[R]], request)

    @overload
    def __get__(self, client: None, owner: type) -> "_Method[P, R]": ...
    @overload
    def __get__(self, client: _Async, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, client: _Blocking, owner: type) -> Callable[P, R]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self
        return update_wrapper(client.bind(self.request), self.request, ("__doc__",), ())


class Tools:
    """The calls that every frontend offers."""

    web_search = _Method(search.WebSearch)
    research_url = _Method(pages.ResearchUrl)
    browse_url = _Method(pages.BrowseUrl)
    fetch_url = _Method(pages.FetchUrl)
    extract_links = _Method(pages.ExtractLinks)
    image_search = _Method(search.ImageSearch)
    search_cached_content = _Method(cache.SearchCachedContent)
    get_cache_stats = _Method(cache.GetCacheStats)
    clear_cache = _Method(cache.ClearCache)
    browser_task = _Method(browser.BrowserTask)
    browser_status = _Method(browser.BrowserStatus)
    browser_respond = _Method(browser.BrowserRespond)
    browser_abort = _Method(browser.BrowserAbort)


class Calls(Tools):
    """The tools, and the calls that only the owner's programs make."""

    status = _Method(daemon.Status)
    read_saved = _Method(daemon.ReadSaved)


def _declared(group: type) -> dict[str, type[Request[Any]]]:
    return {name: m.request for name, m in vars(group).items() if isinstance(m, _Method)}


TOOLS = _declared(Tools)
REQUESTS = TOOLS | _declared(Calls)


def result_type(declared: type) -> Any:
    """The `R` in the generic base that a request or a job was declared with."""
    return get_args(vars(declared)["__orig_bases__"][0])[0]
