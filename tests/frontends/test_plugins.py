"""The plugins, loaded from their import files and run on asyncio, as Open WebUI does."""

import asyncio
import copy
import inspect
import json
import re
import subprocess
import types

import pytest

from tests.harness.sites import article
from webwell.frontends.gateway.token import load_token
from webwell.frontends.open_webui.filter import find_urls
from webwell.paths import Paths


@pytest.fixture
def exports(webwell, gateway, monkeypatch):
    monkeypatch.setenv("WEBWELL_TOKEN", gateway.token)
    changes = json.loads(webwell("setup", "open-webui", "--url", gateway.url, "--json").stdout)
    with open(changes["changes"][0]["path"]) as tool, open(changes["changes"][1]["path"]) as filter:
        return {"Tools": json.load(tool)[0], "Filter": json.load(filter)[0]}


class Plugin:
    def __init__(self, exports, kind, **valves):
        module = types.ModuleType(f"plugin_{kind}")
        exec(exports[kind]["content"], vars(module))
        self.plugin = getattr(module, kind)()
        self.plugin.valves = self.plugin.Valves(**valves)
        self.events = []

    def run(self, method, *arguments, **named):
        async def emit(event):
            self.events.append(event)

        return asyncio.run(
            getattr(self.plugin, method)(*arguments, **named, __event_emitter__=emit)
        )

    def send(self, content):
        body = self.run("inlet", {"messages": [{"role": "user", "content": content}]})
        return body["messages"][-1]["content"]

    def data(self, kind):
        return [event["data"] for event in self.events if event["type"] == kind]


def test_the_files_meet_open_webuis_rules(exports, gateway):
    for export in exports.values():
        source = export["content"]
        assert export["id"].isidentifier() and export["name"] and export["meta"]["description"]
        assert source.startswith('"""\ntitle: ')
        assert not re.search(r"from (utils|apps|main|config|webwell)|requirements:", source)
        assert gateway.token not in source
    methods = dict(inspect.getmembers(Plugin(exports, "Tools").plugin, inspect.ismethod))
    del methods["__init__"]
    assert methods.keys() == {"web_search", "research_url", "browse_url", "extract_links"}
    for method in methods.values():
        described = re.findall(r":param (\w+):", method.__doc__)
        assert [*described, "__event_emitter__"] == list(inspect.signature(method).parameters)


def test_the_printed_variables_work_in_a_shell(webwell, home, monkeypatch):
    monkeypatch.setenv("WEBWELL_HOME", str(home / "it's $HOME"))
    script = webwell("setup", "Open WebUI").stdout
    script += 'echo "$EXTERNAL_WEB_LOADER_URL $EXTERNAL_WEB_SEARCH_API_KEY"'
    said = subprocess.check_output(["/bin/sh", "-c", script], env={"HOME": str(home)}, text=True)
    assert said == f"http://127.0.0.1:17380/open-webui/loader {load_token(Paths())}\n"
    webwell("setup", "open-webui", "--remove")
    assert not list(home.rglob("*.json"))


def test_the_tool_reads_and_cites(exports, site):
    tool, url = Plugin(exports, "Tools"), site.page("/a")
    assert "hold hands" in tool.run("research_url", url)
    assert [status["done"] for status in tool.data("status")] == [False, True]
    (citation,) = tool.data("citation")
    assert citation["source"]["name"] == "Otters" and citation["metadata"][0]["source"] == url
    assert "hold hands" in citation["document"][0]
    assert "Paragraph 1" not in tool.run("browse_url", url, grep_pattern="Paragraph 2", offset="0")
    assert f"{site.origin}/shop Gift shop" in tool.run("extract_links", url, pattern=None)


def test_the_tool_searches_and_reads_as_json(exports, engine, site):
    urls = [site.page("/a"), site.page("/b")]
    engine.finds(*urls)
    tool = Plugin(exports, "Tools", output="json")
    first, second = json.loads(tool.run("web_search", "plugin", read="1"))["results"]
    assert "hold hands" in first["text"] and second["text"] is None
    assert [citation["metadata"][0]["source"] for citation in tool.data("citation")] == urls


def test_the_tools_errors_say_what_to_do(exports, site):
    refused = Plugin(exports, "Tools").run("research_url", site.page("/no", "", 403))
    assert refused.endswith("do not call: browser_task, fetch_url.")
    assert "--show-token" in Plugin(exports, "Tools", token="wrong").run("research_url", "x")
    elsewhere = Plugin(exports, "Tools", gateway_url=site.origin)
    assert "No Webwell gateway" in elsewhere.run("research_url", "x")
    assert elsewhere.data("status")[-1]["done"]


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("See https://a.example/x.", ["https://a.example/x"]),
        ("(https://a.example/x), or https://a.example/x?!", ["https://a.example/x"]),
        ("[t](https://a.example/O_(film)).", ["https://a.example/O_(film)"]),
        ('[t](https://a.example/Inc. "Title")', ["https://a.example/Inc."]),
        ("[https://a.example](https://b.example)", ["https://a.example", "https://b.example"]),
        ("[a](http://a.example)[b](http://b.example)", ["http://a.example", "http://b.example"]),
        ("<http://a.example> `http://b.example`", ["http://a.example", "http://b.example"]),
        (
            "**https://a.example/x**, _https://b.example_",
            ["https://a.example/x", "https://b.example"],
        ),
        (
            "'https://a.example/it's' “https://b.example”",
            ["https://a.example/it's", "https://b.example"],
        ),
        (
            "请看https://a.example/水獭。谢谢（https://b.example）",
            ["https://a.example/水獭", "https://b.example"],
        ),
        ("看https://a.example/1和http://b.example을", ["https://a.example/1", "http://b.example"]),
        ("https://a.example/wiki/2020年", ["https://a.example/wiki/2020年"]),
        ("[t](https://a.example/2020年)", ["https://a.example/2020年"]),
        ("https://a.example/x، https://a.example/x(see below)", ["https://a.example/x"]),
        ("http://a.example,http://b.example/1,2", ["http://a.example", "http://b.example/1,2"]),
        ("https://a.example/?a[]=1&b=_", ["https://a.example/?a[]=1&b=_"]),
        (
            "https://a.example/2020/https://b.example/",
            ["https://a.example/2020/https://b.example/"],
        ),
        (r"HTTPS://A.example/a\_b—really", ["HTTPS://A.example/a_b"]),
        ("www.a.example/x; me@www.b.example", ["https://www.a.example/x"]),
        ("https:// or http://) or www... or setup.py or ftp://a.example", []),
    ],
)
def test_finding_urls(text, urls):
    assert find_urls(text) == urls


def test_the_search_for_urls_in_a_huge_paste_ends_early():
    assert len(find_urls("".join(f"url(http://a.example/{n})" for n in range(20_000)))) == 500


def test_the_filter_adds_what_the_latest_message_asks_about(exports, site):
    filler = [f"<p>Beaver {n} builds its dam in the spring of year {n}.</p>" for n in range(900)]
    filler.insert(600, "<p>The kingfisher nests in sandy banks.</p>")
    url = site.page("/long", article(extra="".join(filler)))
    question = f"Where does the kingfisher nest? [Source]({url})."
    earlier = [{"role": "user", "content": site.page("/old")}, {"role": "assistant", "content": ""}]
    body = {"messages": [*copy.deepcopy(earlier), {"role": "user", "content": question}]}
    filter = Plugin(exports, "Filter", max_chars=1000)

    *before, latest = filter.run("inlet", body)["messages"]

    assert before == earlier and not site.hits("/old")
    assert "sandy banks" in latest["content"] and latest["content"].endswith(question)
    assert len(latest["content"]) < 2000
    assert filter.data("citation")[0]["metadata"][0]["source"] == url


def test_the_filters_valves(exports, site):
    urls = " ".join(site.page(f"/{n}") for n in range(5))
    assert Plugin(exports, "Filter", enabled=False).send(urls) == urls
    assert Plugin(exports, "Filter", excluded_domains=f"x, {site.origin}/").send(urls) == urls
    assert not site.requests
    parts = [{"type": "text", "text": urls}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    *kept, added = Plugin(exports, "Filter", position="after").send(copy.deepcopy(parts))
    assert kept == parts and "first 3 of 5" in added["text"]
    assert sorted(seen.path for seen in site.requests) == ["/0", "/1", "/2"]


def test_excluded_domains_cover_subdomains_only(exports, site):
    filter = Plugin(exports, "Filter", excluded_domains="*.Bank.example\nbücher.example")
    filter.plugin.valves.gateway_url = site.origin
    filter.send(
        "https://bank.example https://me@WWW.bank.example.:8/ https://xn--bcher-kva.example "
        "https://bank.example\\@other.example https://databank.example"
    )
    assert [json.loads(seen.body)["url"] for seen in site.requests] == ["https://databank.example"]


def test_a_failed_fetch_never_fails_the_chat(exports, site):
    message = f"{site.origin}/missing and {site.page('/a')}"
    sent = Plugin(exports, "Filter").send(message)
    assert "could not be read: The site answered 404" in sent and "hold hands" in sent
    for valves in ({"gateway_url": site.origin}, {"gateway_url": "http://["}, {"token": "é\nx"}):
        filter = Plugin(exports, "Filter", **valves)
        assert filter.send(message).endswith(message)
        assert filter.data("status")[-1]["done"]
    for body in ({}, {"messages": None}, {"messages": [{"role": "user", "content": [None]}]}):
        assert Plugin(exports, "Filter").run("inlet", copy.deepcopy(body)) == body
