"""The text that a script-only page carries as data: JSON-LD, `__NEXT_DATA__` and their like."""

import re
from collections.abc import Iterator
from typing import Any

from webwelld.extract.blocks import BREAK, Block, Element, Frame, Run
from webwelld.extract.metadata import load_json
from webwelld.extract.parse import parse
from webwelld.extract.plaintext import markdown_parts
from webwelld.extract.walk import walk

_STATE = re.compile(
    r"(?:__[A-Za-z_]{3,40}(?:\"\])?|\w{0,20}(?:State|Data|Context))\s{0,3}=\s{0,3}"
    r"(?:JSON\.parse\()?(?=[{\"])"
)
_FLIGHT = re.compile(r"__next_f\.push\(\[1,\s?(?=\")")
_FLIGHT_ROW = re.compile(rb"[0-9a-f]*:(?:T([0-9a-f]{1,8}),)?")
_DATA_ATTRIBUTES = ("data-page", "data-preloaded", "data-props", "data-react-props")
_TITLE_KEYS = frozenset({"headline", "title"})
_BODY_KEYS = frozenset({"articleBody", "body", "content", "text", "html", "cooked", "markdown"})
# Interface strings and settings, which would drown the content.
_SKIPPED_KEY = re.compile(
    r"i18n|translation|locale|dictionary|config|settings|cookie|consent|footer|navigation|menu"
    r"|^(?:class(?:name)?|style|css|d|srcset|sizes|query|error|notfound|useragent)$",
    re.IGNORECASE,
)
_TAG = re.compile(r"</(?:p|div|h[1-6]|li|a|b|strong|em|span|pre|td)>|<br ?/?>")
_CODE_SIGNS = re.compile(r"[{}=;_/\\|<>$]")
_SENTENCE = re.compile(r"[.!?,:](?:\s|$)|[。！？，、।،]|[\u0e00-\u0eff]")


def embedded_blocks(root: Element) -> list[Block]:
    """Prose found in the page's data, each text once, in the order of the data."""
    found: list[Block] = []
    seen: set[str] = set()
    for value in _data(root):
        for title, text in _prose(value):
            fresh = [block for block in _blocks(text) if block.text not in seen]
            if fresh and title and title not in seen:
                fresh.insert(0, Block("heading", title, 0, [Run(title)], level=2 if found else 1))
            seen.update(block.text for block in fresh)
            found += fresh
    return found


def _data(root: Element) -> Iterator[Any]:
    flight = []
    for script in root.iter("script"):
        text = script.text or ""
        if "json" in script.get("type", "") or script.get("id") == "__NEXT_DATA__":
            yield load_json(text)
        elif pushed := _FLIGHT.search(text, 0, 200):
            flight.append(load_json(text[pushed.end() :]))
        else:
            for _, assigned in zip(range(5), _STATE.finditer(text), strict=False):
                yield load_json(text[assigned.end() :])
    yield from _flight_rows("".join([part for part in flight if isinstance(part, str)]))
    for element in root.iter("div"):
        yield from (element.get(name) for name in _DATA_ATTRIBUTES if element.get(name))


def _flight_rows(stream: str) -> Iterator[Any]:
    """React's server stream: a row is a line of JSON, or a text of a stated length in bytes."""
    data, position = stream.encode("utf-8", "replace"), 0
    while row := _FLIGHT_ROW.match(data, position):
        if row[1]:
            position = end = row.end() + int(row[1], 16)
        else:
            end = data.find(b"\n", row.end())
            end = len(data) if end < 0 else end
            position = end + 1
        yield data[row.end() : end].decode("utf-8", "replace")


def _prose(value: Any) -> Iterator[tuple[str, str]]:
    """Each string that reads as prose, with the title of the object that it is part of."""
    stack: list[tuple[str, str, Any]] = [("", "", value)]
    while stack:
        title, key, value = stack.pop()
        if isinstance(value, dict):
            named = (value[name] for name in sorted(_TITLE_KEYS) if name in value)
            own = next((name for name in named if isinstance(name, str) and len(name) < 300), "")
            title = " ".join(own.split()) or title
            stack += [
                (title, name, inner)
                for name, inner in reversed(value.items())
                if not _SKIPPED_KEY.search(name[:60]) and not (name in _TITLE_KEYS and inner is own)
            ]
        elif isinstance(value, list):
            stack += [(title, key, inner) for inner in reversed(value)]
        elif isinstance(value, str):
            if value[:2] in ('{"', '["', "[{", "[[") and (inner := load_json(value)) is not None:
                stack.append((title, key, inner))
            elif _reads_as_prose(value, key in _BODY_KEYS):
                yield title, value


def _reads_as_prose(text: str, expected: bool) -> bool:
    sample = text[:2000]
    if len(sample.encode("utf-8", "replace")) < (20 if expected else 60):
        return False
    if _TAG.search(sample):
        return True
    if len(_CODE_SIGNS.findall(sample)) * (12 if expected else 30) > len(sample):
        return False
    return bool(_SENTENCE.search(sample)) or (expected and sample.count(" ") > 3)


def _blocks(text: str) -> Iterator[Block]:
    if _TAG.search(text[:2000]):
        for block in walk(parse(text)).blocks:
            # Its nodes are those of another tree.
            block.node = 0
            yield block
        return
    for part in markdown_parts(text.replace("\r\n", "\n")):
        if part.kind == "paragraph":
            yield from _paragraph_blocks(part.text)
        elif part.text.strip():
            runs = [Run(part.text)] if part.level else []
            yield Block(part.kind, part.text, 0, runs, level=part.level, language=part.language)


def _paragraph_blocks(text: str) -> Iterator[Block]:
    lines = text.split("\n")
    if all(line.startswith(("- ", "* ")) and line[2:].strip() for line in lines):
        for line in lines:
            yield Block("paragraph", line[2:], 0, [Run(line[2:])], (Frame("item", 0, "- "),))
    else:
        runs = [run for line in lines for run in (Run(line), Run("\n", BREAK))]
        yield Block("paragraph", " ".join(text.split()), 0, runs)
