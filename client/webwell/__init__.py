"""The Webwell client library.

from webwell import Client
page = Client().research_url("https://example.com/post", query="release date", max_chars=2000)
"""

from typing import TYPE_CHECKING

from webwell.client import Client
from webwell.errors import WebwellError
from webwell.messages.browser import BrowserState, ListedRun, Run
from webwell.messages.cache import CacheStats, Cleared, Match, Matches
from webwell.messages.daemon import DaemonState
from webwell.messages.pages import Compaction, Link, Links, Page
from webwell.messages.search import Image, Images, SearchResult, SearchResults
from webwell.version import __version__
from webwell.wire import Progress

if TYPE_CHECKING:
    from webwell.async_client import AsyncClient
else:

    def __getattr__(name: str) -> object:
        # Blocking programs, the CLI among them, need not pay for importing anyio.
        if name == "AsyncClient":
            from webwell.async_client import AsyncClient

            return AsyncClient
        raise AttributeError(f"module 'webwell' has no attribute {name!r}")


__all__ = [
    "AsyncClient",
    "BrowserState",
    "CacheStats",
    "Cleared",
    "Client",
    "Compaction",
    "DaemonState",
    "Image",
    "Images",
    "Link",
    "Links",
    "ListedRun",
    "Match",
    "Matches",
    "Page",
    "Progress",
    "Run",
    "SearchResult",
    "SearchResults",
    "WebwellError",
    "__version__",
]
