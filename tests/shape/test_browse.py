import re

import pytest
from hypothesis import given

from tests.shape.markdown_samples import article, budgets, documents, scraps, seeded
from webwell.errors import WebwellError
from webwell.messages.pages import BrowseUrl
from webwelld.shape.browse import browse
from webwelld.shape.fit import fit

INSTALL = "## 1. Install\n\nRun it.\n\n```sh\n# Usage\nmake\n```\n\n### On [macOS](https://a.test)\n\nBrew."
USAGE = "## Usage\n\nCall it.\n\nThen wait."
CAFE = "## Café & `crème`\n\nHot."
AGAIN = "## Usage\n\nAgain."
MAIN = f"# Guide\n\nIntro.\n\n{INSTALL}\n\n{USAGE}\n\n{CAFE}\n\n{AGAIN}"
FOOTER = "# Contact\n\nPhone 555."
WHOLE = f"Menu\n\n{MAIN}\n\n{FOOTER}"


def show(main=MAIN, whole=WHOLE, fragment="", anchors=None, **options):
    request = BrowseUrl("https://a.test/", **options)
    return browse(request, main, whole, fragment=fragment, main_anchors=anchors)


@seeded(150)
@given(documents | scraps, budgets)
def test_parts_join_into_the_whole(text, budget):
    parts, offset = [], 0
    while offset is not None:
        shaped = show(text, text, offset=offset, max_chars=budget)
        assert 0 < len(shaped.text) <= budget
        assert shaped.total_chars == len(text)
        parts.append(shaped.text)
        offset = shaped.next_offset
        assert offset is None or f"offset={offset}" in shaped.note
    assert "".join(parts) == text


def test_a_part_ends_with_a_line_and_never_inside_a_letter():
    assert show("one two\nthree four", max_chars=14).text == "one two\n"
    assert show("e\u0301" * 9, max_chars=5).text == "e\u0301" * 2


def test_a_whole_page_needs_no_note():
    shaped = show(max_chars=0)
    assert (shaped.text, shaped.note, shaped.next_offset) == (MAIN, None, None)


def test_an_offset_past_the_end_is_refused():
    assert show(offset=len(MAIN)).text == ""
    with pytest.raises(WebwellError, match="past the end"):
        show(offset=len(MAIN) + 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("1. Install", INSTALL),
        ("  ## 1.  INSTALL ", INSTALL),
        ("install", INSTALL),
        ("1-install", INSTALL),
        ("On macOS", INSTALL[INSTALL.index("###") :]),
        ("macos", INSTALL[INSTALL.index("###") :]),
        ("Usage", USAGE),
        ("Usage (2)", AGAIN),
        ("cafe creme", CAFE),
        ("Guide", MAIN),
        ("Contact", FOOTER),
    ],
)
def test_a_section_runs_to_the_next_heading_of_its_rank(name, text):
    shaped = show(section=name)
    assert shaped.text == text
    assert "without section" in shaped.note
    assert ("outside the main content" in shaped.note) == (text is FOOTER)


def test_a_repeated_heading_is_pointed_out():
    assert "section=«Usage (2)»" in show(section="usage").note
    assert show(section="«Usage (2)»").text == show(section="Usage (2)").text


def test_a_long_heading_is_found_by_each_name_that_it_is_shown_under():
    title = "What the harbour master told the ferry crews about the winter timetable"
    first, second = f"## {title}\n\nFirst.", f"## {title}\n\nSecond."
    text = f"## Notes on {title}\n\n{article(1, 80)}\n\n{first}\n\n{second}"
    with pytest.raises(WebwellError) as refusal:
        show(text, text, section="nothing")
    in_hint = re.findall("«.*?»", refusal.value.hint)[1]
    in_list = fit(f"{text}\n\n{article(2, 80)}", 2000, query="notes").text.split(" | ")[1]
    for name in (in_hint, in_list, in_list.replace("…", "...")):
        assert title not in name and show(text, text, section=name).text == first
    following = re.search("section=(«.*?»)", show(text, text, section=title).note)[1]
    assert show(text, text, section=following).text == second


@pytest.mark.parametrize("name", ["Licence", "sage", "!!"])
def test_an_unknown_section_lists_the_headings(name):
    with pytest.raises(WebwellError) as refusal:
        show(section=name)
    assert refusal.value.code == "bad_request"
    assert "«Guide», «1. Install», «On macOS», «Usage»" in refusal.value.hint


def test_headings_in_a_hint_are_short_quoted_and_harmless():
    text = "\n".join(f'# {n} say "hi"\x1b[2J ' + "long " * 99 for n in range(999))
    with pytest.raises(WebwellError) as refusal:
        show(text, text, section="nothing")
    hint = refusal.value.hint
    assert hint.isprintable()
    assert len(hint) < 1100
    assert '«0 say "hi"' in hint


@pytest.mark.parametrize(
    ("fragment", "text"),
    [
        ("usage", USAGE),
        ("usage-1", AGAIN),
        ("Usage_2", AGAIN),
        ("caf%C3%A9--cr%C3%A8me", CAFE),
        ("usage:~:text=Call", USAGE),
        ("s2", USAGE),
        ("%C3%A9", "Call it.\n\nThen wait."),
        ("gh", CAFE),
        ("contact", FOOTER),
    ],
)
def test_a_fragment_names_an_anchor_or_a_heading(fragment, text):
    anchors = {
        "s2": MAIN.index(USAGE),
        "é": MAIN.index("Call"),
        "user-content-gh": MAIN.index(CAFE),
    }
    shaped = show(fragment=fragment, anchors=anchors)
    assert shaped.text == text
    assert "#fragment" in shaped.note


@pytest.mark.parametrize("fragment", ["nowhere", "/usage", "!usage", "page=9", "%ff"])
def test_an_unknown_fragment_gives_the_page(fragment):
    shaped = show(fragment=fragment)
    assert shaped.text == MAIN
    assert "names no part" in shaped.note


def test_section_overrides_the_fragment():
    assert show(fragment="usage", section="Contact").text == FOOTER


def test_a_page_of_a_pdf():
    pdf = "[Page 1]\n\nOne.\n\n[Page 2]\n\nTwo.\n\n[Page 3]\n\nThree."
    assert show(pdf, pdf, fragment="page=2&zoom=50").text == "[Page 2]\n\nTwo."
    assert show(pdf, pdf, section="Page 3").text == "[Page 3]\n\nThree."


def test_grep_looks_outside_the_main_content_only_if_it_must():
    inside, outside = show(grep_pattern="Intro|Menu"), show(grep_pattern=r"\d{3}")
    assert (inside.text, inside.note) == ("Intro.", None)
    assert outside.text == "Phone 555."
    assert "outside the main content" in outside.note


def test_no_match_is_empty_with_a_note():
    shaped = show(grep_pattern="absent")
    assert (shaped.text, shaped.next_offset) == ("", None)
    assert "No line" in shaped.note


def test_grep_in_a_section_counts_the_lines_of_the_page():
    shaped = show(section="Usage", grep_pattern=r" it\.", show_line_numbers=True)
    assert shaped.text == f"{MAIN.splitlines().index('Call it.') + 1}:Call it."


def test_grep_stays_in_a_section_but_may_leave_a_fragment():
    shaped = show(section="Usage", grep_pattern="Brew")
    assert shaped.text == ""
    assert "elsewhere" in shaped.note
    assert show(fragment="usage", grep_pattern="Brew").text == "Brew."


def test_matching_lines_are_paged():
    first = show(grep_pattern="^#", max_chars=30)
    rest = show(grep_pattern="^#", offset=first.next_offset)
    assert first.text + rest.text == show(grep_pattern="^#").text
