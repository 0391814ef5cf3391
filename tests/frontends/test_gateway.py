import json
import socket

import httpx
import httpx2
import jsonschema
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.frontends.servers import Gateway, hello
from tests.harness.daemons import until
from tests.harness.sites import article
from webwell.calls import TOOLS
from webwell.frontends.gateway.bodies import MOST_BYTES
from webwell.frontends.gateway.token import token_file
from webwell.paths import Paths

ROUTES = ["/mcp", "/openapi.json", "/tools/get_cache_stats", "/open-webui/loader", "/nothing"]
STREAMS = {"Accept": "application/json, text/event-stream"}


def code(response):
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.parametrize("route", ROUTES)
def test_no_request_gets_in_without_the_token(gateway, route):
    request = gateway.http.build_request("POST", route, params={"token": gateway.token})
    del request.headers["Authorization"]
    assert code(gateway.http.send(request)) == (401, "unauthorized")
    token = gateway.token.encode()
    for wrong in (b"Bearer", b"Bearer " + token[:-1], b"Basic " + token, token, b"Bearer \xff"):
        response = gateway.http.post(route, headers={"Authorization": wrong})
        assert code(response) == (401, "unauthorized")


@pytest.mark.parametrize("route", ROUTES)
def test_foreign_hosts_and_origins_are_refused(gateway, route):
    for host in ("evil.example", "localhost.evil.example", "localhost:1@evil.example", "10.0.0.1"):
        assert code(gateway.http.post(route, headers={"Host": host})) == (421, "foreign_host")
    for origin in ("https://evil.example", "null", "", "http://127.0.0.1:1", f"{gateway.url}.evil"):
        response = gateway.http.post(route, headers={"Origin": origin})
        assert code(response) == (403, "foreign_origin")


@pytest.mark.parametrize("host", ["LOCALHOST", "localhost.:9", "[::1]:9", "host.docker.internal:9"])
def test_this_machines_names_are_known(gateway, host):
    assert gateway.http.get("/openapi.json", headers={"Host": host}).status_code == 200


def test_the_owner_can_add_names_and_narrow_the_offer(daemon):
    options = (
        "--allow-host",
        "http://Desk.example:1/",
        "--allow-origin",
        "https://Chat.example:443/",
    )
    with Gateway(daemon, *options, "--tools", "small") as gateway:
        places = {"Host": "desk.example:8", "Origin": "https://chat.example"}
        response = gateway.http.get("/openapi.json", headers=places)
        assert response.headers["Access-Control-Allow-Origin"] == "https://chat.example"
        assert "/tools/fetch_url" not in response.json()["paths"]
        widened = gateway.http.post("/tools/get_cache_stats?tools=get_cache_stats")
        assert code(widened) == (400, "bad_request")
        preflight = places | {"Access-Control-Request-Method": "POST"}
        assert httpx.options(f"{gateway.url}/mcp", headers=preflight).status_code == 200
        assert httpx.post(f"{gateway.url}/mcp", headers=places).status_code == 401


def test_the_token_is_private_and_lasts(webwell):
    token = webwell("http", "--show-token").stdout.strip()
    file = token_file(Paths())
    assert len(token) >= 32 and file.stat().st_mode & 0o777 == 0o600
    file.write_bytes(b"\xef\xbb\xbf" + token.encode() + b"\r\n")
    file.chmod(0o644)
    assert json.loads(webwell("http", "--show-token", "--json").stdout) == {"token": token}
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_text("\n")
    assert "Delete it" in webwell("http", status=1).stderr


def test_it_listens_on_loopback_and_names_a_taken_port(gateway, webwell):
    assert gateway.url.startswith("http://127.0.0.1:")
    assert "in use" in webwell("http", "--port", gateway.port, status=1).stderr


def test_results_match_the_openapi_document(gateway, site):
    document = gateway.http.get("/openapi.json").json()
    operations = {path: item["post"] for path, item in document["paths"].items()}
    # Open WebUI makes a tool of each operationId, and shows the model any declared parameter.
    assert [op["operationId"] for op in operations.values() if "operationId" in op] == list(TOOLS)
    assert not any("parameters" in operation for operation in operations.values())
    assert "allow_private" not in json.dumps(document)
    url = site.page("/a")
    for path, body, outcome in [
        ("/tools/research_url", {"url": url}, "200"),
        ("/tools/extract_links", {"url": url}, "200"),
        ("/tools/search_cached_content", {"query": "otters"}, "200"),
        ("/tools/browser_status", {}, "200"),
        ("/tools/browse_url", {"url": f"{site.origin}/missing"}, "default"),
        ("/open-webui/loader", {"urls": [url]}, "200"),
    ]:
        schema = operations[path]["responses"][outcome]["content"]["application/json"]["schema"]
        answer = gateway.http.post(path, json=body).json()
        jsonschema.validate(answer, schema | {"components": document["components"]})


def test_forms_of_an_answer(gateway, site):
    body = {"url": site.page("/a")}
    assert gateway.call("research_url", **body).json()["title"] == "Otters"
    assert gateway.http.post("/tools/research_url?as=text", json=body).text.startswith("Source: ")
    both = gateway.http.post("/tools/research_url?as=both", json=body).json()
    assert both["result"]["text"] in both["text"]


def test_a_model_cannot_open_the_guard_or_reach_the_owners_calls(gateway, make_site):
    private = make_site("127.0.0.2")
    url = private.page("/")
    assert code(gateway.call("fetch_url", url=url)) == (403, "blocked_address")
    assert code(gateway.call("fetch_url", url=url, ALLOW_PRIVATE=1)) == (400, "bad_request")
    assert code(gateway.call("status")) == code(gateway.call("read_saved")) == (400, "bad_request")
    assert not private.requests


@pytest.mark.parametrize("body", [b"[]", b"{", b"url=x", b'{"max_urls":"\xff"}', b"[" * 100_000])
def test_a_bad_body_is_named(gateway, body):
    response = gateway.http.post("/tools/get_cache_stats", content=body)
    assert code(response) == (400, "bad_request") and "JSON object" in response.text


@pytest.mark.parametrize("body", [b"", b"\xef\xbb\xbf{}\r\n"])
def test_bodies_as_shells_send_them(gateway, body):
    assert "pages" in gateway.http.post("/tools/get_cache_stats", content=body).json()


@pytest.mark.parametrize("route", ["/tools/get_cache_stats", "/mcp"])
def test_bodies_are_bounded(gateway, route):
    chunks = iter([b" " * MOST_BYTES, b" "])
    assert gateway.http.post(route, content=chunks, headers=STREAMS).status_code == 413


def test_hanging_up_cancels_the_call(gateway, daemon, site):
    body = json.dumps({"url": site.route("/stall", lambda e: e.stall()), "timeout": 45})
    with socket.create_connection(("127.0.0.1", gateway.port)) as caller:
        caller.sendall(
            f"POST /tools/research_url HTTP/1.1\r\nHost: localhost\r\n"
            f"Content-Length: {len(body)}\r\n"
            f"Authorization: Bearer {gateway.token}\r\n\r\n{body}".encode()
        )
        until(lambda: site.hits("/stall"))
    until(lambda: daemon.client.status().calls == 1)


def test_mcp_cancels_over_http(gateway, daemon, site):
    first = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello()}
    session = gateway.http.post("/mcp", json=first, headers=STREAMS).headers["Mcp-Session-Id"]
    headers = STREAMS | {"Mcp-Session-Id": session}

    def notify(method, **params):
        message = {"jsonrpc": "2.0", "method": f"notifications/{method}", "params": params}
        gateway.http.post("/mcp", json=message, headers=headers).raise_for_status()

    notify("initialized")
    arguments = {"url": site.route("/stall", lambda e: e.stall()), "timeout": 45}
    params = {"name": "research_url", "arguments": arguments}
    call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params}
    with gateway.http.stream("POST", "/mcp", json=call, headers=headers):
        until(lambda: site.hits("/stall"))
        notify("cancelled", requestId=2)
        until(lambda: daemon.client.status().calls == 1)


async def test_the_sessionless_protocol_that_open_webui_speaks(gateway, site):
    async with (
        httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {gateway.token}"}, timeout=60
        ) as http,
        Client(streamable_http_client(f"{gateway.url}/mcp", http_client=http)) as client,
    ):
        assert client.protocol_version >= "2026-07-28"
        result = await client.call_tool("research_url", {"url": site.page("/a")})
    assert "hold hands" in result.content[0].text


@pytest.mark.parametrize(("count", "expected"), [(2, 2), ("1", 1), (500, 7), (0, 5), (None, 5)])
def test_external_search(gateway, engine, count, expected):
    engine.finds(*(f"https://site{n}.example/" for n in range(7)))
    hits = gateway.http.post("/open-webui/search", json={"query": "seven", "count": count}).json()
    assert hits[0] == {
        "link": "https://site0.example/",
        "title": "Result 1",
        "snippet": "A snippet",
    }
    assert len(hits) == expected


def test_one_bad_url_does_not_lose_a_batch(gateway, site, make_site):
    odd = site.redirect("/old", site.page("/new")).replace("http", "HTTP") + "?a=b c#top"
    long = site.page("/long", article(extra="".join(f"<p>Dam {n} holds.</p>" for n in range(9000))))
    private = make_site("127.0.0.2").page("/")
    urls = [f"{site.origin}/missing", odd, "", None, private, "file:///etc/passwd", long]

    first, second = gateway.http.post("/open-webui/loader", json={"urls": urls}).json()

    assert first["metadata"] == {"source": odd, "title": "Otters"}
    assert first["page_content"].startswith("# Otters")
    assert second["metadata"]["source"] == long
    assert second["page_content"].startswith("[Kept ") and len(second["page_content"]) < 60_100
