"""Spots a site's menus. They are a quarter of a page's elements and none of its content."""

from webwelld.extract.blocks import Element, text_of

MENU_TAGS = frozenset({"nav", "header", "footer", "aside"})
_MIN_LINKS = 6
_MAX_CHARS_PER_LINK = 60


class Menus:
    """Judges the candidates of one page."""

    def __init__(self) -> None:
        # Each look scans a subtree, so nested candidates could otherwise take quadratic time.
        self._looks = 60

    def is_menu(self, element: Element, tag: str) -> bool:
        """True when a landmark, or a box that is named as a menu, is dense with links."""
        if not self._looks or (tag not in MENU_TAGS and tag not in ("ul", "div")):
            return False
        content = ("article", "main") if tag == "div" else ("article",)
        if next(element.iterancestors(*content), None) is not None:
            return False
        self._looks -= 1
        links = 0
        for inner in element.iter("a", "main", "article", "h1", "pre"):
            if inner.tag != "a":
                return False
            links += 1
        if links < _MIN_LINKS:
            return False
        return len(" ".join(text_of(element).split())) < _MAX_CHARS_PER_LINK * links
