"""A grep pattern, parsed: POSIX extended syntax plus the Perl and basic forms that models write."""

import re
from typing import Literal, NamedTuple

from webwell.errors import WebwellError

WORD = r"\pL\pM\p{Nd}\p{Nl}_\x{200c}\x{200d}"
_SPACE = r"\t-\r\x{85}\pZ"
_ESCAPED_SETS = {"d": r"\p{Nd}", "w": WORD, "s": _SPACE, "h": r"\t\p{Zs}"}
_POSIX_SETS = {
    "alpha": r"\pL\pM\p{Nl}",
    "alnum": r"\pL\pM\p{Nd}\p{Nl}",
    "word": WORD,
    "digit": "0-9",
    "xdigit": "0-9A-Fa-f",
    "upper": r"\p{Lu}\p{Lt}",
    "lower": r"\p{Ll}",
    "space": _SPACE,
    "blank": r"\t\p{Zs}",
    "punct": r"\pP\pS",
    "cntrl": r"\p{Cc}",
    "graph": r"\pL\pM\pN\pP\pS",
    "print": r"\pL\pM\pN\pP\pS\p{Zs}",
    "ascii": r"\x00-\x7f",
}
_WORDY_SETS = {_POSIX_SETS[name] for name in ("alpha", "alnum", "word", "digit", "upper", "lower")}
_WORDY_SETS.add(_ESCAPED_SETS["d"])
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "v": "\v", "e": "\x1b"}
_COUNT = re.compile(r"\{(?:([0-9]+)|([0-9]*),([0-9]*))\}")
_GROUP = re.compile(r"\?(?:P?<\w+>|([imsu]*)(?:-([imsu]+))?([:)]))")
_CODE = re.compile(r"[xu]\{([0-9a-fA-F]{1,6})\}|x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})")
_PROPERTY = re.compile(r"[pP](?:\{\^?[A-Za-z_]+\}|[A-Z])")
_NAMED_SET = re.compile(r"\[:([a-z]+):\]|\[([.=])(.)\2\]")
_SPACED_BAR = re.compile(r"(?: |\\s)[*+?]?\\\||\\\|(?: |\\s)")
_GROUPED_BAR = re.compile(r"\\\([^()]*\\\|[^()]*\\\)")
_MOST_REPEATS = 1000
_DEEPEST = 40

# "after gap" and "before gap" are the two ends of grep -w: no word character on that side.
Place = Literal["^", "$", "b", "B", "<", ">", "after gap", "before gap"]
_PLACES: dict[str, Place] = {"b": "b", "B": "B", "<": "<", ">": ">", "A": "^", "`": "^"}
_PLACES |= {"z": "$", "Z": "$", "'": "$"}


class Char(NamedTuple):
    """One character: an RE2 expression for it, and the character itself if it is a literal."""

    source: str
    literal: str = ""
    # True if only word characters match.
    wordy: bool = False


class Anchor(NamedTuple):
    """A condition on a position."""

    place: Place


class Repeat(NamedTuple):
    """`most` is None for no upper bound."""

    item: "Node"
    least: int
    most: int | None


class Choice(NamedTuple):
    """Alternatives, each a sequence."""

    branches: list[list["Node"]]


Node = Char | Anchor | Repeat | Choice


def refuse(reason: str, hint: str = "") -> WebwellError:
    """The error for a pattern that cannot be run."""
    hint = hint or "Write it as for grep -E, with a backslash before a literal ( ) [ { . * + or ?."
    return WebwellError("bad_request", f"The pattern cannot be run: {reason}.", hint)


def parse(pattern: str, ignore_case: bool) -> Choice:
    """Parse a pattern. As in grep, each of its lines is an alternative."""
    lines = pattern.split("\n")
    return Choice([branch for line in lines for branch in _line(line, ignore_case).branches])


def _line(pattern: str, fold: bool) -> Choice:
    extended = _Parser(pattern, fold).choice()
    # `a\|b` is basic grep's alternation, but `^\|` and `a \| b` look for a table's bars.
    tokens = re.findall(r"\\.|.", pattern)
    if "\\|" not in tokens or "|" in tokens or _SPACED_BAR.search(pattern):
        return extended
    operators = ["\\|"]
    if "(" not in tokens and _GROUPED_BAR.search(pattern):
        operators += ["\\(", "\\)"]
    try:
        basic = _Parser("".join(t[1] if t in operators else t for t in tokens), fold).choice()
    except WebwellError:
        return extended
    return extended if _has_empty_branch(basic) else basic


def _has_empty_branch(node: Node) -> bool:
    if isinstance(node, Choice):
        return _may_be_empty(node) or any(_has_empty_branch(n) for b in node.branches for n in b)
    return isinstance(node, Repeat) and _has_empty_branch(node.item)


def _may_be_empty(node: Node) -> bool:
    """Whether a node can match without taking a character."""
    if isinstance(node, Choice):
        return any(all(map(_may_be_empty, branch)) for branch in node.branches)
    if isinstance(node, Repeat):
        return node.least == 0 or _may_be_empty(node.item)
    return isinstance(node, Anchor)


def _code(char: str) -> str:
    if "\ud800" <= char <= "\udfff":
        raise refuse("it holds half of a surrogate pair", "Write the character itself.")
    return rf"\x{{{ord(char):x}}}"


class _Parser:
    def __init__(self, pattern: str, fold: bool) -> None:
        self.pattern = pattern
        self.at = 0
        self.fold = fold

    def take(self, token: str) -> bool:
        found = self.pattern.startswith(token, self.at)
        self.at += len(token) * found
        return found

    def take_match(self, form: re.Pattern[str]) -> re.Match[str] | None:
        if found := form.match(self.pattern, self.at):
            self.at = found.end()
        return found

    def next(self, missing: str) -> str:
        if self.at == len(self.pattern):
            raise refuse(missing)
        self.at += 1
        return self.pattern[self.at - 1]

    def char(self, source: str, literal: str = "", wordy: bool = False) -> Char:
        return Char(f"(?i:{source})" if self.fold else source, literal, wordy)

    def literal(self, char: str) -> Char:
        if char == "\n":
            raise refuse("it holds \\n, but lines are matched one by one", "Use context_lines.")
        return self.char(_code(char), char, char.isalpha() or char.isdecimal() or char == "_")

    def choice(self, depth: int = 0) -> Choice:
        branches: list[list[Node]] = [[]]
        while depth or self.at < len(self.pattern):
            if depth and self.take(")"):
                break
            if self.take("|"):
                branches.append([])
            elif self.count():
                # GNU grep ignores a repeat that has nothing before it.
                continue
            elif (node := self.atom(depth)) is not None:
                branches[-1].append(self.repeated(node))
        return Choice(branches)

    def count(self) -> tuple[int, int | None] | None:
        for sign, bounds in (("*", (0, None)), ("+", (1, None)), ("?", (0, 1))):
            if self.take(sign):
                return bounds
        if not (found := self.take_match(_COUNT)):
            return None
        exact, low, high = found.groups()
        if any(len(n) > 9 or int(n) > _MOST_REPEATS for n in (exact, low, high) if n):
            raise refuse(f"a repeat count is above {_MOST_REPEATS}", "Use * or + instead.")
        least, most = int(exact or low or 0), int(exact or high) if exact or high else None
        if most is not None and most < least:
            raise refuse(f"the repeat {found[0]} has its bounds the wrong way round")
        return least, most

    def repeated(self, node: Node) -> Node:
        for _ in range(4):
            if not (bounds := self.count()):
                return node
            node = Repeat(node, *bounds)
            # A lazy repeat selects the same lines as a greedy one.
            self.take("?")
        raise refuse("it has too many repeat signs in a row")

    def atom(self, depth: int) -> Node | None:
        char = self.next("a ( is never closed")
        if char == "(":
            return self.group(depth + 1)
        if char == "[":
            return self.bracket()
        if char == "\\":
            return self.escape()
        if char in "^$":
            return Anchor("^" if char == "^" else "$")
        return Char(".") if char == "." else self.literal(char)

    def group(self, depth: int) -> Node | None:
        if depth > _DEEPEST:
            raise refuse(f"its groups are nested more than {_DEEPEST} deep", "Use fewer groups.")
        outer = self.fold
        if flags := self.take_match(_GROUP):
            self.fold = (outer or "i" in (flags[1] or "")) and "i" not in (flags[2] or "")
            if flags[3] == ")":
                return None
        elif self.pattern.startswith(("?=", "?!", "?<=", "?<!"), self.at):
            raise refuse(
                "lookahead and lookbehind are not supported",
                "Match the neighbouring text itself, or use invert_match or whole_words.",
            )
        elif self.take("?"):
            raise refuse("this kind of (? group is not supported")
        node = self.choice(depth)
        self.fold = outer
        return node

    def escape(self) -> Node:
        if found := self.take_match(_PROPERTY):
            return self.char("\\" + found[0])
        if self.take("Q"):
            text = self.pattern[self.at :].partition("\\E")[0]
            self.at += len(text)
            self.take("\\E")
            return Choice([[self.literal(char) for char in text]])
        char = self.escaped_code()
        if char is not None:
            return self.literal(char)
        char = self.next("it ends in a backslash")
        if char in _PLACES:
            return Anchor(_PLACES[char])
        if char in "dwshDWSH":
            members = _ESCAPED_SETS[char.lower()]
            return Char(f"[^{members}]" if char.isupper() else f"[{members}]", "", char in "dw")
        if char in "123456789":
            raise refuse("backreferences are not supported", "Write the repeated text out.")
        if char.isascii() and char.isalnum() and char not in _CONTROLS:
            raise refuse(f"\\{char} has no meaning", "For a literal backslash, write two.")
        return self.literal(_CONTROLS.get(char, char))

    def escaped_code(self) -> str | None:
        if not (found := self.take_match(_CODE)):
            return None
        code = int(found[1] or found[2] or found[3], 16)
        if code > 0x10FFFF:
            raise refuse(f"\\{found[0]} is not a character")
        return chr(code)

    def bracket(self) -> Char:
        start = self.at
        if name := re.match(r":([a-z]+):\]", self.pattern[start:]):
            raise refuse("a named class needs two pairs of brackets", f"Write [[:{name[1]}:]].")
        try:
            return self.members(escapes=True)
        except WebwellError:
            if re.search(r"\\[A-Za-z]", self.pattern[start : self.at]):
                raise
            # POSIX has no escapes in brackets, so that [\] is a backslash.
            self.at = start
            return self.members(escapes=False)

    def members(self, escapes: bool) -> Char:
        negated = self.take("^")
        first = self.at
        members = ""
        complements: list[str] = []
        wordy = not negated
        while self.at == first or not self.take("]"):
            low = self.member(escapes)
            if low.startswith("^") and len(low) > 1:
                complements.append(low[1:])
                wordy = False
            elif len(low) > 1:
                members += low
                wordy &= low in _WORDY_SETS
            else:
                high = low
                if not self.pattern.startswith("-]", self.at) and self.take("-"):
                    high = self.member(escapes)
                if len(high) > 1 or high < low:
                    raise refuse("a range in brackets does not run upwards")
                members += f"{_code(low)}-{_code(high)}"
                wordy &= (low == high and low.isalpha()) or any(
                    a <= low and high <= z for a, z in ("az", "AZ", "09", "__")
                )
        if not complements:
            return self.char(f"[{'^' * negated}{members}]", "", wordy)
        if not negated:
            parts = [f"[^{c}]" for c in complements] + [f"[{members}]"] * bool(members)
            return self.char(f"(?:{'|'.join(parts)})")
        # RE2 cannot subtract sets. This is the one subtraction that people write.
        if complements == [WORD] and members == "\\x{5f}-\\x{5f}":
            return Char(f"[{_POSIX_SETS['alnum']}]", "", True)
        if complements == [_SPACE]:
            return self.char(f"[^\\pL\\pM\\pN\\pP\\pS\\p{{Cf}}{members}]")
        raise refuse("[^...] cannot hold \\W here", "List the characters that you want instead.")

    def member(self, escapes: bool) -> str:
        """One character, or the members of a set, after ^ if it is negated."""
        if found := self.take_match(_NAMED_SET):
            if found[1] and found[1] not in _POSIX_SETS:
                raise refuse(f"there is no class [:{found[1][:20]}:]")
            cased = self.fold and found[1] in ("upper", "lower")
            return found[3] or _POSIX_SETS["alpha" if cased else found[1]]
        char = self.next("a [ is never closed")
        if char != "\\" or not escapes:
            return char
        if found := self.take_match(_PROPERTY):
            return "\\" + found[0]
        if (coded := self.escaped_code()) is not None:
            return coded
        char = self.next("a [ is never closed")
        if char == "D":
            return r"\P{Nd}"
        if char in "dwshWSH":
            return "^" * char.isupper() + _ESCAPED_SETS[char.lower()]
        return _CONTROLS.get(char, char)
