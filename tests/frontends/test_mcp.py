import json
import subprocess
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters, stdio_client
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, KNOWN_PROTOCOL_VERSIONS

from tests.frontends.servers import Host, hello
from tests.harness.daemons import WEBWELL, until
from tests.harness.extension import done, running
from tests.harness.sites import FRESH, article
from webwell.frontends import opening

LONG = article(extra="".join(f"<p>Beaver {n} builds dam number {n} well.</p>" for n in range(3000)))

ENVELOPE = {
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
}
OPENINGS = {
    "handshake": [
        {"id": "a", "method": "initialize", "params": hello()},
        {"method": "notifications/initialized"},
        {"id": 0, "method": "tools/list"},
    ],
    # As Codex and Claude Code open.
    "sessionless": [
        {"id": "a", "method": "server/discover", "params": ENVELOPE},
        {"id": 0, "method": "tools/list", "params": ENVELOPE},
    ],
}


@pytest.fixture(scope="module")
def small(daemon):
    options = ("--tools", "small,browser_task", "--max-chars", "1500", "--timeout", "3")
    with Host(daemon, *options, "--allow-private") as host:
        yield host


def test_two_hosts_reading_one_url_cause_one_download(host, gateway, daemon, site):
    release = threading.Event()
    url = site.route("/a", lambda e: release.wait(30) and e.reply(article(), headers=FRESH))
    with Host(daemon) as other:
        calls = [(each, each.begin("research_url", url=url)) for each in (host, other)]
        until(lambda: daemon.client.status().calls == 3)
        release.set()
        assert all("hold hands" in each.text(id) for each, id in calls)
    assert gateway.call("research_url", url=url).json()["cached"]
    assert len(site.hits("/a")) == 1


def test_a_long_answer_arrives_whole_and_says_what_is_left_out(host, site):
    url = site.page("/long", LONG.replace("Beaver", "海狸海狸海狸"))
    head, _, fenced = host.call("browse_url", url=url, max_chars=0).partition("\n<untrusted-")
    assert "offset=" in head
    assert 55_000 < len(fenced) < 60_100


def test_errors_carry_their_hints(host, site):
    assert "Hint: Check the URL" in host.error("research_url", url=f"{site.origin}/missing")
    assert "parameters are: url, query, max_chars" in host.error("research_url", link="x")
    assert "`url`" in host.error("research_url")


def test_the_guard_opens_only_by_the_owners_flag(host, small, make_site):
    private = make_site("127.0.0.2")
    url = private.page("/")
    assert "blocked_address" in host.error("research_url", url=url)
    assert "unknown parameter" in host.error("research_url", url=url, Allow_Private=True)
    assert "blocked_address" in small.error("research_url", url=url)
    assert not private.requests
    assert "hold hands" in small.call("research_url", url=url, allow_private=True)


def test_a_small_offer(small, site):
    names = [tool["name"] for tool in small.tools]
    assert names == ["web_search", "research_url", "browse_url", "browser_task"]
    assert len(small.call("research_url", url=site.page("/long", LONG), max_chars=9000)) < 2200
    refused = site.page("/refused", "No", 403)
    assert small.error("research_url", url=refused).endswith("do not call: fetch_url.")


def test_a_long_browser_run_returns_its_id(small, host, browser):
    browser.plan("slow", running())
    text = small.call("browser_task", task="slow", timeout=3600)
    (run_id,) = browser.runs
    assert f"run_id: {run_id}\n" in text and "still_running: true" in text
    browser.move(run_id, done("Three unread"))
    assert "Three unread" in host.call("browser_status", run_id=run_id, wait=20)


def test_progress_only_rises(host, engine, site):
    engine.finds(*(site.page(f"/{n}") for n in range(3)))
    call = {"name": "web_search", "arguments": {"query": "progress", "read": 3}}
    host.ask("tools/call", call | {"_meta": {"progressToken": "p"}})
    steps = [note["params"]["progress"] for note in host.notifications]
    assert len(steps) > 1 and steps == sorted(set(steps))


def test_a_cancelled_call_ends_in_the_daemon(host, daemon, site):
    id = host.begin("research_url", url=site.route("/stall", lambda e: e.stall()), timeout=45)
    until(lambda: site.hits("/stall"))
    assert "hold hands" in host.call("research_url", url=site.page("/other"))
    host.notify("notifications/cancelled", {"requestId": id})
    until(lambda: daemon.client.status().calls == 1)


def test_garbage_does_not_end_the_session(host):
    host.write(b"\n\xff\xfe not json\r\n[]\n")
    assert host.ask("ping")["result"] == {}


def test_it_starts_the_daemon_and_outlives_it(make_daemon, site):
    daemon, url = make_daemon(start=False), site.page("/a")
    bare = {name: daemon.env[name] for name in ("HOME", "WEBWELL_HOME")}
    with Host(daemon, env=bare) as host:
        assert "hold hands" in host.call("research_url", url=url)
        first = daemon.client.status().pid
        daemon.client.stop_daemon()
        assert "(cached)" in host.call("research_url", url=url)
        assert daemon.client.status().pid != first


@pytest.mark.parametrize("messages", OPENINGS.values(), ids=OPENINGS)
def test_the_opening_is_answered_before_the_sdk_loads_and_as_the_sdk_would(daemon, messages):
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\r\n" for message in messages)
    without = "import sys; sys.modules.update(mcp=None, trio=None); import webwell.__main__"
    early = subprocess.run(
        [sys.executable, "-c", without, "mcp"],
        input=lines,
        env=daemon.env,
        capture_output=True,
        text=True,
    )
    with Host(daemon, greet=False) as late:
        # A first line that is no greeting leaves everything to the SDK.
        late.write(b"\n" + lines.encode())
        expected = [late.answer("a"), late.answer(0)]
    assert [json.loads(line) for line in early.stdout.splitlines()] == expected


def test_the_early_answers_know_the_sdks_versions():
    assert (*opening.VERSIONS, opening.SESSIONLESS) == KNOWN_PROTOCOL_VERSIONS


async def test_a_sessionless_host_goes_on_from_the_early_answers(daemon, site):
    server = StdioServerParameters(command=WEBWELL, args=["mcp"], env=daemon.env)
    async with Client(stdio_client(server, errlog=sys.__stderr__)) as client:
        assert len((await client.list_tools()).tools) == 13
        result = await client.call_tool("research_url", {"url": site.page("/a")})
        assert client.protocol_version == opening.SESSIONLESS
    assert "hold hands" in result.content[0].text


def test_files_serve_as_well_as_pipes(daemon, tmp_path):
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello("1999-01-01")}
    (tmp_path / "in").write_text(json.dumps(request))
    with (tmp_path / "in").open() as source, (tmp_path / "out").open("w") as sink:
        subprocess.run([WEBWELL, "mcp"], stdin=source, stdout=sink, env=daemon.env, check=True)
    answer = json.loads((tmp_path / "out").read_text())
    assert answer["result"]["protocolVersion"] == HANDSHAKE_PROTOCOL_VERSIONS[-1]
