"""ddgs's engine classes, with what they get wrong put right."""

import json
import re
from importlib import import_module
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qs, urljoin, urlsplit

from ddgs.base import BaseSearchEngine
from ddgs.engines.bing_images import BingImages
from ddgs.engines.duckduckgo import Duckduckgo
from ddgs.engines.duckduckgo_images import DuckduckgoImages
from ddgs.utils import _extract_vqd

from webwell.settings import Search
from webwelld.search.question import Question

Engine = BaseSearchEngine[Any]

_SPANS = {"d": "day", "w": "week", "m": "month", "y": "year"}


class EveryUpstreamFailed(Exception):
    """Raised when SearXNG has no results because its own engines did not answer."""


def _has_class(name: str) -> str:
    return f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"


class _Verbatim:
    """ddgs's own results unquote URLs, which breaks them, and drop text such as `<T>`."""

    @property
    def result_type(self) -> Any:
        return SimpleNamespace


class _Duckduckgo(_Verbatim, Duckduckgo):
    items_xpath = (
        f"//div[{_has_class('result__body')}]"
        f"[not(ancestor-or-self::*[{_has_class('result--ad')}])]"
        f"[not(ancestor-or-self::*[{_has_class('result--no-result')}])]"
    )
    elements_xpath = {
        "title": f".//a[{_has_class('result__a')}]//text()",
        "href": f"(.//a[{_has_class('result__a')}])[1]/@href",
        "body": f".//*[{_has_class('result__snippet')}]//text()",
    }

    def build_payload(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        # ddgs drops safesearch.
        level = {"on": "1", "moderate": "-1", "off": "-2"}[kwargs["safesearch"]]
        return super().build_payload(*args, **kwargs) | {"kp": level}

    def post_extract_results(self, results: list[Any]) -> list[Any]:
        for result in results:
            link = urlsplit(result.href)
            if link.path == "/l/":
                result.href = parse_qs(link.query).get("uddg", [result.href])[0]
        advert = re.compile(r"((https?:)?//([\w.]+\.)?duckduckgo\.com)?/y\.js")
        return [result for result in results if not advert.match(result.href)]


class _DuckduckgoImages(DuckduckgoImages):
    def _get_vqd(self, query: str) -> str:
        page = self.http_client.request("GET", urljoin(self.search_url, "/"), params={"q": query})
        return _extract_vqd(page.content, "")

    def extract_results(self, html_text: str) -> list[Any]:
        return [SimpleNamespace(**item) for item in json.loads(html_text)["results"]]


class _Searxng(BaseSearchEngine[Any]):
    search_method = "GET"
    categories = "general"

    def build_payload(
        self, query: str, region: str, safesearch: str, timelimit: str | None, page: int, **_: str
    ) -> dict[str, Any]:
        level = {"on": "2", "moderate": "1", "off": "0"}[safesearch]
        payload = {"q": query, "format": "json", "categories": self.categories, "safesearch": level}
        if region:
            country, language = region.split("-")
            payload["language"] = f"{language}-{country.replace('uk', 'gb').upper()}"
        return payload | ({"time_range": _SPANS[timelimit]} if timelimit else {})

    def extract_results(self, html_text: str) -> list[Any]:
        answer = json.loads(html_text)
        if not answer["results"] and answer.get("unresponsive_engines"):
            raise EveryUpstreamFailed
        return [
            SimpleNamespace(
                title=item.get("title"),
                body=item.get("content"),
                href=item.get("url"),
                url=item.get("url"),
                image=urljoin(item.get("url") or "", item["img_src"])
                if item.get("img_src")
                else "",
            )
            for item in answer["results"]
        ]


def build(name: str, question: Question, settings: Search) -> tuple[Engine, str]:
    """The engine, still without an HTTP client, and the region as it wants it."""
    images = question.kind == "images"
    if name == "searxng":
        searxng = object.__new__(_Searxng)
        base = settings.searxng_url.strip().partition("?")[0].rstrip("/").removesuffix("/search")
        searxng.search_url = f"{base}/search"
        searxng.categories = "images" if images else "general"
        return searxng, question.region
    if name == "duckduckgo":
        engine: Engine = object.__new__(_DuckduckgoImages if images else _Duckduckgo)
        url = settings.duckduckgo_url.strip()
        if images:
            url = urljoin(url.replace("//html.duckduckgo.com", "//duckduckgo.com"), "/i.js")
        engine.search_url = url
        return engine, question.region or "wt-wt"
    base_class = (
        BingImages if images else getattr(import_module(f"ddgs.engines.{name}"), name.title())
    )
    return object.__new__(type(name, (_Verbatim, base_class), {})), question.region or "us-en"
