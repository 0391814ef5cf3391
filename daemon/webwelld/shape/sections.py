"""Finding a part of a page by its heading, its anchor or its PDF page number."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from webwell.errors import WebwellError
from webwell.printable import quoted
from webwelld.shape.outline import Heading, outline, without_targets

_NUMBERING = re.compile(r"^\W*(?:\d+(?:\.\d+)*[.):]?|[IVXivx]+[.)]|[A-Za-z][.)])\s+")
_REPEAT = re.compile(r"(.+?)([-_]| \()(\d{1,4})\)?")
_PDF_PAGE = re.compile(r"^\[Page (\d{1,9})\]$", re.MULTILINE)
_PAGE_NAME = re.compile(r"(?:.*&)?\[?page[= ]\s*(\d{1,9})\]?(?:&.*)?", re.IGNORECASE)
_LISTED_CHARS = 900


class Part(NamedTuple):
    """A span of a text, with the words that name it in a note."""

    start: int
    end: int
    label: str
    # How to ask for another part of the same name, if there is one.
    remark: str = ""


def _plain(title: str) -> str:
    title = unicodedata.normalize("NFKC", title).casefold()
    return " ".join(re.sub(r"[*`\\]", "", title).lstrip("# \t").split())


def _slug(title: str) -> str:
    """Only the letters and digits, on which the many ways to make a slug agree."""
    letters = unicodedata.normalize("NFKD", title).casefold()
    # U+0300 to U+036F are accents. Other marks, such as Indic vowels, spell the word.
    return "".join(
        c for c in letters if unicodedata.category(c)[0] in "LMN" and not "\u0300" <= c <= "\u036f"
    )


def _unnumbered(title: str) -> str:
    return _slug(_NUMBERING.sub("", title))


def named(titles: Sequence[str], name: str) -> list[int]:
    """Which titles `name` means, by the strictest comparison that finds any."""
    name = without_targets(name[:2000])
    for key in (_plain, _slug, _unnumbered):
        wanted = key(name)
        if wanted and (found := [i for i, title in enumerate(titles) if key(title) == wanted]):
            return found
    return []


def choose(titles: Sequence[str], name: str, *, partly: bool) -> tuple[int, str] | None:
    """The title that `name` means, with a remark if it could mean others."""
    found = named(titles, name := name.strip().strip("«»"))
    if len(found) > 1:
        second = quoted(titles[found[0]] + " (2)", _LISTED_CHARS)
        return found[0], f"{len(found)} sections have this heading; section={second} is the next."
    if found:
        return found[0], ""
    if repeat := _REPEAT.fullmatch(name.strip()):
        # The second "Usage" is usage-1 on GitHub, Usage_2 on Wikipedia and "Usage (2)" here.
        nth = int(repeat[3]) - (repeat[2] != "-")
        if 0 <= nth < len(found := named(titles, repeat[1])):
            return found[nth], ""
    # Lists of sections end a long title in "…", which `_plain` spells as dots.
    if partly and (wanted := _plain(name).rstrip(". ")):
        # In scripts that have spaces, "art" must not find "Quick start".
        inside = re.compile(r"(?<![a-zà-ԯ0-9])" + re.escape(wanted))
        found = [i for i, title in enumerate(titles) if inside.search(_plain(title))]
        if name.endswith(("…", "...")):
            found.sort(key=lambda i: not _plain(titles[i]).startswith(wanted))
        if found:
            remark = f"No heading is exactly {quoted(name)}."
            if len(found) > 1:
                remark += f" Others that hold it: {_listed([titles[i] for i in found[1:]], 200)}."
            return found[0], remark
    return None


def unknown_section(name: str, titles: Sequence[str]) -> WebwellError:
    """The error for a section that the page does not have."""
    hint = "This page has no headings. Leave out section, or use grep_pattern."
    if titles:
        hint = f"Give section one of: {_listed(titles, _LISTED_CHARS)}."
    return WebwellError("bad_request", f"The page has no section {quoted(name)}.", hint)


def _listed(titles: Sequence[str], room: int) -> str:
    distinct = list(dict.fromkeys(titles))
    shown: list[str] = []
    for title in distinct:
        shown.append(quoted(title))
        room -= len(shown[-1]) + 2
        if room < 0:
            break
    more = len(distinct) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


class Sections:
    """The parts of one Markdown text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._headings: list[Heading] = outline(text).headings
        self.titles = [heading.title for heading in self._headings]

    def by_heading(self, name: str, *, partly: bool = False) -> Part | None:
        """The section with this heading, or else the PDF page with this number."""
        if chosen := choose(self.titles, name, partly=partly):
            return self._section(*chosen)
        return self._pdf_page(name)

    def by_anchor(self, fragment: str, anchors: dict[str, int]) -> Part | None:
        """The section that an anchor opens, or the text from it up to the next heading."""
        name = unquote(fragment)
        # GitHub prefixes its ids and lets a script follow the fragment.
        offsets = [anchors[n] for n in (fragment, name, f"user-content-{name}") if n in anchors]
        if not offsets or not (rest := self.text[offsets[0] :].lstrip("\n")):
            return None
        start = self.text.rfind("\n", 0, len(self.text) - len(rest)) + 1
        end = len(self.text)
        for index, heading in enumerate(self._headings):
            if heading.start == start:
                return self._section(index)
            if heading.start > start:
                end = heading.start
                break
        return Part(start, end, f"the text at {quoted('#' + name)}")

    def _section(self, index: int, remark: str = "") -> Part:
        heading = self._headings[index]
        ends = (h.start for h in self._headings[index + 1 :] if h.level <= heading.level)
        label = f"the section {quoted(self.titles[index])}"
        return Part(heading.start, next(ends, len(self.text)), label, remark)

    def _pdf_page(self, name: str) -> Part | None:
        if not (wanted := _PAGE_NAME.fullmatch(name.strip())):
            return None
        markers = _PDF_PAGE.finditer(self.text)
        for marker in markers:
            if int(marker[1]) == int(wanted[1]):
                following = next(markers, None)
                end = following.start() if following else len(self.text)
                return Part(marker.start(), end, f"page {int(marker[1])}")
        return None
