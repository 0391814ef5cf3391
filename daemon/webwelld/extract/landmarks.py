"""The parts of a page that its own markup calls navigation, banner, sidebar or footer."""

from functools import cached_property
from itertools import islice

from webwelld.extract.blocks import Block, Layout
from webwelld.extract.markup import HEADINGS

_TAGS = frozenset({"nav", "footer", "aside", "header", "button", "label"})
_WORDS = """navigation banner contentinfo complementary dialog alertdialog nav navbar menu footer
    sidebar ad ads advert advertisement share social related newsletter breadcrumb breadcrumbs
    cookie cookies consent"""
_NAMES = frozenset(
    prefix + word + suffix
    for word in _WORDS.split()
    for prefix in ("", "site-", "page-", "main-", "top-")
    for suffix in ("", "-banner", "-notice", "-bar", "-consent")
)
_OUTSIDE, _CONTENT, _FURNITURE = range(3)


class Landmarks:
    """Judges blocks as they are asked about, since most pages need only a few judged."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._places = {0: _OUTSIDE}

    @cached_property
    def _sizes(self) -> list[int]:
        parents = self._layout.parents
        sizes = [0] * len(parents)
        for block in self._layout.blocks:
            sizes[block.node] += len(block.text)
        for node in range(len(sizes) - 1, 0, -1):
            sizes[parents[node]] += sizes[node]
        return sizes

    def is_furniture(self, block: Block) -> bool:
        """An article's header, an accordion's button and a note in an `<aside>` are not."""
        return self.holds(block.node) and not block.is_note()

    def holds(self, node: int) -> bool:
        """True for an element inside a landmark."""
        path = []
        while node not in self._places:
            path.append(node)
            node = self._layout.parents[node]
        place = self._places[node]
        for inner in reversed(path):
            place = self._places[inner] = self._place(inner, place)
        return place == _FURNITURE

    def _place(self, node: int, outer: int) -> int:
        layout = self._layout
        tag = layout.tags[node]
        if tag == "main" or (tag == "article" and outer != _FURNITURE):
            return _CONTENT
        if outer == _FURNITURE or tag in ("html", "body") or not self._is_landmark(node, outer):
            return outer
        # What holds the bulk of a page is an unclosed tag, or a layout named for its sidebar.
        return outer if self._sizes[node] > max(1500, 0.8 * self._sizes[0]) else _FURNITURE

    def _is_landmark(self, node: int, outer: int) -> bool:
        layout = self._layout
        tag, element = layout.tags[node], layout.elements[node]
        if tag in _TAGS:
            around = layout.tags[layout.parents[node]]
            own = (tag == "header" and outer == _CONTENT) or around in ("blockquote", *HEADINGS)
            opens = tag == "button" and element is not None and element.get("aria-expanded")
            return not (own or opens)
        names = layout.classes[node].split()[:4]
        # Inside the content an id is usually made from a heading, such as "Cookies".
        if outer != _CONTENT and tag in ("div", "ul", "td") and layout.ids[node]:
            names.append(layout.ids[node])
        found = _NAMES.intersection(names)
        if found == {"menu"} and element is not None:
            # Without links it is a restaurant's.
            inside = {inner.tag for inner in islice(element.iter(), 200)}
            return "a" in inside or inside.isdisjoint(("p", "table", "dl", *HEADINGS))
        return bool(found)


def outside_landmarks(layout: Layout) -> list[Block]:
    landmarks = Landmarks(layout)
    return [block for block in layout.blocks if not landmarks.is_furniture(block)]
