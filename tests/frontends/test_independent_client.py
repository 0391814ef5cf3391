"""The TypeScript SDK calls every tool. `npm install --prefix tests/frontends` provides it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.harness.daemons import WEBWELL
from tests.harness.engines import png
from tests.harness.extension import asks
from webwell.calls import TOOLS

HERE = Path(__file__).parent

pytestmark = pytest.mark.skipif(
    not shutil.which("node") or not (HERE / "node_modules/@modelcontextprotocol/sdk").exists(),
    reason="needs node and @modelcontextprotocol/sdk",
)


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_every_tool(transport, daemon, gateway, engine, browser, site):
    url = site.page("/otters")
    engine.finds(url)
    engine.finds_images(site.page("/a.png", png(1), headers={"Content-Type": "image/png"}))
    second = asks("clarify", id="q2", question="Which folder?")
    browser.plan("mail", asks("permission", ["once", "deny"]), second)
    calls = [
        ("web_search", {"query": f"otters by {transport}", "read": "1"}, "hold hands"),
        ("research_url", {"url": url, "query": None}, "hold hands"),
        ("browse_url", {"url": url, "grep_pattern": "HANDS", "ignore_case": "true"}, "hold hands"),
        ("fetch_url", {"url": url, "method": "post", "body": {"a": 1}}, "Status: 200 text/html"),
        ("extract_links", {"url": url}, f"{site.origin}/shop Gift shop"),
        ("image_search", {"query": f"otters by {transport}"}, f"File: {daemon.paths.images}"),
        ("search_cached_content", {"query": "hands"}, url),
        ("get_cache_stats", {}, url),
        ("clear_cache", {"url": url}, "Removed 1 page"),
        ("browser_task", {"task": "mail"}, "Question: May I?\nOption: once\nOption: deny"),
        ("browser_status", {"run_id": ""}, "clarify_id: q1"),
        ("browser_respond", {"run_id": "", "clarify_id": "q1", "answer": "once"}, "Which folder?"),
        ("browser_abort", {"run_id": ""}, "status: abort"),
    ]
    server = {
        "stdio": {
            "command": WEBWELL,
            "args": ["mcp"],
            "env": {name: daemon.env[name] for name in ("HOME", "WEBWELL_HOME")},
        },
        "http": {"url": f"{gateway.url}/mcp", "token": gateway.token},
    }[transport]

    done = subprocess.run(
        ["node", HERE / "client.mjs"],
        input=json.dumps({"server": server, "calls": calls}),
        capture_output=True,
        text=True,
        timeout=100,
    )

    assert (done.returncode, done.stderr) == (0, "")
    seen = json.loads(done.stdout)
    assert [tool["name"] for tool in seen["tools"]] == list(seen["results"]) == list(TOOLS)
    for tool, _, expected in calls:
        result = seen["results"][tool]
        (block,) = result["content"]
        assert expected in block["text"] and not result["isError"], block["text"]
        assert "structuredContent" not in result
    assert "web_search" in dict(seen["progress"])
