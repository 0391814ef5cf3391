"""The strings that every match of a pattern holds, for an index to narrow a search with."""

from webwelld.shape.pattern import Anchor, Char, Choice, Node, Repeat

_MOST_ALTERNATIVES = 64

# Any one of the inner lists, and all the strings in it. An empty inner list promises nothing.
_Needs = list[list[str]]


def required_literals(pattern: Choice) -> list[list[str]]:
    """Alternatives, each a list of strings that must all occur. Empty if nothing must."""
    needs = _needs(pattern)
    return [list(dict.fromkeys(strings)) for strings in needs] if all(needs) else []


def _needs(node: Node) -> _Needs:
    if isinstance(node, Choice):
        needs = [strings for branch in node.branches for strings in _sequence(branch)]
        return needs if all(needs) else [[]]
    if isinstance(node, Repeat):
        return _needs(node.item) if node.least else [[]]
    return [[node.literal]] if isinstance(node, Char) and node.literal else [[]]


def _sequence(nodes: list[Node]) -> _Needs:
    needs: _Needs = [[]]
    run = ""
    for node in [*nodes, Char(".")]:
        if isinstance(node, Anchor):
            continue
        if isinstance(node, Char) and node.literal:
            run += node.literal
            continue
        following = ""
        inner = _needs(node)
        if isinstance(node, Repeat) and isinstance(node.item, Char) and node.least:
            # "ab+c" holds "ab" and "bc".
            following = node.item.literal * node.least
            run += following
            inner = [[]]
        if run:
            needs = [[*strings, run] for strings in needs]
        run = following
        if len(needs) == 1 or len(needs) * len(inner) <= _MOST_ALTERNATIVES:
            needs = [strings + more for strings in needs for more in inner]
    return needs
