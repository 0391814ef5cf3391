import json
import re
from pathlib import Path

import pytest

from webwell.calls import TOOLS
from webwell.frontends import reference
from webwell.frontends.catalogue import catalogue
from webwell.frontends.offer import SMALL, Offer, choose_tools


def compact(offer):
    return json.dumps(catalogue(offer), separators=(",", ":"))


def by_name(offer):
    return {tool["name"]: tool for tool in catalogue(offer)}


@pytest.mark.parametrize("allow_private", [False, True])
def test_it_fits_a_small_context(allow_private):
    assert len(compact(Offer(allow_private=allow_private))) < 10_000
    assert len(compact(Offer(SMALL, allow_private=allow_private))) < 3_000


@pytest.mark.parametrize("tool", catalogue(Offer()), ids=lambda tool: tool["name"])
def test_a_tool_says_when_and_what_next_and_has_a_flat_schema(tool):
    assert re.match(r"Use [^.]+, then [^.]+\.", tool["description"])
    for parameter in tool["inputSchema"]["properties"].values():
        assert parameter.keys() <= {"type", "description", "default", "enum", "maximum"}
        assert isinstance(parameter["type"], str)


def test_annotations_are_honest():
    hints = {name: tool["annotations"] for name, tool in by_name(Offer()).items()}
    changing = {"fetch_url", "clear_cache", "browser_task", "browser_respond", "browser_abort"}
    assert {name for name in hints if not hints[name]["readOnlyHint"]} == changing
    assert {name for name in hints if hints[name].get("destructiveHint")} == changing
    local = {"search_cached_content", "get_cache_stats", "clear_cache"}
    assert {name for name in hints if not hints[name]["openWorldHint"]} == local


def test_allow_private_is_offered_only_by_the_owner():
    assert "private" not in compact(Offer())
    assert "allow_private" in compact(Offer(SMALL, allow_private=True))


def test_defaults_are_the_ones_that_hold():
    tools = by_name(Offer(max_chars=3000))
    assert tools["research_url"]["inputSchema"]["properties"]["max_chars"]["default"] == 3000
    assert tools["browser_task"]["inputSchema"]["properties"]["timeout"]["default"] == 50
    assert tools["research_url"]["inputSchema"]["required"] == ["url"]


def test_a_description_warns_of_a_tool_that_is_not_offered():
    alone = by_name(Offer(("web_search",)))["web_search"]["description"]
    assert alone.endswith("do not call: research_url.")
    assert "do not call" not in compact(Offer(SMALL))


@pytest.mark.parametrize(
    ("choice", "tools"),
    [
        ("all", tuple(TOOLS)),
        ("Small", ("web_search", "research_url", "browse_url")),
        (" fetch-url, web_search,web_search, ", ("web_search", "fetch_url")),
        ("small extract_links", (*SMALL, "extract_links")),
    ],
)
def test_choosing_tools(choice, tools):
    assert choose_tools(choice) == tools


@pytest.mark.parametrize("choice", ["", "status", "read_saved", "web_search,fetch"])
def test_an_unknown_choice_lists_the_known(choice, webwell):
    assert "research_url" in webwell("mcp", "--tools", choice, status=2).stderr


def test_the_reference_is_current():
    written = (Path(__file__).parents[2] / "docs/tools.md").read_text(encoding="utf-8")
    assert written == reference.page(), "python -m webwell.frontends.reference > docs/tools.md"
