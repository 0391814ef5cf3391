"""From HTML text to one tree that holds the whole page, in the order a browser would show it."""

import re
from collections import defaultdict

from lxml import etree

from webwell.errors import WebwellError
from webwelld.extract.blocks import Element

# An element costs about a kilobyte by the time it is Markdown.
MAX_ELEMENTS = 500_000
_HINT = "Its text cannot be read whole. Try browser_task, or another source."
_TAG_START = re.compile(rb"<(?=[a-zA-Z])")
_STREAMED_ID = re.compile(r"S:[0-9a-f]+")
# Tags that sloppy pages leave open by the thousand.
_PRESENTATION = re.compile(
    rb"<(/?)(font|b|i|u|em|strong|small|big|center|nobr|wbr|span)(\s[^<>]*+)?>", re.IGNORECASE
)
_MAY_HIDE = re.compile(rb"hidden|style|sr-only|screen-reader", re.IGNORECASE)


def parse(html: str) -> Element:
    """Parse a page. Raises `too_large` rather than lose what lies past a limit."""
    data = html.encode("utf-8", "replace").replace(b"\0", b"")
    if len(data) > 3 * MAX_ELEMENTS and len(_TAG_START.findall(data)) > MAX_ELEMENTS:
        raise WebwellError("too_large", f"The page has more than {MAX_ELEMENTS:,} elements.", _HINT)
    streamed = b'id="S:' in data
    root = _parse_whole(data, streamed)
    if root is None:
        root = _parse_whole(_without_presentation(data), streamed)
    if root is None:
        raise WebwellError(
            "too_large",
            "The page nests its elements more than 2,048 levels deep.",
            _HINT,
        )
    # What follows </html> arrives as further roots.
    root.extend([extra for extra in root.itersiblings() if isinstance(extra.tag, str)])
    if streamed:
        _place_streamed(root)
        etree.strip_tags(root, etree.Comment)
    return root


def _parse_whole(data: bytes, comments: bool) -> Element | None:
    parser = etree.HTMLParser(
        encoding="utf-8",
        huge_tree=True,
        remove_comments=not comments,
        remove_pis=True,
        collect_ids=False,
    )
    root: Element | None = etree.fromstring(data, parser) if data and not data.isspace() else None
    errors = parser.error_log
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in errors):
        return None
    return etree.Element("html") if root is None else root


def _without_presentation(data: bytes) -> bytes:
    """Remove those tags. One that could hide text stays, and so does its end tag."""
    staying: defaultdict[bytes, list[bool]] = defaultdict(list)

    def replace(tag: re.Match[bytes]) -> bytes:
        opened = staying[tag[2].lower()]
        if tag[1]:
            return tag[0] if opened and opened.pop() else b""
        opened.append(_MAY_HIDE.search(tag[3] or b"") is not None)
        return tag[0] if opened[-1] else b""

    return _PRESENTATION.sub(replace, data)


def is_streamed(element: Element) -> bool:
    """True for a late part of a streaming page that is still hidden."""
    return element.get("hidden") is not None and bool(_STREAMED_ID.fullmatch(element.get("id", "")))


def _place_streamed(root: Element) -> None:
    """Do what a streaming page's script does: move each late part over its placeholder."""
    slots = {slot.get("id"): slot for slot in root.iter("template")}
    for part in list(filter(is_streamed, root.iter("div", "table"))):
        name = part.get("id", "")
        slot = slots.pop(name.replace("S:", "B:"), None)
        if slot is not None:
            _drop_fallback(slot)
        else:
            slot = slots.pop(name.replace("S:", "P:"), None)
        if slot is not None and part not in slot.iterancestors():
            del part.attrib["hidden"]
            slot.addnext(part)


def _drop_fallback(slot: Element) -> None:
    """Remove what stands between a placeholder and the comment that closes it."""
    fallback = []
    for sibling in slot.itersiblings():
        if not isinstance(sibling.tag, str) and sibling.text == "/$":
            break
        if sibling.tag == "template" or sibling.get("hidden") is not None:
            return
        fallback.append(sibling)
    else:
        return
    slot.tail = None
    for element in fallback:
        element.clear()
