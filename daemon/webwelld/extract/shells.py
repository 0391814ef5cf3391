"""Pages whose content is not on show until a script has run."""

import re

from lxml import etree

from webwelld.extract.blocks import Block, Element, Layout, plain_text
from webwelld.extract.landmarks import Landmarks
from webwelld.extract.parse import is_streamed
from webwelld.extract.walk import walk

# A page that shows less than this of its own may be a placeholder for its content.
PLACEHOLDER_CHARS = 200
# One that shows more than this is no placeholder and no wall.
PLENTY_CHARS = 1200
_TEXT = etree.XPath("descendant::text()[not(parent::script or parent::style)]", smart_strings=False)
_MOUNT = re.compile(r"(?:__|react-|svelte-|q-)?(?:root|app|next|nuxt|gatsby|svelte|main|mount)\w*")
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
_WAITING = re.compile(
    r"\W*(?:(?:loading|please wait)(?: \w+){0,3}\W*|\w+(?: \w+){0,2} ?(?:…|\.\.\.))", re.IGNORECASE
)
_SCRIPTS = re.compile(r"javascript|\bjs\b", re.IGNORECASE)
_PLEA = re.compile(
    r"abled?\b|requir|need|turn|without|a[ck]tiv|benötig|有効|启用|включ", re.IGNORECASE
)


def layout_of(root: Element) -> tuple[Layout, list[Block]]:
    """The visible page; or, where that is only a placeholder, the content that waits hidden.

    The page's own blocks come with it. A page with plenty of text comes without its menus.
    """
    layout = walk(root, menus=False)
    shown = own_blocks(layout)
    if layout.partial and shown_size(shown) <= PLENTY_CHARS:
        # On a page with so little else, a list of links may be the content.
        layout = walk(root)
        shown = own_blocks(layout)
    size = shown_size(shown)
    # The parser has already shown each streamed part whose place it could find.
    waiting = set(filter(is_streamed, layout.hidden))
    stale: set[str] = set()
    if size < PLACEHOLDER_CHARS:
        stale = {block.text for block in shown if is_placeholder(block)}
        # A short page that is complete in itself gives no reason to trust its hidden text.
        least = max(60, 2 * size) if stale or not size else 1500
        waiting.update(element for element in layout.hidden if _holds_content(element, least))
    if not waiting:
        return layout, shown
    layout = walk(root, waiting, menus=not layout.partial)
    layout.blocks = [block for block in layout.blocks if block.text not in stale]
    return layout, own_blocks(layout)


def own_blocks(layout: Layout) -> list[Block]:
    """The blocks that are the page's own and not the site's, until they prove it has content."""
    prose = [block for block in layout.blocks if len(block.text) > 200][:40]
    if shown_size(prose) > 3 * PLENTY_CHARS:
        # No footer is this wordy, so most pages need no closer look.
        return prose
    landmarks = Landmarks(layout)
    own, size = [], 0
    for block in layout.blocks:
        if block.text and not landmarks.is_furniture(block):
            own.append(block)
            size += shown_size([block])
            if size > PLENTY_CHARS:
                break
    return own


def shown_size(blocks: list[Block]) -> int:
    """The size of the text outside links. It is in UTF-8, which evens out dense scripts."""
    size = 0
    for block in blocks:
        if any(run.link for run in block.runs):
            size += _bytes(plain_text([run for run in block.runs if not run.link]))
        else:
            size += _bytes(block.text)
    return size


def _bytes(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def is_placeholder(block: Block) -> bool:
    """True for "Loading…" and for a plea to turn scripts on."""
    text = block.text
    if len(text) < 50 and _WAITING.fullmatch(text):
        return True
    return len(text) < 250 and bool(_SCRIPTS.search(text) and _PLEA.search(text))


def is_shell(root: Element, layout: Layout, shown: list[Block]) -> bool:
    """True when the page shows next to nothing, and scripts are there to fill it."""
    if shown_size(shown) >= 2 * PLACEHOLDER_CHARS:
        return False
    real = [block for block in shown if not is_placeholder(block)]
    size = shown_size(real)
    if size >= PLACEHOLDER_CHARS or sum(len(block.text) for block in real) >= 1000:
        return False
    scripts = list(root.iter("script"))
    if not scripts:
        return False
    if not real:
        return True
    runs = any(script.get("type", "").lower() in _SCRIPT_TYPES for script in scripts)
    return runs and (_has_empty_mount(layout) or (len(real) < len(shown) and size < 80))


def _has_empty_mount(layout: Layout) -> bool:
    filled = [False] * len(layout.tags)
    for block in layout.blocks:
        filled[block.node] |= bool(block.text) and not is_placeholder(block)
    for node in range(len(filled) - 1, 0, -1):
        filled[layout.parents[node]] |= filled[node]
    return any(
        not filled[node] and (tag in ("main", "app-root") or _MOUNT.fullmatch(layout.ids[node]))
        for node, tag in enumerate(layout.tags)
    )


def _holds_content(hidden: Element, least: int) -> bool:
    if hidden.get("role") in ("dialog", "alertdialog") or hidden.tag in ("span", "nav", "form"):
        return False
    texts: list[str] = _TEXT(hidden)  # type: ignore[assignment]
    return sum(len(text.strip()) for text in texts) > (least if len(hidden) else 3 * least)
