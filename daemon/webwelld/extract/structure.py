"""A page as JSON: typed blocks with their links, its forms and its buttons."""

from itertools import islice
from typing import Any

import msgspec

from webwell.messages.pages import Link
from webwell.printable import one_line, printable
from webwelld.extract import blocks as b
from webwelld.extract.blocks import Block, Element, Frame, Layout, Run, Target
from webwelld.extract.plaintext import markdown_parts
from webwelld.extract.render import heading_number
from webwelld.extract.urls import absolute, is_web
from webwelld.extract.visibility import label_text

Json = dict[str, Any]
_BUTTON_TYPES = ("submit", "button", "reset", "image")


def structure_of_page(main: list[Block], layout: Layout, base: str, url: str) -> str:
    """The main content's blocks, with the whole page's forms and buttons."""
    forms, buttons = _controls(layout, base, url)
    return _encode(_nested(main, base), forms, buttons)


def structure_of_text(text: str) -> str:
    """The same shape for plain text: paragraphs, and Markdown's headings and fences."""
    return _encode([_typed(block, "") for block in markdown_parts(printable(text))], [], [])


def links_of_page(layout: Layout, base: str) -> list[Link]:
    """Every web link of the visible page, once, under its most telling text."""
    words = _link_texts([run for block in layout.blocks for run in (*block.runs, Run(" "))])
    best: dict[str, str] = {}
    for target in layout.links:
        url = absolute(target.href, base)
        if is_web(url):
            text = words.get(target) or one_line(target.label)
            if url not in best or len(text) > len(best[url]):
                best[url] = text
    return [Link(url, text) for url, text in best.items()]


def _encode(found: list[Json], forms: list[Json], buttons: list[str]) -> str:
    return msgspec.json.encode({"blocks": found, "forms": forms, "buttons": buttons}).decode()


def _link_texts(runs: list[Run]) -> dict[Target, str]:
    grouped: dict[Target, list[Run]] = {}
    last = None
    for run in runs:
        if run.link:
            grouped.setdefault(run.link, []).extend([run] if run.link is last else [Run(" "), run])
        last = run.link
    return {
        target: one_line(b.plain_text(own) or " ".join(run.text for run in own))
        for target, own in grouped.items()
    }


def _text(runs: list[Run]) -> str:
    """Plain text, but with the signs without which it would mean something else."""
    signs = ((b.MATH, "${}$"), (b.STRIKE, "~~{}~~"), (b.SUPER, "^{}"), (b.IMAGE, " {} "))
    parts = []
    for run in runs:
        form = next((form for mark, form in signs if run.marks & mark), "{}")
        parts.append(form.format(run.text) if run.text.strip() else run.text)
    return printable(" ".join("".join(parts).split()))


def _typed(block: Block, base: str) -> Json:
    typed: Json = {"type": block.kind}
    if block.kind == "heading":
        typed["level"] = block.level
    if block.kind == "code":
        typed["language"] = block.language
    if block.grid:
        typed["header"] = [_text(cell) for cell in block.grid.header or []]
        typed["rows"] = [[_text(cell) for cell in row] for row in block.grid.rows]
    else:
        typed["text"] = _text(block.runs) if block.runs else printable(block.text)
    if block.kind == "image":
        typed["url"] = absolute(next((run.src for run in block.runs if run.src), ""), base)
    texts = _link_texts(block.runs).items()
    links = [{"url": url, "text": text} for to, text in texts if (url := absolute(to.href, base))]
    if links:
        typed["links"] = links
    return typed


def _nested(main: list[Block], base: str) -> list[Json]:
    top: Json = {"blocks": []}
    holders: dict[Frame, Json] = {}
    lists: dict[int, Json] = {}
    numbered: dict[Frame, str] = {}
    for block in main:
        if block.kind == "rule":
            continue
        holder = top
        for frame in block.frames:
            if frame.kind == "plain":
                continue
            if frame not in holders:
                siblings = holder.setdefault("blocks", [])
                holders[frame] = {"text": ""}
                if frame.kind == "quote":
                    note = {"note": frame.label.lower()} if frame.label else {}
                    holders[frame] = {"type": "quote", **note, "text": ""}
                    siblings.append(holders[frame])
                else:
                    if not siblings or siblings[-1] is not lists.get(frame.group):
                        ordered = frame.label != "- "
                        lists[frame.group] = {"type": "list", "ordered": ordered, "items": []}
                        siblings.append(lists[frame.group])
                    siblings[-1]["items"].append(holders[frame])
            holder = holders[frame]
        typed = _typed(block, base)
        if block.kind == "heading":
            typed["text"] = heading_number(block, numbered) + typed["text"]
        if block.kind == "paragraph" and holder.get("text") == "" and "blocks" not in holder:
            del typed["type"]
            holder.update(typed)
        else:
            holder.setdefault("blocks", []).append(typed)
    found: list[Json] = top["blocks"]
    return found


def _controls(layout: Layout, base: str, url: str) -> tuple[list[Json], list[str]]:
    hidden = set(layout.hidden)
    labels = {
        element.get("for"): element for _, element in layout.controls if element.tag == "label"
    }
    form_of = layout.forms()
    forms: dict[int, Json] = {}
    buttons: dict[str, None] = {}
    for node, element in layout.controls:
        kind = element.get("type", "text").lower() if element.tag == "input" else element.tag
        if element.tag == "form":
            forms[node] = {
                "action": absolute(element.get("action", ""), base) or printable(url),
                "method": "POST" if element.get("method", "").lower() == "post" else "GET",
                "fields": [],
            }
        elif kind in _BUTTON_TYPES:
            named = element.get("aria-label") or element.get("value") or element.get("alt", "")
            buttons[label_text(element, hidden) or one_line(named)] = None
        elif element.tag != "label" and kind != "hidden":
            form = forms.setdefault(form_of[node], {"action": "", "method": "", "fields": []})
            label = labels.get(element.get("id", ""))
            if label is None:
                near = islice(element.iterancestors(), 3)
                label = next((outer for outer in near if outer.tag == "label"), None)
            text = "" if label is None else label_text(label, hidden)
            form["fields"].append(_field(element, kind, text))
    return list(forms.values()), [text for text in buttons if text]


def _field(element: Element, kind: str, label: str) -> Json:
    label = label or element.get("aria-label") or element.get("placeholder", "")
    field: Json = {
        "name": one_line(element.get("name", "")),
        "type": one_line(kind, 30),
        "label": one_line(label),
        "required": element.get("required") is not None,
    }
    if kind == "select":
        field["options"] = [one_line(option.text or "") for option in element.iter("option")]
    elif kind in ("radio", "checkbox"):
        field["value"] = one_line(element.get("value", "on"))
    return field
