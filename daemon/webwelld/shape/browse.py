"""What browse_url shows of a page: first a section, then matching lines, then one part."""

from typing import NamedTuple
from urllib.parse import unquote

from webwell.messages.pages import BrowseUrl
from webwell.printable import quoted
from webwelld.shape.grep import Grep
from webwelld.shape.paging import page
from webwelld.shape.sections import Part, Sections, unknown_section
from webwelld.shape.shaped import Shaped
from webwelld.shape.structured import browse_json

__all__ = ["browse", "browse_json"]

_NO_MATCH = "Try a shorter pattern or ignore_case, or give research_url a query."


class _Found(NamedTuple):
    source: str
    part: Part

    @property
    def text(self) -> str:
        return self.source[self.part.start : self.part.end].rstrip("\n")


def browse(
    request: BrowseUrl,
    main: str,
    whole: str,
    *,
    fragment: str = "",
    main_anchors: dict[str, int] | None = None,
    whole_anchors: dict[str, int] | None = None,
) -> Shaped:
    """Answer a request in Markdown, from the main content or, failing that, the whole page."""
    notes: list[str] = []
    found = None
    section = (request.section or "").strip()
    # What follows ":~:" is a text directive for the browser.
    fragment = fragment.removeprefix("#").partition(":~:")[0]
    if section or fragment:
        views = [(Sections(main), main_anchors or {})]
        if whole != main:
            views.append((Sections(whole), whole_anchors or {}))
        found = _section(section, views) if section else _fragment(fragment, views)
        if found is None:
            notes.append(f"The fragment {quoted('#' + fragment)} names no part of this page.")

    if request.grep_pattern:
        text = _grep(request, found, main, whole, notes)
    elif found:
        text = found.text
        notes += _scope(request, found, main, "This is only")
    else:
        text = main

    shaped = page(text, request.offset, request.max_chars)
    shaped.note = " ".join(filter(None, [*notes, shaped.note])) or None
    return shaped


def _section(name: str, views: list[tuple[Sections, dict[str, int]]]) -> _Found:
    for sections, _ in views:
        if part := sections.by_heading(name):
            return _Found(sections.text, part)
    for sections, anchors in views:
        part = sections.by_anchor(name.lstrip("#"), anchors)
        if part := part or sections.by_heading(unquote(name), partly=True):
            return _Found(sections.text, part)
    raise unknown_section(name, [title for sections, _ in views for title in sections.titles])


def _fragment(fragment: str, views: list[tuple[Sections, dict[str, int]]]) -> _Found | None:
    for sections, anchors in views:
        part = sections.by_anchor(fragment, anchors)
        # "#/users" and "#!users" are an app's routes, whatever the headings say.
        if part is None and fragment[0] not in "/!":
            part = sections.by_heading(unquote(fragment))
        if part:
            return _Found(sections.text, part)
    return None


def _scope(request: BrowseUrl, found: _Found, main: str, lead: str) -> list[str]:
    size = len(found.text)
    outside = "" if found.source is main else ", which is outside the main content"
    without = "section" if (request.section or "").strip() else "the URL's #fragment"
    return [
        f"{lead} {found.part.label}{outside}: {size:,} of {len(found.source):,} characters.",
        found.part.remark,
        f"For the whole page, call browse_url without {without}.",
    ]


def _grep(request: BrowseUrl, found: _Found | None, main: str, whole: str, notes: list[str]) -> str:
    grep = Grep(
        request.grep_pattern or "",
        ignore_case=request.ignore_case,
        whole_words=request.whole_words,
        invert_match=request.invert_match,
        context_lines=request.context_lines,
        show_line_numbers=request.show_line_numbers,
    )
    if found:
        first_line = found.source.count("\n", 0, found.part.start) + 1
        lines = grep.run(found.text, first_line=first_line)
        if lines is not None:
            notes += _scope(request, found, main, "Searched only")
            return lines
        notes.append(f"No line matches in {found.part.label}.")
        if (request.section or "").strip():
            elsewhere = grep.matches(main) or grep.matches(whole)
            notes.append("Lines elsewhere do: leave out section." if elsewhere else _NO_MATCH)
            return ""
    if (lines := grep.run(main)) is not None:
        if found:
            notes.append("These lines are from the rest of the page.")
        return lines
    if whole != main and (lines := grep.run(whole)) is not None:
        notes.append("These lines are outside the main content, which has no match.")
        return lines
    notes.append(f"No line of the page matches grep_pattern. {_NO_MATCH}")
    return ""
