import itertools
import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest

from tests.harness import engines
from tests.harness.daemons import Daemon, fails, until
from tests.harness.engines import DuckDuckGo, png, result, results_page
from tests.harness.sites import Site, article
from webwell import Client
from webwell.messages.search import WebSearch


@pytest.fixture(scope="module")
def engine():
    site = Site()
    yield DuckDuckGo(site)
    site.close()


@pytest.fixture(scope="module")
def daemon(tmp_path_factory, engine):
    daemon = Daemon(tmp_path_factory.mktemp("d"), engine.config).start()
    yield daemon
    daemon.stop()
    assert "Traceback" not in daemon.log.read_text()


@pytest.fixture(autouse=True)
def unused_engine(engine):
    engine.answer(engines.EMPTY)
    engine.site.requests.clear()


def searxng(site, results=(), **more):
    body = json.dumps({"results": list(results), **more})
    site.page("/search", body, headers={"Content-Type": "application/json"})
    return {"searxng_url": site.origin}


def test_results_are_unwrapped_without_adverts_or_duplicates(client, engine):
    url = "https://a.example/c%2B%2B?q=a%26b%20c#x"
    engine.answer(
        results_page(
            result("https://shop.example/", classes="result--ad"),
            result("https://duckduckgo.com/y.js?ad=1"),
            result(url, "Vec<T> \x1b[0m& more", "Use <b> tags"),
            result("http://www.a.example/c%2B%2B?q=a%26b%20c&utm_source=x"),
            result("javascript:alert(1)", wrap=False),
            result("https://b.example/", wrap=False),
            result("https://c.example/"),
        )
    )
    found = client.web_search("vectors", max_results=2)
    assert [(r.url, r.title, r.snippet) for r in found.results] == [
        (url, "Vec<T> [0m& more", "Use <b> tags"),
        ("https://b.example/", "A title", "A snippet"),
    ]
    assert (found.engine, found.current_date) == ("duckduckgo", date.today().isoformat())
    assert "research_url" in found.hint
    assert "Cite" in found.hint


@pytest.mark.parametrize(
    ("call", "sent"),
    [
        ({}, {"kp": "-1", "l": "wt-wt"}),
        ({"safe_search": "Strict", "region": "en-GB"}, {"kp": "1", "l": "uk-en"}),
        ({"region": "pt-br", "time_range": "null"}, {"kp": "-1", "l": "br-pt"}),
        ({"safe_search": "off", "time_range": "week"}, {"kp": "-2", "l": "wt-wt", "df": "w"}),
    ],
)
def test_options_reach_the_engine(client, engine, call, sent):
    client.web_search("otters", **call)
    assert engine.searches[0].params == {"q": "otters"} | sent


@pytest.mark.parametrize(
    "query", ["https://a.example/b", " <www.a.example> ", "sqlite.org/wal.html"]
)
def test_a_url_is_no_query(client, engine, query):
    for search in (client.web_search, client.image_search):
        with fails("bad_request", "research_url"):
            search(query)
    assert not engine.site.requests


@pytest.mark.parametrize(
    ("query", "sent"),
    [(q, q) for q in ("node.js", "ASP.NET", "site:a.com", "site:a.com/b c", "node.js/express")]
    + [("css !important", 'css "!important"'), ('"a !b c"', '"a !b c"')],
)
def test_ordinary_queries(client, engine, query, sent):
    client.web_search(query)
    assert engine.searches[0].params["q"] == sent


def test_equal_searches_share_one_request(client, engine):
    engine.finds("https://a.example/", "https://b.example/")
    with ThreadPoolExecutor(5) as threads:
        list(threads.map(client.web_search, ["sea otters"] * 5))
    again = client.web_search(" Sea  OTTERS ", max_results=1)
    assert (again.cached, len(again.results), len(engine.searches)) == (True, 1, 1)
    assert not client.web_search("sea otters", safe_search="strict").cached


@pytest.mark.parametrize("status", [200, 202])
def test_no_results_is_an_answer(client, engine, status):
    engine.answer(engines.EMPTY, status)
    found = client.web_search("captcha anomaly")
    assert (found.results, "no results" in found.hint) == ([], True)


@pytest.mark.parametrize("page", [engines.CHANGED, ""])
def test_changed_markup_is_not_no_results(client, engine, page):
    engine.answer(page)
    with fails("unreadable", "not understood"):
        client.web_search("otters")


def test_an_impatient_caller_does_not_fail_a_patient_one(client, engine):
    client.web_search("so that the worker has loaded ddgs")
    engine.site.requests.clear()
    page = results_page(result("https://a.example/"))
    engine.site.route("/html/", lambda exchange: exchange.stall(2) or exchange.reply(page))
    with ThreadPoolExecutor() as threads:
        threads.submit(client.web_search, "otters", timeout=1.5)
        until(lambda: engine.searches)
        assert client.web_search("otters").results


def test_a_slow_engine_times_out(client, engine):
    engine.site.route("/html/", lambda exchange: exchange.stall(3))
    with fails("timeout"):
        client.web_search("otters", timeout=0.5)


@pytest.mark.parametrize(("page", "status"), [(engines.CHALLENGE, 202), ("", 429)])
def test_a_blocked_engine_rests(make_daemon, engine, page, status):
    client = make_daemon(engine.config).client
    engine.answer(page, status)
    for query in ("one", "two"):
        with fails("search_blocked", r"for \d+ seconds.*search\.engines"):
            client.web_search(query)
    assert len(engine.searches) == 1


def test_the_next_listed_engine_is_tried_with_the_settings(make_daemon, engine, site):
    listed = searxng(site, [{"url": f"https://{n}.example/", "title": "T"} for n in "abc"])
    listed |= {"engines": ["DuckDuckGo", "searxng"], "safe_search": "strict", "max_results": 2}
    client = make_daemon({"search": engine.config["search"] | listed}).client
    engine.answer(engines.CHALLENGE, 202)
    found = client.web_search("otters", time_range="year", region="de-de")
    assert (found.engine, len(found.results)) == ("searxng", 2)
    assert site.requests[0].params == {
        "q": "otters",
        "format": "json",
        "categories": "general",
        "safesearch": "2",
        "language": "de-DE",
        "time_range": "year",
    }
    searxng(site)
    assert client.web_search("nothing").results == []
    searxng(site, unresponsive_engines=[["google", "CAPTCHA"]])
    with fails("search_blocked"):
        client.web_search("again")


def test_a_strict_search_never_goes_to_an_engine_that_would_ignore_it(make_daemon, site):
    # All that this daemon sends ends at the site, which plays a proxy that refuses.
    config = {"search": {"engines": ["yahoo", "wikipedia"]}, "network": {"proxy": site.origin}}
    client = make_daemon(config).client
    with fails("bad_request", "strict"):
        client.web_search("otters", safe_search="strict")
    assert not site.requests
    with fails("network"):
        client.web_search("otters")
    assert {seen.target for seen in site.requests} == {
        "search.yahoo.com:443",
        "en.wikipedia.org:443",
    }


def test_six_clients_keep_the_interval(make_daemon, engine, site):
    daemon = make_daemon(engine.config | {"limits": {"search_interval": 0.25}})
    engine.finds("https://a.example/")
    engine.finds_images(site.page("/i", png(1)))

    def search(n):
        client = Client(autostart=False, home=daemon.home)
        return (client.image_search if n < 2 else client.web_search)(f"query {n}")

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(search, range(6)))
    assert len(engine.site.requests) == 8
    assert all(b.at - a.at >= 0.25 for a, b in itertools.pairwise(engine.site.requests))


def test_search_and_read(client, engine, site, make_site):
    refused = make_site("127.0.0.2")
    shared = "Sea otters have the densest fur of any animal on earth."
    filler = "".join(f"<p>Filler {n} tells of ships and harbours.</p>" for n in range(200))
    engine.finds(
        site.page("/a", article(shared, extra=filler + "<p>Otter fur traps warm air.</p>")),
        refused.page("/"),
        site.route("/slow", lambda exchange: exchange.stall()),
        site.page("/gone", status=404),
        site.page("/b", article(shared, extra=filler + "<p>Otter fur was once traded.</p>")),
        site.page("/unread"),
    )
    steps = []
    request = WebSearch("otter fur", max_results=6, read=5, max_chars=900)
    found = client.call(request, steps.append)
    errors = [r.error and r.error.partition(":")[0] for r in found.results]
    assert errors == [None, "blocked_address", "timeout", "http_status", None, None]
    first, last = found.results[0].text, found.results[4].text
    assert "traps warm air" in first
    assert "once traded" in last
    assert (first + last).count(shared) == 1
    assert len(first + last) <= 900
    assert (refused.connections, site.hits("/unread")) == (0, [])
    assert steps[-1].done > steps[0].done
    assert len({step.id for step in steps}) == 1
    assert client.research_url(found.results[0].url).cached


def test_images(client, engine, site, make_site):
    refused = make_site("127.0.0.2")
    engine.finds_images(
        site.page("/page.png", "<html>no image</html>", headers={"Content-Type": "image/png"}),
        refused.page("/", png(9)),
        site.redirect("/out", refused.origin),
        site.page("/a%2Fb.exe", png(1)),
        site.page("/same", png(1)),
        site.page("/huge", png(2) + bytes(11 << 20)),
        site.page("/gif", b"GIF89a" + bytes(20)),
        site.page("/unused", png(3)),
    )
    found = client.image_search("otters", max_results=2, safe_search="off")
    paths = [Path(image.path) for image in found.images]
    assert [path.suffix for path in paths] == [".png", ".gif"]
    assert (paths[0].read_bytes(), paths[0].stat().st_mode & 0o777) == (png(1), 0o600)
    assert found.images[1].source_url == "https://gallery.example/7"
    assert (refused.connections, site.hits("/unused")) == (0, [])
    (listing,) = engine.site.hits("/i.js")
    assert (listing.params["p"], listing.headers["Cookie"]) == ("-1", "s=1")

    assert client.get_cache_stats().images == 2
    assert client.clear_cache(all=True).images_removed == 2
    assert not paths[0].exists()


def test_the_image_folder_spares_the_answer_and_names_its_faults(make_daemon, engine, site):
    daemon = make_daemon(engine.config | {"cache": {"images_max_size": 100}})
    engine.finds_images(*(site.page(f"/{n}", png(n)) for n in range(3)))
    daemon.paths.images.touch()
    with fails("busy", "images"):
        daemon.client.image_search("otters")
    daemon.paths.images.unlink()
    images = daemon.client.image_search("otters").images
    assert [Path(image.path).exists() for image in images] == [True] * 3


def test_the_commands(daemon, client, engine, site):
    engine.finds(url := site.page("/a"))
    engine.finds_images(site.page("/i", png(1)))
    printed = daemon.cli("search", "otter", "hands", "--read", 1).stdout
    assert printed.startswith(f"1. Result 1\n{url}\n")
    assert "hold hands" in printed
    path, source, title = daemon.cli("images", "otter").stdout.rstrip().split("\t")
    assert (Path(path).read_bytes(), source, title) == (
        png(1),
        "https://gallery.example/1",
        "Image 1",
    )


@pytest.mark.skipif("LIVE_ENGINES" not in os.environ, reason="set LIVE_ENGINES to ask real engines")
@pytest.mark.parametrize("name", os.environ.get("LIVE_ENGINES", "duckduckgo").split(","))
def test_live(make_daemon, name):
    live = {"engines": [name], "duckduckgo_url": "https://html.duckduckgo.com/html/"}
    config = {"search": live, "limits": {"search_interval": 2.0}}
    client = make_daemon(config, {"PYTHONPATH": ""}).client
    found = client.web_search("sea otter", read=2)
    assert any("otter" in (result.text or "").lower() for result in found.results)
    if name == "duckduckgo":
        assert client.image_search("sea otter", max_results=1).images
