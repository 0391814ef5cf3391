"""The parts of a page that its own markup calls navigation, banner, sidebar or footer."""

import re

from webwelld.extract.blocks import Block, Layout

_TAGS = frozenset({"nav", "footer", "aside", "header", "button", "label"})
_NAMES = re.compile(
    r"(?:^|\s)(?:navigation|banner|contentinfo|complementary|(?:alert)?dialog"
    r"|(?:(?:site|page|main|top)-?)?(?:nav|navbar|menu|footer|sidebar)"
    r"|ads?|advert\w*|share|social|related|newsletter|breadcrumbs?|cookies?(?:-\w+)?|consent)(?:\s|$)"
)


def outside_landmarks(layout: Layout) -> list[Block]:
    """The blocks that are in none of them. A `<header>` or a note inside the content is content."""
    furniture = [False] * len(layout.tags)
    content = [False] * len(layout.tags)
    size = [0] * len(layout.tags)
    for block in layout.blocks:
        size[block.node] += len(block.text)
    for node in range(len(size) - 1, 0, -1):
        size[layout.parents[node]] += size[node]
    for node in range(1, len(layout.tags)):
        tag, parent = layout.tags[node], layout.parents[node]
        content[node] = tag in ("main", "article") or content[parent]
        if tag == "main" or not size[node]:
            furniture[node] = furniture[parent] and tag != "main"
        elif furniture[parent]:
            furniture[node] = True
        elif size[node] > max(1500, 0.8 * size[0]):
            # An unclosed tag, or a name such as "sidebar" for the layout that has one.
            continue
        elif tag in _TAGS:
            furniture[node] = not (content[node] and tag == "header")
        elif tag not in ("html", "body") and (layout.classes[node] or layout.ids[node]):
            furniture[node] = (
                _NAMES.search(f"{layout.classes[node]} {layout.ids[node]}") is not None
            )
    return [block for block in layout.blocks if not furniture[block.node] or _is_note(block)]


def _is_note(block: Block) -> bool:
    return any(frame.kind == "quote" and frame.label for frame in block.frames)
