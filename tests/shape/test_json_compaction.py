import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.shape.markdown_samples import budgets, prose, seeded
from webwelld.shape.fit import fit

_strings = st.text('ab "\\\n,:[{é字\U0001f600\x1b', max_size=8) | st.integers(0, 9).map(
    lambda n: prose(n, n) + '"\n'
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | _strings,
    lambda inner: (
        st.lists(inner, max_size=8)
        | st.lists(inner, max_size=3).map(lambda items: items * 9)
        | st.dictionaries(_strings, inner, max_size=8)
    ),
    max_leaves=25,
)


def missing(value, noun):
    found = isinstance(value, str) and re.fullmatch(rf"\[… ([\d,]+) more {noun}s?\]", value)
    return int(found[1].replace(",", "")) if found else 0


def assert_part_of(shown, whole):
    """`shown` is `whole` with gaps, and every gap has the right count."""
    if isinstance(shown, list):
        index = 0
        for item in shown:
            if not missing(item, "item"):
                assert_part_of(item, whole[index])
            index += missing(item, "item") or 1
        assert index == len(whole)
    elif isinstance(shown, dict):
        left = missing(shown.pop("…", None), "key")
        assert len(shown) + left == len(whole)
        assert list(shown) == [key for key in whole if key in shown]
        for key, value in shown.items():
            assert_part_of(value, whole[key])
    elif shown != whole:
        if part := re.fullmatch(r"…?(.*) (\[… .* more characters?\])", shown, re.S):
            assert part[1] in whole
            assert len(part[1]) + missing(part[2], "character") == len(whole)
        else:
            assert re.fullmatch(r"\[… [\d,]+ (item|key|character)s?\]|…", shown)


@seeded(250)
@given(values, budgets, st.sampled_from([None, "ab", "字", prose(5, 5)[-20:]]), st.booleans())
def test_json_stays_valid_with_every_gap_counted(value, budget, query, escaped):
    text = json.dumps(value, indent=2, ensure_ascii=escaped)
    shaped = fit(text, budget, query=query, is_json=True)
    assert len(shaped.text) <= budget
    shown = json.loads(shaped.text)
    if budget > 2:
        assert_part_of(shown, value)
    if len(text) > budget:
        assert shaped.compaction.method == "json"
        assert 0 <= shaped.compaction.kept_chars <= len(shaped.text)
        assert shaped.note


def test_numbers_and_repeated_keys_are_kept_as_written():
    head = '{"z":1.10,"a":12345678901234567890123,"z":1E400,"n":-0.0,"rest":['
    assert fit(head + "1," * 999 + "1]}", 200, is_json=True).text.startswith(head)


def test_padding_goes_first():
    value = {"name": "é/x", "items": list(range(50))}
    shaped = fit(json.dumps(value, indent=8), 200, is_json=True)
    assert json.loads(shaped.text) == value
    assert "complete" in shaped.note


def records():
    return [{"id": n, "name": f"user{n}", "bio": prose(n, 2)} for n in range(500)]


def test_records_stay_whole_and_the_keys_after_them_survive():
    text = json.dumps({"data": records(), "next": "cursor-2"})
    shaped = fit(text, 2000, is_json=True)
    shown = json.loads(shaped.text)
    *kept, gap = shown["data"]
    assert len(kept) > 5
    assert kept == records()[: len(kept)]
    assert gap == f"[… {500 - len(kept)} more items]"
    assert shown["next"] == "cursor-2"


@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize("query", ["Zürich", "北京", "user321"])
def test_a_query_steers_what_is_kept(query, by_name):
    data = records()
    data[321]["bio"] = "Moved from Zürich to 北京."
    text = json.dumps({"data": {r["name"]: r for r in data} if by_name else data})
    kept = json.loads(fit(text, 600, query=query, is_json=True).text)["data"]
    assert data[321] in (kept.values() if by_name else kept)


def test_a_query_reaches_into_a_long_string():
    text = json.dumps({"body": f"{prose(1, 200)} The code is 4711. {prose(2, 200)}"})
    assert (
        "The code is 4711." in json.loads(fit(text, 300, query="code", is_json=True).text)["body"]
    )


def test_no_match_is_said():
    shaped = fit(json.dumps(records()), 600, query="xylophone", is_json=True)
    assert not shaped.compaction.matched
    assert shaped.note.startswith("Nothing in the JSON matches")


@pytest.mark.parametrize("depth", [100, 100_000])
def test_deep_nesting_stays_valid(depth):
    text = "[" * depth + json.dumps(records()) + "]" * depth
    assert "…" in str(json.loads(fit(text, 500, is_json=True).text))


def test_escapes_of_invisible_characters_stay_escapes():
    text = json.dumps(["\x1b\u202e\U000e0041\ud800" + prose(1, 50)] * 3)
    for budget in (200, len(text) - 1):
        shown = fit(text, budget, is_json=True).text
        assert shown.isprintable()
        assert json.loads(shown)[0].startswith("\x1b\u202e\U000e0041\ud800")


def test_broken_json_is_compacted_as_text():
    shaped = fit(json.dumps(records())[:-50], 600, query="user321", is_json=True)
    assert "user321" in shaped.text
    assert shaped.compaction.method == "query"
