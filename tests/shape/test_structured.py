import json

import pytest

from tests.shape.markdown_samples import prose
from webwell.errors import WebwellError
from webwell.messages.pages import BrowseUrl
from webwelld.shape.browse import browse_json

BLOCKS = [
    {"type": "heading", "level": 1, "text": "Guide"},
    {
        "type": "paragraph",
        "text": 'Très "bien"',
        "links": [{"url": "https://a.test/", "text": "a"}],
    },
    {"type": "heading", "level": 2, "text": "Prices"},
    {"type": "table", "header": ["Part", "Cost"], "rows": [[f"p{n}", "1"] for n in range(30)]},
    {"type": "heading", "level": 2, "text": "Care"},
    {"type": "paragraph", "text": prose(1, 4)},
]
PAGE = {"blocks": BLOCKS, "forms": [{"action": "https://a.test/s"}], "buttons": ["Go", "Stop"]}


def show(**options):
    return browse_json(BrowseUrl("https://a.test/", format="json", **options), json.dumps(PAGE))


def test_no_limit_gives_everything():
    shaped = show(max_chars=0)
    assert (json.loads(shaped.text), shaped.note, shaped.next_offset) == (PAGE, None, None)
    assert show(max_chars=shaped.total_chars).text == shaped.text


def test_parts_are_valid_and_hold_each_item_once():
    items = [item for group in PAGE.values() for item in group]
    for budget in range(37, 1100, 3):
        offset = 0
        while offset is not None:
            shaped = show(max_chars=budget, offset=offset)
            assert len(shaped.text) <= budget
            part = json.loads(shaped.text)
            assert list(part) == list(PAGE)
            shown = [item for group in part.values() for item in group]
            expected = items[offset : shaped.next_offset]
            assert shown == expected or (len(expected) == 1 and "max_chars=" in shaped.note)
            assert expected
            offset = shaped.next_offset


def test_an_item_over_budget_is_shortened_and_can_be_had_whole():
    shaped = show(offset=3, max_chars=200)
    [table] = json.loads(shaped.text)["blocks"]
    assert table["truncated"] is True
    assert table["header"] == ["Part", "Cost"]
    assert table["rows"] == BLOCKS[3]["rows"][: len(table["rows"])] != []
    needed = int(shaped.note.split("max_chars=")[1].split(".")[0])
    assert json.loads(show(offset=3, max_chars=needed).text)["blocks"] == [BLOCKS[3]]


@pytest.mark.parametrize("options", [{"max_chars": 36}, {"offset": 99}, {"section": "Nothing"}])
def test_bad_requests(options):
    with pytest.raises(WebwellError) as refusal:
        show(**options)
    assert refusal.value.code == "bad_request"


@pytest.mark.parametrize(
    ("options", "blocks"),
    [
        ({"section": "prices"}, BLOCKS[2:4]),
        ({"grep_pattern": "^p7$"}, BLOCKS[3:4]),
        ({"grep_pattern": "p7|Care", "context_lines": 1}, BLOCKS[2:]),
        ({"grep_pattern": "p7", "invert_match": True, "section": "Prices"}, BLOCKS[2:3]),
        ({"grep_pattern": "paragraph"}, []),
    ],
)
def test_section_and_grep_select_items(options, blocks):
    assert json.loads(show(**options).text) == {"blocks": blocks, "forms": [], "buttons": []}
