"""What holds for any markup, however broken or hostile."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extract.pages import URL, markdown, read_html
from webwell.errors import WebwellError
from webwell.printable import printable
from webwelld.extract.document import Source
from webwelld.extract.read import read

SEEDED = settings(derandomize=True, deadline=None, max_examples=250, database=None)
SHOWN = "p div span b i del sup a ul ol li blockquote h1 h3 table tr td th thead caption pre code "
SHOWN += "br hr dl dt dd q main form label details summary font"
OTHER = "math mfrac mi annotation script svg template select input button img nav title noscript"
ATTRIBUTES = ['colspan="3"', 'rowspan="2"', 'href="/a(b"', 'id="x"', 'start="7"', 'class="note"']
ODD = ["hidden", 'alt="a]\\"', 'class="katex"', 'class="linenos"', 'href="#x"', 'role="heading"']


def soup(tags, attributes, text):
    tag = st.sampled_from(tags.split())
    opening = st.builds("<{} {}>".format, tag, st.sampled_from(["", *attributes]))
    return st.lists(st.one_of(opening, opening, tag.map("</{}>".format), text), max_size=50)


SIGNS = st.text("a1 \n*_`|#[]()\\&;!-\x1b\xad\u200b\ufe0f\U000e0041水", max_size=8)
ANY_SOUP = soup(f"{SHOWN} {OTHER}", ATTRIBUTES + ODD, SIGNS | st.just("&#27;")).map("".join)


@SEEDED
@given(soup(SHOWN, ATTRIBUTES, st.none()))
def test_no_visible_word_is_lost(parts):
    html = "".join(part or f" w{index}w " for index, part in enumerate(parts))
    assert set(re.findall(r"w\d+w", markdown(html, URL))) == set(re.findall(r"w\d+w", html))


@SEEDED
@given(ANY_SOUP)
def test_views_are_printable_and_consistent(html):
    document = read_html(f"<body>{html}", views=True)
    views = document.views
    assert document.text == read_html(f"<body>{html}").text
    for text in (document.text, document.title, views.linked, views.whole, views.structure):
        assert printable(text) == text
    assert set(json.loads(views.structure)) == {"blocks", "forms", "buttons"}
    for offset in views.whole_anchors.values():
        assert offset == 0 or views.whole[offset - 1] == "\n"


@SEEDED
@given(ANY_SOUP)
def test_fences_close_and_table_rows_are_even(html):
    fence, width = None, None
    for line in markdown(html, URL).split("\n"):
        if fence:
            fence = None if line == fence else fence
        elif re.fullmatch("`{3,}", line):
            fence = line
        elif line.startswith("| ") and line.endswith(" |"):
            cells = len(re.findall(r"(?<!\\)\|", line))
            assert cells == (width or cells)
            width = cells
        else:
            width = None
    assert fence is None


@SEEDED
@given(
    st.sampled_from([b"", b"<rss>", b"{", b"%PDF-", b"<html>", b"\xff\xfe"]),
    st.binary(max_size=60),
    st.sampled_from(["", "text/html", "application/json", "text/plain; charset=nonsense"]),
)
def test_any_bytes_give_a_document_or_a_stated_failure(start, rest, content_type):
    try:
        text = read(Source(start + rest, URL, content_type), views=True).text
    except WebwellError as error:
        assert error.code == "unreadable"
    else:
        assert printable(text) == text


@pytest.mark.parametrize(
    "html",
    [
        "<table>" + '<tr><td colspan="99999" rowspan="99999">a<td>b' * 500,
        "<table><tr>" + "<th>a" * 1000 + "<tr><td>b" * 1000,
        "<table><tr>" + f'<td rowspan="0">{"a" * 100}' * 300 + "<tr><td>b" * 1000,
        "<ul><li>a" * 900,
        "<blockquote>a" * 1500,
        f'<a href="/{"a" * 2000}">' + "<p>b</p>" * 1000,
        f'<base href="/{"a" * 9000}/">' + '<a href="b">c</a> ' * 1000,
    ],
    ids=["spans", "ragged", "echoes", "lists", "quotes", "one link", "base"],
)
def test_output_stays_in_proportion(html):
    views = read_html(html, views=True).views
    assert len(views.whole) < 12 * len(html)
    assert len(views.structure) < 20 * len(html)
