"""Which elements a reader cannot reach. Only attributes and inline styles are known here."""

import re
from itertools import islice

from lxml import etree

from webwell.printable import one_line
from webwelld.extract.blocks import Element
from webwelld.extract.markup import class_meaning

# An element with none of these is plain: nothing but its tag and class says how it is shown.
TELLING_ATTRIBUTES = frozenset({"hidden", "style", "aria-hidden", "role", "itemprop"})
# lxml does not know that these are empty, and puts what follows them inside.
_VOID = ("embed", "source", "track", "wbr")
_GONE = re.compile(
    r";(?:display:none|(?:content-)?visibility:(?:hidden|collapse)"
    r"|(?:left|right|top|text-indent|margin-left|margin-top):-(?:\d{4}|999|\d{3,}r?em)"
    r"|(?:left|right):(?:9999|-[1-9]\d\dvw)|transform:translate[xy]?\(-?9999"
    r"|clip:rect\((?:[01](?:px)?,?){4}\)|clip-path:(?:inset\((?:50|100)%|circle\(0(?:px|%)?)\)"
    r"|(?:transform:scale[xy]?\(0(?:,0)?\)|filter:opacity\(0%?\))[;!])"
)
_FLAT = re.compile(r";(?:max-)?(?:height|width):[01](?:px|r?em|%)?[;!]")
_CROPPED = re.compile(r";overflow(?:-[xy])?:(?:hidden|clip)")
_PADDED = re.compile(r";padding-(?:top|bottom):(?!0[a-z%]*[;!])")
_TINY = re.compile(r";font(?:-size)?:(?:[0.]++[a-z%]*+|(?:1|0?\.\d+)p[xt]|0?\.0\d+r?em|\d%)[;!/]")
_CLEAR = re.compile(
    r";(?:opacity:(?:[0.]++%?|0?\.0[0-4]\d*)"
    r"|color:(?:transparent|#\w{3}0|#\w{6}00"
    r"|(?:rgb|hsl)a?\((?:(?:[^,)]{1,8},){3}|[^/)]{3,20}/)[0.]++%?\)))[;!]"
)
_ANIMATED = re.compile(r"transform|transition|animation|will-change|background-clip|filter")
_INK = re.compile(r";color:([^;!]+)")
_PAPER = re.compile(r";background(?:-color)?:([^;!]+)")
_COMMENT = re.compile(r"/\*[^*]*\*/")
_ESCAPE = re.compile(r"\\(?:0{0,4}([2-7][0-9a-f]))?")
_COLOURS = {
    **dict.fromkeys(("white", "#fff", "rgb(255,255,255)"), "#ffffff"),
    **dict.fromkeys(("black", "#000", "rgb(0,0,0)"), "#000000"),
}
_PANEL = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab-?(?:pane|content)|accordi|collaps|faq|toggle|expand"
    r"|spoiler|disclosure|read-?more|show-?more|carousel|swiper|slick|slide(?!-?(?:out|in))",
    re.IGNORECASE,
)
# With this many elements, something is a part of the page rather than a planted line.
_SECTION = 12
# Kept apart because libxml2 takes quadratic time over a union.
_OPENERS = [
    etree.XPath(f"descendant::{path}", smart_strings=False)
    for path in (
        "*/@aria-controls",
        "button/@data-target",
        "button/@data-bs-target",
        "a/@href[starts-with(., '#')]",
    )
]


class Visibility:
    """Judges the elements of one page."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._opened: set[str] | None = None

    def hides(self, element: Element) -> bool:
        """True when the element is hidden, and is no panel that a click would open."""
        if element.tag in _VOID:
            return False
        if element.get("hidden") not in (None, "until-found"):
            return not self._is_panel(element)
        if style := element.get("style"):
            style = _normalised(style)
            if _GONE.search(style) or _is_flat(style) or _is_invisible(style, element):
                return not self._is_panel(element)
        if element.get("aria-hidden") == "true":
            return _is_decoration(element) and not self._is_panel(element)
        # In a table, such text spells out a tick or a cross.
        return _is_spoken(element) and not any(
            outer.tag in ("td", "th") for outer in islice(element.iterancestors(), 3)
        )

    def _is_panel(self, element: Element) -> bool:
        if not len(element) and not element.text:
            return False
        role = element.get("role")
        if role in ("dialog", "alertdialog", "menu", "tooltip"):
            return False
        if role in ("tabpanel", "region") or element.tag in ("body", "html"):
            return True
        if element.get("data-state") in ("closed", "inactive") or _is_named_panel(element):
            return True
        if (name := element.get("id")) and name in self._opened_ids():
            return True
        if element.tag not in ("div", "section", "dd", "ul", "li", "article"):
            return False
        parent, before = element.getparent(), element.getprevious()
        if before is not None and before.get("aria-expanded") is not None:
            return True
        return parent is not None and parent.tag != "body" and _is_named_panel(parent)

    def _opened_ids(self) -> set[str]:
        if self._opened is None:
            targets = [str(name) for find in _OPENERS for name in find(self._root)]  # type: ignore[union-attr]
            self._opened = set(" ".join(targets).replace("#", " ").split())
        return self._opened


def label_text(element: Element, hidden: set[Element]) -> str:
    """A label's or a button's words, without those of the fields and scripts inside it."""
    parts = []
    stack: list[Element | str] = [element]
    for _ in range(200):
        if not stack:
            break
        top = stack.pop()
        if isinstance(top, str):
            parts.append(top[:300])
        elif top not in hidden and top.tag not in ("select", "textarea", "script", "style", "svg"):
            for child in reversed(list(islice(top, 50))):
                stack += [child.tail or "", child]
            stack.append(top.text or "")
    return one_line("".join(parts))


def icon_label(icon: Element, visibility: Visibility) -> str:
    """What a tick or a cross says, when it is all that its parent holds."""
    label, parent = icon.get("aria-label", "").strip(), icon.getparent()
    if not 0 < len(label) <= 20 or parent is None or icon.getprevious() is not None:
        return ""
    alone = icon.getnext() is None and not f"{parent.text or ''}{icon.tail or ''}".strip()
    return (
        label if alone and parent.tag not in ("a", "button") and not visibility.hides(icon) else ""
    )


def _is_spoken(element: Element) -> bool:
    return class_meaning(element.get("class", "")[:300]) == "spoken"


def _is_named_panel(element: Element) -> bool:
    names = f"{element.get('class', '')[:300]} {element.get('id', '')[:100]}"
    return _PANEL.search(names) is not None


def _normalised(style: str) -> str:
    """A style without case, spaces, comments or escapes, and with ";" around each property."""
    style = style.lower()
    if "\\" in style:
        style = _ESCAPE.sub(lambda match: chr(int(match[1] or "20", 16)).lower(), style)
    return ";" + _COMMENT.sub("", "".join(style.split())) + ";"


def _is_flat(style: str) -> bool:
    # A box of no height with padding keeps an aspect ratio, and is seen.
    return bool(_CROPPED.search(style) and _FLAT.search(style) and not _PADDED.search(style))


def _is_invisible(style: str, element: Element) -> bool:
    """Laid out but not legible."""
    if _TINY.search(style):
        # Layouts zero the font to close the gaps between boxes, which then set their own.
        own_text = (element.text or "").strip()
        return bool(own_text) or not any(
            child.get("class") or "font-size" in child.get("style", "") for child in element
        )
    if _CLEAR.search(style):
        # Page builders start a section transparent and fade it in.
        scripted = any(name.startswith("data-") for name in map(str, element.keys()))
        section = len(list(islice(element.iter(), _SECTION))) == _SECTION
        return not (scripted or section or _ANIMATED.search(style))
    ink, paper = _INK.search(style), _PAPER.search(style)
    if not ink or not paper or ink[1] in ("inherit", "initial", "unset", "revert"):
        return False
    if _COLOURS.get(ink[1], ink[1]) != _COLOURS.get(paper[1], paper[1]):
        return False
    # Anything inside with a class, a style or a link may have a colour of its own.
    inside = list(islice(element.iterdescendants(), _SECTION))
    return len(inside) < _SECTION and not any(inner.keys() for inner in inside)


def _is_decoration(element: Element) -> bool:
    """`aria-hidden` text may be on screen: a page behind a dialog, or a spoken text's twin."""
    for sibling in (element.getprevious(), element.getnext()):
        if sibling is not None and _is_spoken(sibling):
            return False
    return element.tag != "img" and all(
        count < 6 and inner.tag not in ("h1", "main", "article", "img")
        for count, inner in enumerate(element.iter())
    )
