"""Spots a site's menus. They are a quarter of a page's elements and none of its content."""

from webwelld.extract.blocks import Element, text_of

MENU_TAGS = frozenset({"nav", "header", "footer", "ul"})
_MIN_LINKS = 8
_MAX_CHARS_PER_LINK = 60


class Menus:
    """Judges the candidates of one page."""

    def __init__(self) -> None:
        # Each look scans a subtree, so nested candidates could otherwise take quadratic time.
        self._looks = 40

    def is_menu(self, element: Element, tag: str, classes: str) -> bool:
        """True for a landmark, or a list named as a menu, that is dense with links."""
        if not self._looks or (tag == "ul" and "menu" not in classes and "nav" not in classes):
            return False
        if next(element.iterancestors("article"), None) is not None:
            return False
        self._looks -= 1
        links = 0
        for inner in element.iter("a", "main", "h1", "pre"):
            if inner.tag != "a":
                return False
            links += 1
        if links < _MIN_LINKS:
            return False
        return len(" ".join(text_of(element).split())) < _MAX_CHARS_PER_LINK * links
