import gzip
import zlib

import brotli
import psutil
import pytest
import trio

from tests.harness.daemons import fails
from tests.harness.sites import article

TEXT = {"Content-Type": "text/plain"}
CAP = 6 << 20


@pytest.fixture(scope="module")
def gigabyte():
    """1 GiB of one letter, in gzip. After a full flush each block compresses alike."""
    packer = zlib.compressobj(9, wbits=31)
    block = b"a" * (1 << 20)
    first = packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)) * 1023


def endless(start, headers):
    def answer(exchange):
        exchange.start(200, headers)
        exchange.wfile.write(start)
        while not exchange.stall(0):
            exchange.wfile.write(b"more and more\n" * 5000)

    return answer


@pytest.mark.parametrize("coding", ["gzip", "gzip, gzip", "gzip, br"])
def test_a_bomb_is_cut_at_the_cap(make_daemon, site, gigabyte, coding):
    daemon = make_daemon()
    outer = {"gzip": bytes, "gzip, gzip": gzip.compress, "gzip, br": brotli.compress}[coding]
    url = site.page("/", outer(gigabyte), headers=TEXT | {"Content-Encoding": coding})
    page = daemon.client.fetch_url(url, max_chars=0)
    assert page.truncated
    assert page.text == "a" * CAP
    assert "first 6 MB" in page.hint
    supervisor = psutil.Process(daemon.process.pid)
    assert all(p.memory_info().rss < 400 << 20 for p in [supervisor, *supervisor.children()])
    assert daemon.client.status().restarts["workers"] == 0


@pytest.mark.parametrize(
    ("coding", "encode"),
    [("GZIP", gzip.compress), ("br", brotli.compress), ("deflate", zlib.compress), ("none", bytes)],
)
def test_content_codings(client, site, coding, encode):
    url = site.page("/", encode(article().encode()), headers={"Content-Encoding": coding})
    assert "hold hands" in client.research_url(url).text


@pytest.mark.parametrize(("coding", "encode"), [("gzip", gzip.compress), ("br", brotli.compress)])
def test_half_a_compressed_body_is_not_taken_for_the_page(client, site, coding, encode):
    body = encode(" ".join(map(str, range(20_000))).encode())
    with fails("network", "ends early"):
        client.fetch_url(site.page("/", body[: len(body) // 2], 200, {"Content-Encoding": coding}))


def test_gzip_streams_end_to_end_and_bare_deflate(client, site):
    bodies = {
        "gzip": gzip.compress(b"a") + gzip.compress(b"b"),
        "deflate": zlib.compress(b"ab", wbits=-15),
    }
    for coding, body in bodies.items():
        url = site.page("/", body, headers=TEXT | {"Content-Encoding": coding})
        assert client.fetch_url(url).text == "ab"


def test_a_location_sent_twice(client, site):
    twice = {"Location": "/end", "location": site.page("/end")}
    assert client.research_url(site.page("/", "", 302, twice)).status == 200


def test_a_body_that_cannot_be_decoded(client, site):
    with fails("unreadable", "gzip"):
        client.research_url(site.page("/", "not gzip", headers={"Content-Encoding": "gzip"}))


def test_an_endless_page_comes_back_truncated(client, site):
    page = client.fetch_url(site.route("/", endless(b"", TEXT)), compact=False)
    assert (page.truncated, page.total_chars) == (True, CAP)


@pytest.mark.parametrize(("start", "limit"), [(b"%PDF-1.7\n", "32 MB"), (b"\xff\xd8\xff", "10 MB")])
def test_an_endless_pdf_or_image_is_too_large(client, site, start, limit):
    with fails("too_large", limit):
        client.fetch_url(site.route("/", endless(start, TEXT)))


def test_an_endless_redirect_body_is_not_read(client, site):
    def redirect(exchange):
        exchange.start(302, {"Location": site.page("/end")})
        exchange.stall()

    assert client.research_url(site.route("/", redirect)).final_url.endswith("/end")


async def test_a_slow_drip_times_out_while_others_are_served(daemon, site, make_site):
    def drip(exchange):
        exchange.start()
        while not exchange.stall(0.05):
            exchange.wfile.write(b".")

    async def wait_for_drip(n):
        with fails("timeout"):
            await client.research_url(site.route(f"/{n}", drip), timeout=1.5)

    async with daemon.async_client() as client, trio.open_nursery() as nursery:
        for n in range(8):
            nursery.start_soon(wait_for_drip, n)
        assert (await client.research_url(make_site().page("/"))).status == 200


def test_five_redirects_are_followed_and_a_loop_is_not(client, site):
    for n in range(5):
        site.redirect(f"/{n}", f"/{n + 1}")
    site.page("/5")
    assert client.research_url(f"{site.origin}/0").final_url == f"{site.origin}/5"
    with fails("too_many_redirects"):
        client.research_url(site.redirect("/loop", "/loop"))
    assert len(site.hits("/loop")) == 6


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"\x00\x1b[2J nonsense\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n<p>half",
    ],
)
def test_a_broken_answer_is_an_error_and_is_not_stored(client, site, answer):
    def broken(exchange):
        exchange.wfile.write(answer)
        exchange.close_connection = True

    with fails("network") as caught:
        client.research_url(site.route("/", broken))
    assert "\x1b" not in caught.value.message
    assert client.get_cache_stats().pages == 0


def test_a_connection_that_the_site_drops_on_reuse_is_replaced(client, site):
    def once(exchange):
        if getattr(exchange, "used", False):
            exchange.close_connection = True
        else:
            exchange.used = True
            exchange.reply(article())

    url = site.route("/", once)
    assert [client.research_url(url).stale for _ in range(3)] == [False] * 3
