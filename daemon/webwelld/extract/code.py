"""Code blocks: their exact text, without gutters and buttons, and their language."""

import re
from itertools import islice

from lxml import etree

from webwelld.extract.blocks import Element, text_of
from webwelld.extract.visibility import Visibility

_GUTTER = re.compile(
    r"(?:^|[\s_-])(?:line-?n(?:os?|um(?:ber)?s?|rs?)(?:-rows|div)?|lnt?|gutters?|blob-num"
    r"|ln-numbers|crayon-nums)(?:$|[\s_])",
    re.IGNORECASE,
)
_LINE = re.compile(r"(?:^|\s)(?:(?:code|token|ec|cm)-)?line(?:\s|$)")
_FUSED = re.compile(r"[^\s.,:;)|]")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|lang:|highlight-source-|highlight-|brush:\s?|sourceCode\s|src-)"
    r"([\w+#.-]{1,24})"
)
_UNWRAPPED = re.compile(r"white-space:\s*pre(?![\w-])")
_NAME = re.compile(r"[\w+#.-]{1,24}")
_NO_LANGUAGE = {"none", "default", "plain", "plaintext", "text", "undefined", "auto", "wrapper"}
_SKIPPED = {"button", "script", "style", "svg", "template", "select", "textarea"}
_LINE_TAGS = {"div", "p", "li", "tr", "pre"}


def is_listing(element: Element) -> bool:
    """True for a table with a gutter, and for a `<code>` that stands alone and has lines."""
    if element.tag == "table":
        cell = _first_cell(element)
        return cell is not None and _is_gutter_cell(cell)
    parent = element.getparent()
    if parent is None or element.getprevious() is not None or element.getnext() is not None:
        return False
    if (parent.text or "").strip() or (element.tail or "").strip():
        return False
    return element.find("br") is not None or "\n" in (element.text or "").strip()


def is_preformatted(element: Element, style: str) -> bool:
    """True for a box that is styled as a `<pre>`, as code pasted from an editor is."""
    indented = "\n " in (element.text or "").strip() and not len(element)
    return ("monospace" in style or indented) and _UNWRAPPED.search(style) is not None


def code_text(element: Element, visibility: Visibility) -> str:
    """The lines of a listing as the page shows them."""
    parts: list[str] = []
    numbers = _unnamed_numbers(element)
    walker = etree.iterwalk(element, events=("start", "end"))
    for event, inner in walker:
        tag = inner.tag
        if event == "end":
            if inner is element:
                break
            if _ends_line(inner) and parts and not parts[-1].endswith("\n"):
                parts.append("\n")
            if inner.tail and (inner.tail.strip() or not _is_between_lines(inner)):
                parts.append(inner.tail)
        elif tag == "br":
            parts.append("\n")
        elif inner is not element and (inner in numbers or _is_furniture(inner, visibility)):
            walker.skip_subtree()
        else:
            if tag in _LINE_TAGS and parts and not parts[-1].endswith("\n"):
                parts.append("\n")
            if inner.text and (tag not in ("table", "tbody", "tr", "ol") or inner.text.strip()):
                if inner.text.strip() or not len(inner) or inner[0].tag not in _LINE_TAGS:
                    parts.append(inner.text)
            elif not len(inner) and _is_empty_line(inner):
                parts.append("\n")
    lines = "".join(parts).replace("\xa0", " ").replace("\u200b", "").rstrip().split("\n")
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    return "\n".join(lines[first:])


def code_language(element: Element) -> str:
    """The language named on the listing, just inside it or just around it."""
    gutter = _first_cell(element) if element.tag == "table" else None
    beside = None if gutter is None else gutter.getnext()
    near = islice((element if beside is None else beside).iter(), 12)
    inner = [found for found in near if found.tag in ("code", "pre", "div")]
    # A <code> names the language more reliably than the boxes around it.
    inner.sort(key=lambda found: found.tag != "code")
    for candidate in (*inner, element, *islice(element.iterancestors(), 3)):
        named = candidate.get("data-language") or candidate.get("data-lang") or ""
        if not named and candidate.tag in ("pre", "code") and len(candidate.get("lang", "")) > 2:
            named = "" if "-" in candidate.get("lang", "") else candidate.get("lang", "")
        if not named and candidate.tag not in ("body", "html"):
            match = _LANGUAGE.search(candidate.get("class", "")[:300])
            named = match[1] if match else ""
        if _NAME.fullmatch(named) and named.lower() not in _NO_LANGUAGE:
            return named.lower()
    return ""


def _unnamed_numbers(listing: Element) -> set[Element]:
    """Numbers that open each line, count up, and would otherwise run into the code."""
    numbers: list[Element] = []
    fused = False
    for line in listing.iter("div", "li"):
        first = next((child for child in line if child.tag != "style"), None)
        if first is None or line.text or (len(first) and first.tag != "span"):
            continue
        text = (first.text or (first[0].text if len(first) == 1 else "") or "").strip()
        if not (text.isascii() and text.isdigit() and len(text) < 6):
            continue
        if numbers and int(text) != int(text_of(numbers[-1]).strip()) + 1:
            return set()
        if text_of(first).strip() != text:
            return set()
        numbers.append(first)
        after = next((later for later in first.itersiblings() if later.tag != "style"), None)
        code = first.tail or ("" if after is None else next(map(str, after.itertext()), ""))
        fused = fused or _FUSED.match(code) is not None
    return set(numbers) if fused and len(numbers) > 1 else set()


def _first_cell(table: Element) -> Element | None:
    return next((inner for inner in islice(table.iter(), 8) if inner.tag == "td"), None)


def _is_gutter_cell(cell: Element) -> bool:
    beside = cell.getnext()
    if cell.getprevious() is not None or beside is None or beside.getnext() is not None:
        return False
    if any(inner.tag == "table" for inner in islice(cell.iter(), 5000)):
        return False
    numbers = text_of(cell).split()
    if not all(number.isdigit() for number in numbers):
        return False
    if _GUTTER.search(cell.get("class", "")):
        return bool(numbers) or "gutter" not in cell.get("class", "")
    return bool(numbers) and any(inner.tag == "pre" for inner in islice(cell.iter(), 4))


def _is_furniture(element: Element, visibility: Visibility) -> bool:
    if element.tag in _SKIPPED or (element.tag == "td" and _is_gutter_cell(element)):
        return True
    if not element.keys():
        return False
    numbering = _GUTTER.search(element.get("class", "")) or "user-select:none" in (
        element.get("style", "").replace(" ", "")
    )
    if numbering and all(
        not (inner.text or "").strip("0123456789.:| \t\n\xa0") and inner.tag != "code"
        for inner in islice(element.iter(), 5000)
    ):
        return True
    return visibility.hides(element)


def _ends_line(element: Element) -> bool:
    if element.tag in _LINE_TAGS:
        return True
    # Highlighters that make each line a block with CSS write no newline between them.
    following = element.getnext()
    return (
        not element.tail
        and following is not None
        and _LINE.search(element.get("class", "")) is not None
        and _LINE.search(following.get("class", "")) is not None
    )


def _is_empty_line(element: Element) -> bool:
    if element.tag == "td":
        return element.getnext() is None
    return not element.text and (
        _LINE.search(element.get("class", "")) is not None and _ends_line(element)
    )


def _is_between_lines(element: Element) -> bool:
    return element.tag in _LINE_TAGS or element.tag == "td"
