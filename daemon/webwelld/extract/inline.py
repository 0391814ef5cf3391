"""Runs of text as Markdown. Only what a Markdown reader would misread is escaped."""

import re
from itertools import groupby

from webwell.printable import printable
from webwelld.extract import blocks as b
from webwelld.extract.blocks import Run
from webwelld.extract.urls import absolute

_WRAPS = ((b.STRIKE, "~~"), (b.STRONG, "**"), (b.EMPHASIS, "*"))
_UNSEEN = re.compile("[\xad\u200b\u2060\ufeff\ue000-\uf8ff]")
_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_SUSPECT = re.compile(r"[*_`<~\\&\]]")
_TEX = re.compile(r"(\\\(.{1,500}?\\\)|\\\[.{1,500}?\\\]|\$\$?[^\s$][^$]{0,500}\$\$?)")
_ALWAYS = re.compile(
    r"\\(?=[\\`*_\[\]<>#|~])|<(?=/?[A-Za-z][\w-]{0,40}(?:\s[^<>]{0,200})?/?>|!--)"
    r"|&(?=#?\w{2,8};)|(?<=\])\("
)
# Each delimiter with the patterns of a run that could open a span and of one that could close it.
_PAIRS = (
    ("`", re.compile("`+"), re.compile("`")),
    ("*", re.compile(r"(?<![\w*])\*++(?=\S)|(?<=[^\W\d])\*++(?=[^\W\d])"), re.compile(r"[^\s*]\*")),
    ("_", re.compile(r"(?<!\w)_++(?=\S)"), re.compile(r"[^\s_]_++(?!\w)")),
    ("~", re.compile(r"(?<!~)~~(?=[^\s~])"), re.compile(r"[^\s~]~~")),
)
_LINE_START = re.compile(
    r"^(?:(?=#{1,6}(?: |$)|>|```|~~~|[-=_* ]{3,}$|[-=]+$|\[[^\]\n]{1,200}\]: ?\S+$|\|.*\|$)"
    r"|\d{3,9}(?=[.)] ))",
    re.MULTILINE,
)
_ORDINALS = {"st", "nd", "rd", "th", "er", "re", "e", "ème", "nde", "o", "º", "ª", "TM", "SM"}


def inline(
    runs: list[Run], base: str | None, *, without: int = 0, lines: bool = False, plain: str = ""
) -> str:
    """Write runs. Link targets are resolved against `base`, and left out when it is None.

    `without` holds the marks to ignore. Line breaks are kept only with `lines`.
    `plain` is the runs' plain text, where the caller has it.
    """
    if not any(run.marks & ~without or (run.link and base is not None) for run in runs):
        return escape(_clean(plain or b.plain_text(runs)).strip())
    parts: list[str] = []
    for link, group in groupby(runs, key=lambda run: None if base is None else run.link):
        text = _marked(_merged(list(group), without), base, 0)
        url = absolute(link.href, base) if link and base is not None else ""
        if url and text.strip():
            if parts and parts[-1].endswith("!") and not text[0].isspace():
                parts[-1] = parts[-1][:-1] + "\\!"
            label = _balanced(text.strip().replace("\n", " "))
            text = _padded(text, f"[{label}]({_destination(url)})")
        parts.append(text)
    tidy = [" ".join(line.split()) for line in "".join(parts).split("\n")]
    # Each run is clean, but variation selectors may have met at their seams.
    return _clean(("\n" if lines else " ").join(filter(None, tidy)))


def guard_lines(text: str) -> str:
    """Keep a paragraph's lines from being read as headings, quotes, fences or rules."""
    if text[:1].isalpha() and "\n" not in text:
        return text
    return _LINE_START.sub(lambda match: match[0] + "\\", text)


def escape(text: str) -> str:
    """Escape the characters of plain text that would form Markdown or HTML."""
    if not _SUSPECT.search(text):
        return text
    # Odd pieces are TeX that the page leaves for a script to set.
    pieces = _TEX.split(text)
    pieces[::2] = map(_escape_prose, pieces[::2])
    return "".join(pieces)


def _escape_prose(text: str) -> str:
    text = _ALWAYS.sub(r"\\\g<0>", text)
    for char, opens, closes in _PAIRS:
        if char in text and (opener := opens.search(text)) and closes.search(text, opener.end()):
            text = opens.sub(lambda match: "".join("\\" + c for c in match[0]), text)
    return text


def _clean(text: str) -> str:
    if text.isprintable() and (text.isascii() or not _SELECTOR.search(text)):
        return text
    return printable(_UNSEEN.sub("", text))


def _merged(runs: list[Run], without: int) -> list[Run]:
    """Clean the runs, and join neighbours with the same marks."""
    merged = []
    keep = ~without
    for marks, group in groupby(runs, key=lambda run: run.marks & keep):
        if marks & b.MATH:
            # Two formulas that touch would read as "$$".
            merged.append(Run(printable(" ".join([run.text for run in group])), marks))
            continue
        if marks & (b.IMAGE | b.BREAK):
            merged += [Run(printable(run.text), marks, None, run.src) for run in group]
            continue
        same = list(group)
        text = "".join([run.text for run in same])
        text = _clean(text.replace("\n", " ").replace("\r", " "))
        if text:
            merged.append(Run(text, marks, same[0].link))
    return merged


def _marked(runs: list[Run], base: str | None, depth: int) -> str:
    if depth == len(_WRAPS) or (len(runs) == 1 and not runs[0].marks):
        return "".join([_atom(run, base) for run in runs])
    mark, fence = _WRAPS[depth]
    groups = [
        (marked, _marked(list(group), base, depth + 1))
        for marked, group in groupby(runs, key=lambda run: run.marks & mark)
    ]
    parts = []
    for index, (marked, text) in enumerate(groups):
        if marked and mark != b.STRIKE:
            # Emphasis on part of a word, or on punctuation alone, is only typography.
            before = groups[index - 1][1][-1:] if index else ""
            after = groups[index + 1][1][:1] if index + 1 < len(groups) else ""
            split = _one_word(before, text[:1]) or _one_word(text[-1:], after)
            marked = not split and any(map(str.isalnum, text))
        parts.append(
            _padded(text, fence + text.strip() + fence) if marked and text.strip() else text
        )
    return "".join(parts)


def _one_word(left: str, right: str) -> bool:
    return left.isalnum() and right.isalnum() and max(left, right) < "\u0e00"


def _atom(run: Run, base: str | None) -> str:
    text, marks = run.text, run.marks
    if marks & b.IMAGE:
        url = "" if base is None else _destination(absolute(run.src, base))
        return f" ![{text.replace('[', '(').replace(']', ')').rstrip(chr(92))}]({url}) "
    if marks & b.MATH:
        return f"${text}$"
    core = text.strip()
    if not core:
        return text
    if marks & b.CODE:
        ticks = "`" * (max(map(len, re.findall("`+", core)), default=0) + 1)
        gap = " " if len(ticks) > 1 else ""
        return _padded(text, f"{ticks}{gap}{core}{gap}{ticks}")
    if marks & (b.SUPER | b.SUB):
        return _padded(text, _script(escape(core), run))
    return escape(text)


def _script(text: str, run: Run) -> str:
    """Raised or lowered text, so that 10⁶ does not become 106."""
    if run.marks & b.SUPER:
        if text in _ORDINALS or text[0] in "[(" or not any(map(str.isalnum, text)):
            return text
        if run.link:
            return text if text[-1] == "]" else f"[{text}]"
    sign = "^" if run.marks & b.SUPER else "_"
    simple = len(text) == 1 or text.lstrip("-−").isdigit()
    return sign + text if simple else f"{sign}{{{text}}}"


def _padded(original: str, core: str) -> str:
    """Put the outer white space of `original` around `core`."""
    start, end = original[0], original[-1]
    return (start if start.isspace() else "") + core + (end if end.isspace() else "")


def _pairs_up(text: str, opener: str, closer: str) -> bool:
    depth = 0
    for char in text:
        depth += (char == opener) - (char == closer)
        if depth < 0:
            return False
    return depth == 0


def _balanced(label: str) -> str:
    if ("[" not in label and "]" not in label) or _pairs_up(label, "[", "]"):
        return label
    return label.replace("[", "\\[").replace("]", "\\]")


def _destination(url: str) -> str:
    if ("(" not in url and ")" not in url) or _pairs_up(url, "(", ")"):
        return url
    return url.replace("(", "%28").replace(")", "%29")
