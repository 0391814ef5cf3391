"""What a page says about itself: its title, author and date, and where it sends the reader."""

import html
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec import Struct, field

from webwell.printable import one_line
from webwelld.extract.blocks import Element, Layout, text_of
from webwelld.extract.dates import iso_date
from webwelld.extract.urls import absolute, is_web

_AUTHOR_NAMES = ("author", "article:author", "dc.creator", "dcterms.creator", "parsely-author")
_DATE_NAMES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("og:published_time", "dc.date.issued", "dcterms.issued", "dcterms.created", "dc.date"),
    *("parsely-pub-date", "sailthru.date", "pubdate", "publishdate", "publish-date", "date"),
)
_WORKS = re.compile(r"Article|Posting|Recipe|Review|Report|Question|HowTo")
_SEPARATOR = re.compile(r" [-|–—·•:»/]{1,2} ")
_REFRESH = re.compile(r"\s*(\d{0,6})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?(.+)", re.IGNORECASE | re.DOTALL)
_BYLINE = re.compile(r"(?:^|\s)(?:author|byline|[\w-]*author[_-]*name|p-author|fn)(?:\s|$)", re.I)
_DATELINE = re.compile(r"publish|(?<![a-z])date(?![a-z])|posted|timestamp", re.IGNORECASE)
_BY = re.compile(r"^(?:(?:written |posted )?by|von|par|por|author)[: ]+", re.IGNORECASE)
_URL_DATE = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)(?!\d)")
# A longer wait is a page that reloads or times out, not a redirect.
_MAX_REFRESH_SECONDS = 10


class Declared(Struct):
    """A page's `<title>`, its `<meta>` values by lower-cased name, and its JSON-LD objects."""

    title: str
    meta: dict[str, list[str]]
    objects: list[dict[str, Any]]
    base: str = ""
    canonical: str = ""
    refreshes: list[str] = field(default_factory=list)
    times: list[Element] = field(default_factory=list)

    def first(self, *names: str) -> str:
        return next((self.meta[name][0] for name in names if name in self.meta), "")

    def is_article(self) -> bool:
        return self.first("og:type") == "article" or any(map(_is_work, self.objects))


def declared_by(root: Element) -> Declared:
    found = Declared("", {}, [])
    for element in root.iter("title", "meta", "script", "base", "link", "time"):
        if element.tag == "link":
            if not found.canonical and element.get("rel") == "canonical":
                found.canonical = element.get("href", "")
        elif element.tag == "base":
            found.base = found.base or element.get("href", "")
        elif element.tag == "time":
            found.times.append(element)
        elif element.tag == "meta":
            content = element.get("content", "").strip()
            if element.get("http-equiv", "").lower() == "refresh":
                # One inside <noscript> leads to a complaint about scripts, not to the content.
                if next(element.iterancestors("noscript"), None) is None:
                    found.refreshes.append(content)
                continue
            for key in ("name", "property", "itemprop"):
                if content and (name := element.get(key)):
                    found.meta.setdefault(name.lower(), []).append(content)
        elif element.tag == "title":
            if not found.title and all(
                up.tag != "svg" for up in islice(element.iterancestors(), 4)
            ):
                found.title = one_line(element.text or "")
        elif "ld+json" in element.get("type", ""):
            found.objects += _objects(load_json(element.text or ""))
    return found


def load_json(text: str) -> Any:
    """The JSON value that a script starts with, or None."""
    try:
        return json.JSONDecoder(strict=False).raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return None


def title_of(declared: Declared, layout: Layout) -> str:
    """The page's title, without the site's name where the page shows which part that is."""
    social = one_line(html.unescape(declared.first("og:title", "twitter:title")[:1000]))
    site = one_line(declared.first("og:site_name")).casefold()
    titles = [title for title in (social, declared.title) if title and title.casefold() != site]
    headings = [one_line(block.text) for block in layout.blocks if block.level == 1][:5]
    for heading in headings:
        for title in titles:
            rest = title.removeprefix(heading)
            if not rest or (
                rest != title and _SEPARATOR.match(rest) and len(heading) * 3 > len(rest)
            ):
                return heading
    title = next(iter([*titles, *headings, declared.title]))
    cuts = list(_SEPARATOR.finditer(title))
    return (
        title[: cuts[-1].start()] if cuts and title[cuts[-1].end() :].casefold() == site else title
    )


def author_of(declared: Declared, layout: Layout) -> str | None:
    by_id = {item["@id"]: item for item in declared.objects if isinstance(item.get("@id"), str)}
    candidates = [_names(item.get("author"), by_id) for item in declared.objects if _is_work(item)]
    candidates.append("; ".join(declared.meta.get("citation_author", [])))
    candidates += [declared.first(name) for name in _AUTHOR_NAMES]
    for name in (*candidates, *islice(_marked_texts(layout, _BYLINE), 1)):
        name = _BY.sub("", one_line(html.unescape(name[:1000])))
        if any(map(str.isalpha, name)) and "://" not in name and not iso_date(name):
            return name
    return None


def published_of(declared: Declared, layout: Layout, url: str) -> str | None:
    def candidates() -> Iterator[str]:
        for item in sorted(declared.objects, key=_is_work, reverse=True):
            yield str(item.get("datePublished", ""))
        yield from (declared.first(name) for name in _DATE_NAMES)
        times = declared.times[:50]
        for time in times:
            if "publish" in (time.get("itemprop", "") + time.get("class", "")).lower():
                yield time.get("datetime") or text_of(time)
        yield from _URL_DATE.findall(url)
        yield from (time.get("datetime") or text_of(time) for time in times[:1])
        yield from islice(_marked_texts(layout, _DATELINE), 2)

    return next(filter(None, map(iso_date, candidates())), None)


def refresh_of(declared: Declared, base: str, url: str) -> str | None:
    """Where a meta refresh leads, if that is soon and to another page."""
    for content in declared.refreshes:
        found = _REFRESH.fullmatch(content[:3000])
        if not found or int(found[1] or 0) > _MAX_REFRESH_SECONDS:
            continue
        target = absolute(found[2].strip().strip("'\""), base)
        if is_web(target) and target.partition("#")[0] != url.partition("#")[0]:
            return target
    return None


def _objects(value: Any) -> list[dict[str, Any]]:
    found = []
    queue = [value]
    for item in queue:
        if isinstance(item, list):
            queue += item
        elif isinstance(item, dict):
            found.append(item)
            queue += [item[key] for key in ("@graph", "mainEntity") if key in item]
    return found


def _is_work(item: dict[str, Any]) -> bool:
    return _WORKS.search(str(item.get("@type", ""))) is not None


def _names(value: Any, by_id: dict[str, dict[str, Any]]) -> str:
    names = []
    for person in value[:20] if isinstance(value, list) else [value]:
        if isinstance(person, dict):
            person = person.get("name") or by_id.get(str(person.get("@id")), {}).get("name")
        if isinstance(person, str) and person.strip():
            names.append(person[:200])
    return "; ".join(dict.fromkeys(names))


def _marked_texts(layout: Layout, pattern: re.Pattern[str]) -> Iterator[str]:
    """Short blocks soon after the headline whose element, or its parent, has such a class."""
    start = next((index for index, block in enumerate(layout.blocks) if block.level == 1), 0)
    for block in layout.blocks[max(0, start - 3) : start + 12]:
        nodes = (block.node, layout.parents[block.node])
        if 2 < len(block.text) < 60 and any(pattern.search(layout.classes[n]) for n in nodes):
            yield block.text
