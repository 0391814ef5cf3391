"""RSS and Atom as a list of entries."""

import re
from html.entities import html5

from lxml import etree

from webwell.printable import one_line
from webwelld.extract.blocks import Block, Element, Frame, Layout, Run, Target, text_of
from webwelld.extract.dates import iso_date
from webwelld.extract.document import Document, Source
from webwelld.extract.parse import parse
from webwelld.extract.render import render
from webwelld.extract.urls import absolute
from webwelld.extract.views import views_of
from webwelld.extract.walk import walk

_SUMMARY_CHARS = 500
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(#?\w+;)?", re.DOTALL)
# RSS does not say whether a text is HTML, and the "<T>" of a plain one must survive.
_MARKUP = re.compile(
    r"</\w|/>|<!--|&#?\w+;|<(?:p|br|hr|li|div|span|img|a)[\s>]|<\w+\s[^<>]{0,80}(?:=|hidden)",
    re.IGNORECASE,
)
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def read_feed(source: Source, text: str, views: bool) -> Document | None:
    """None when the text has no entries or is too broken to list them all."""
    parser = etree.XMLParser(
        encoding="utf-8", recover=source.truncated, resolve_entities=False, remove_comments=True
    )
    xml = _AMPERSAND.sub(_repair, re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f]", "", text.lstrip()))
    try:
        root: Element | None = etree.fromstring(xml.encode("utf-8", "replace"), parser)
    except etree.XMLSyntaxError:
        return None
    if root is None:
        return None
    entries = list(root.iter("{*}item", "{*}entry"))
    channel = next(root.iter("{*}channel"), root)
    title = one_line(_words(channel, "title"))
    if not entries and not title:
        return None
    base = absolute(root.get(_XML_BASE, ""), source.url) or source.url
    layout = Layout()
    if title:
        layout.blocks.append(Block("heading", title, 0, [Run(title)], level=1))
    if about := _words(channel, "description", "subtitle"):
        layout.blocks.append(Block("paragraph", about, 0, [Run(about)]))
    shortened = False
    for entry in entries:
        shortened |= _add_entry(entry, layout)
    return Document(
        kind="feed",
        # A feed is a list of addresses, so even the plain text keeps them.
        text=render(layout.blocks, base)[0],
        title=title,
        published=iso_date(_words(channel, "updated", "pubDate", "lastBuildDate", "date")),
        note="Long entries are shortened: read an entry's link for all of it."
        if shortened
        else None,
        views=views_of(layout.blocks, layout, base, source.url) if views else None,
    )


def _repair(match: re.Match[str]) -> str:
    """Feeds often hold bare ampersands and HTML's entities, which XML refuses."""
    name = match[1] or ""
    if match[0][0] == "<" or name[:1] == "#":
        return match[0]
    if name in html5:
        return "".join(f"&#{ord(char)};" for char in html5[name])
    return "&amp;" + name


def _add_entry(entry: Element, layout: Layout) -> bool:
    """Add one item to the list, and say whether its summary was shortened."""
    href = _address(entry)
    link = Target(href) if href else None
    if link:
        layout.links.append(link)
    runs = [Run(_words(entry, "title") or href or "Untitled", 0, link)]
    author = entry.find("{*}author")
    byline = "" if author is None else _words(author, "name")
    when = iso_date(_words(entry, "published", "pubDate", "date", "updated"))
    if facts := [fact for fact in (when, byline or _words(entry, "creator", "author")) if fact]:
        runs.append(Run(f" ({', '.join(facts)})"))
    summary = _words(entry, "summary", "description", "content", "encoded")
    shortened = bool(href) and len(summary) > _SUMMARY_CHARS
    if summary:
        runs.append(Run(": " + (summary[:_SUMMARY_CHARS].rstrip() + "…" if shortened else summary)))
    text = "".join(run.text for run in runs)
    layout.blocks.append(Block("paragraph", text, 0, runs, (Frame("item", 0, "- "),)))
    return shortened


def _address(entry: Element) -> str:
    for link in entry.iterchildren("{*}link"):
        href = (link.get("href") or link.text or "").strip()
        if href and link.get("rel", "alternate") == "alternate":
            return href
    for other in entry.iterchildren("{*}guid", "{*}id", "{*}enclosure"):
        href = (other.get("url") or other.text or "").strip()
        if href.startswith(("http://", "https://")) and other.get("isPermaLink") != "false":
            return href
    return ""


def _words(parent: Element, *names: str) -> str:
    """The visible text of the first of these children that has any."""
    for name in names:
        for child in parent.iterchildren("{*}" + name):
            text = text_of(child)
            if len(child) and name != "author":
                text = etree.tostring(child, encoding="unicode", with_tail=False)
                text = text.partition(">")[2].rpartition("<")[0]
            atom = "Atom" in child.tag and child.get("type", "text") == "text"
            if (len(child) or not atom) and _MARKUP.search(text):
                text = " ".join(block.text for block in walk(parse(text)).blocks)
            if text := " ".join(text.split()):
                return text
    return ""
