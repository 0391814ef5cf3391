import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import trio

from tests.harness.daemons import fails, until
from tests.harness.sites import FRESH, article
from webwell import Client

LONG = "".join(f"<p>Fact {n} is about the bank of river number {n * 7}.</p>" for n in range(800))
CHALLENGE = (
    "<html><head><title>Just a moment...</title></head><body><div id='challenge-running'>"
    "Checking your browser before accessing the site.</div>"
    "<script src='/cdn-cgi/challenge-platform/h/g/orchestrate/chl_page/v1'></script></body></html>"
)


def test_a_page_is_read_and_then_served_from_the_cache(client, site):
    url = site.page("/a", article(extra='<p>See <a href="/b">the survey</a> for more of it.</p>'))
    page = client.research_url(url)
    assert (page.title, page.status, page.content_type) == ("Otters", 200, "text/html")
    assert "See the survey for more" in page.text
    assert "Gift shop" not in page.text
    assert (page.cached, page.total_chars, page.hint) == (False, len(page.text), None)

    again = client.research_url(f" <{url}?utm_source=x#top> ")
    assert (again.cached, again.text, again.fetched_at) == (True, page.text, page.fetched_at)
    (seen,) = site.requests
    assert seen.headers["User-Agent"].startswith("Mozilla/5.0")
    assert seen.headers["Accept"].startswith("text/markdown,text/html")


def test_twenty_clients_cause_one_download(daemon, site):
    def answer(exchange):
        until(lambda: daemon.client.status().calls > 20)
        exchange.reply(article(), headers={"Cache-Control": "no-store"})

    def read(_):
        return Client(autostart=False, home=daemon.home).research_url(url).text

    url = site.route("/", answer)
    with ThreadPoolExecutor(20) as threads:
        (text,) = set(threads.map(read, range(20)))
    assert "hold hands" in text
    assert len(site.requests) == 1


async def test_a_shared_download_outlives_the_caller_that_began_it(daemon, site):
    release = threading.Event()
    url = site.route("/", lambda exchange: release.wait(30) and exchange.reply(article()))

    async def impatient():
        with fails("timeout"):
            await client.research_url(url, timeout=1)
        release.set()

    async with daemon.async_client() as client, trio.open_nursery() as nursery:
        nursery.start_soon(impatient)
        await trio.sleep(0.05)
        assert "hold hands" in (await client.research_url(url)).text
    assert len(site.requests) == 1


@pytest.mark.parametrize("headers", [{}, {"Cache-Control": "no-cache"}, {"Expires": "0"}])
def test_a_changed_page_is_never_served_as_fresh(client, site, headers):
    for words in ("The first edition.", "The second edition."):
        page = client.research_url(site.page("/", article(words), headers=headers))
        assert words in page.text
        assert not page.cached


@pytest.mark.parametrize(
    ("sent", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_an_expired_page_is_revalidated(client, site, sent, asked):
    mark = "Mon, 01 Jan 2024 00:00:00 GMT"

    def answer(exchange):
        if exchange.headers[asked] == mark:
            return exchange.start(304, FRESH | {"Content-Type": None})
        exchange.reply(article(), headers={sent: mark})

    url = site.route("/", answer)
    pages = [client.research_url(url) for _ in range(3)] + [client.research_url(url, fresh=True)]
    assert [page.cached for page in pages] == [False, True, True, True]
    assert len({page.text for page in pages}) == 1
    assert [seen.headers[asked] for seen in site.requests] == [None, mark, mark]


@pytest.mark.parametrize(("status", "headers"), [(404, {}), (200, {"Cache-Control": "no-store"})])
def test_a_copy_known_to_be_outdated_is_not_served_again(client, site, status, headers):
    client.research_url(url := site.page("/", article("The old text.")))
    site.page("/", article("The new text."), status, headers)
    client.fetch_url(url, fresh=True)
    assert "The new text" in client.fetch_url(url).text


@pytest.mark.parametrize("trouble", ["503", "reset", "hang"])
def test_the_stored_copy_stands_in_for_a_failing_site(client, site, trouble):
    client.research_url(url := site.page("/", headers={}))
    failures = {
        "503": lambda exchange: exchange.reply("Down", 503),
        "reset": lambda exchange: exchange.request.close(),
        "hang": lambda exchange: exchange.stall(),
    }
    site.route("/", failures[trouble])
    page = client.research_url(url, timeout=3)
    assert (page.stale, page.cached, page.status) == (True, True, 200)
    assert "hold hands" in page.text
    assert " old." in page.hint


def test_a_redirect_and_its_target_share_one_copy(client, site):
    target = site.page("/target")
    first, second = site.redirect("/1", target, 301), site.redirect("/2", target, 302)
    pages = [client.research_url(url) for url in (first, first, target, second)]
    assert [(page.final_url, page.cached) for page in pages[1:]] == [(target, True)] * 3
    assert (len(site.hits("/1")), len(site.hits("/target"))) == (1, 1)
    site.redirect("/2", site.page("/moved", article("Somewhere else now.")))
    assert "Somewhere else" in client.research_url(second).text


def test_what_a_redirects_cookie_unlocks_is_not_the_page_for_everyone(client, site):
    def account(exchange):
        words = "Your balance is 42." if exchange.headers["Cookie"] else "Nothing to see here."
        exchange.reply(article(words), headers=FRESH)

    url = site.route("/account", account)
    link = site.redirect("/link", url, headers=FRESH | {"Set-Cookie": "id=1"})
    pages = [client.research_url(each) for each in (link, url, link, url)]
    assert ["balance" in page.text for page in pages] == [True, False, True, False]
    assert [(page.cached, page.final_url) for page in pages[2:]] == [(True, url)] * 2


@pytest.mark.parametrize("change", ["moved", "gone"])
def test_a_change_seen_by_one_url_holds_for_the_others(client, site, change):
    client.research_url(start := site.redirect("/a", target := site.page("/b"), 301))
    if change == "moved":
        site.redirect("/b", site.page("/c", article("The new text.")), 301)
    else:
        site.page("/b", "The new text.", 410)
    client.fetch_url(target if change == "moved" else start, fresh=True)
    assert all("The new text" in client.fetch_url(url).text for url in (start, target))


@pytest.mark.parametrize("event", ["put", "clear"])
def test_a_download_that_was_overtaken_is_neither_joined_nor_stored(client, site, event):
    release = threading.Event()
    url = site.route("/", lambda e: release.wait(30) and e.reply(article("Old."), 200, FRESH))
    with ThreadPoolExecutor() as threads:
        threads.submit(client.research_url, url)
        until(lambda: site.requests)
        site.page("/", article("The new text."), headers={"Cache-Control": "no-store"})
        client.fetch_url(url, "PUT") if event == "put" else client.clear_cache(all=True)
        assert "The new text" in client.research_url(url).text
        release.set()
    assert client.get_cache_stats().pages == 0


def test_the_stored_copy_stands_in_all_through_a_pause_for_maintenance(client, site):
    client.research_url(url := site.page("/", headers={}))
    site.page("/", "Back soon", 503, {"Retry-After": "600"})
    assert [client.research_url(url).stale for _ in range(2)] == [True, True]
    assert len(site.requests) == 2


def test_a_meta_refresh_is_followed(client, site):
    site.page("/end")
    url = site.page("/", '<meta http-equiv="Refresh" content="0;URL=/end">Redirecting')
    assert client.research_url(url).final_url == f"{site.origin}/end"


@pytest.mark.parametrize("status", [403, 404, 500])
def test_an_error_status_is_raised_and_not_stored(client, site, status):
    with fails("http_status", str(status)):
        client.research_url(site.page("/", status=status))
    assert client.get_cache_stats().pages == 0


@pytest.mark.parametrize(("status", "code"), [(200, "unreadable"), (403, "http_status")])
def test_a_bot_challenge_is_reported_and_not_stored(client, site, status, code):
    with fails(code, "bot challenge.*browser_task"):
        client.research_url(site.page("/", CHALLENGE, status))
    assert client.get_cache_stats().pages == 0


def test_an_empty_page_says_so(client, site):
    page = client.research_url(site.page("/", ""))
    assert (page.text, page.hint) == ("", "The document holds no text.")


def test_a_script_only_shell_names_the_browser(client, site):
    shell = '<html><body><div id="root"></div><script src="/app.js"></script></body></html>'
    page = client.research_url(site.page("/", shell))
    assert page.spa_suspected
    assert "browser_task" in page.hint


def test_a_long_page_is_fitted_and_says_so(client, site):
    url = site.page("/", article(extra=LONG))
    whole = client.research_url(url, max_chars=0)
    assert len(client.research_url(url).text) <= 16_000 < len(whole.text)

    page = client.research_url(url, query="river number 2877", max_chars=500)
    assert "Fact 411 is about the bank of river number 2877." in page.text
    assert (page.compacted, page.total_chars) == (True, len(whole.text))
    assert 0 < page.compaction.kept_chars <= len(page.text) <= 500

    cut = client.research_url(url, max_chars=500, compact=False)
    assert whole.text.startswith(cut.text[:300])
    assert not cut.compacted
    assert "browse_url" in cut.hint


def test_page_text_carries_no_escapes_or_tags(client, site):
    hidden = "A\x1b[2Jb&#27;[31mc\U000e0049&#xE0049;d and so on."
    page = client.research_url(site.page("/", article(hidden, title=hidden)))
    assert not {"\x1b", "\U000e0049"} & set(page.text + page.title)


def test_limits_hold_across_clients_and_redirects(make_daemon, site):
    daemon = make_daemon({"limits": {"host_rate": 0.01, "host_burst": 3}})
    daemon.client.research_url(site.redirect("/r", site.page("/a")))
    with fails("rate_limited", "Try again in"):
        daemon.client.research_url(site.redirect("/s", site.page("/b")))
    other = daemon.cli("read", site.page("/c"))
    assert "rate_limited" in other.stderr
    assert daemon.client.research_url(f"{site.origin}/a").cached
    assert [seen.path for seen in site.requests] == ["/r", "/a", "/s"]


def test_retry_after_is_obeyed(client, site):
    with fails("http_status", "429"):
        client.research_url(site.page("/", "Slow down", 429, {"Retry-After": "2"}))
    with fails("rate_limited"):
        client.research_url(site.page("/next"), timeout=0.2)
    client.research_url(site.page("/next"))
    assert all(b.at - a.at >= 2 for a, b in itertools.pairwise(site.requests))
