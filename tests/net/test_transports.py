"""HTTPS, HTTP/2 and proxies."""

import select
import socket
import ssl
from urllib.parse import urlsplit

import pytest
import trio
import trustme
from hypercorn.config import Config
from hypercorn.trio import serve

from tests.harness.daemons import Daemon, fails
from tests.harness.sites import article

AUTHORITY = trustme.CA()


def tls_for(name, authority=AUTHORITY):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return context


@pytest.fixture(scope="module")
def trust(tmp_path_factory):
    path = tmp_path_factory.mktemp("ca") / "ca.pem"
    AUTHORITY.cert_pem.write_to_path(path)
    return {"SSL_CERT_FILE": str(path)}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory, trust):
    daemon = Daemon(tmp_path_factory.mktemp("d"), env=trust).start()
    daemon.names({"good.test": [["127.0.0.1"]], "other.test": [["127.0.0.1"]]})
    yield daemon
    daemon.stop()


@pytest.fixture
def proxy(make_site):
    def relay(exchange):
        if exchange.command != "CONNECT":
            return exchange.reply(article("By way of the proxy."))
        port = urlsplit(f"//{exchange.path}").port
        with socket.create_connection(("127.0.0.1", port)) as onward:
            exchange.start()
            ends = {onward: exchange.request, exchange.request: onward}
            while ready := select.select(ends, [], [], 30)[0]:
                if not (data := ready[0].recv(65536)):
                    break
                ends[ready[0]].sendall(data)
        exchange.close_connection = True

    # On an address that the guard refuses as a site: the owner's proxy is exempt.
    proxy = make_site("127.0.0.4")
    proxy.fallback = relay
    return proxy


def test_https_connections_are_reused_but_not_across_names(client, make_site):
    site = make_site(tls=tls_for("good.test"))
    for path in ("/a", "/b", "/c"):
        site.page(path)
        assert "hold hands" in client.research_url(f"https://good.test:{site.port}{path}").text
    assert site.connections == 1
    with fails("network", "certificate"):
        client.research_url(f"https://other.test:{site.port}/a")


def test_a_bad_certificate_is_named(client, make_site):
    site = make_site(tls=tls_for("good.test", trustme.CA()))
    with fails("network", "certificate of good.test.* is not valid"):
        client.research_url(f"https://good.test:{site.port}/")
    assert not site.requests


async def test_http2_and_an_endless_stream_that_harms_no_other(daemon, tmp_path, nursery):
    seen = []

    async def app(scope, receive, send):
        while scope["type"] == "lifespan":
            await send({"type": (await receive())["type"] + ".complete"})
        seen.append((scope["http_version"], scope["client"]))
        headers = [(b"content-type", b"text/plain")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        for _ in range(1000 if scope["path"] == "/endless" else 0):
            await send({"type": "http.response.body", "body": b"x\n" * 8000, "more_body": True})
        await send({"type": "http.response.body", "body": scope["path"].encode()})

    config = Config()
    config.bind, config.errorlog = ["127.0.0.1:0"], None
    config.certfile = config.keyfile = str(tmp_path / "cert.pem")
    AUTHORITY.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(config.certfile)
    (origin,) = await nursery.start(serve, app, config)

    async def read(path):
        assert (await client.fetch_url(origin + path)).text == path

    async with daemon.async_client() as client:
        await read("/a")
        await read("/b")
        assert seen[0] == seen[1]
        async with trio.open_nursery() as reads:
            for n in range(5):
                reads.start_soon(read, f"/{n}")
            assert (await client.fetch_url(origin + "/endless", compact=False)).truncated
        await read("/after")
    assert {version for version, _ in seen} == {"2"}


def test_a_proxy_gets_only_checked_names(make_daemon, make_site, proxy, trust):
    address = proxy.origin.replace("//", "//me:secret@")
    daemon = make_daemon({"network": {"proxy": address}}, trust)
    daemon.names({"good.test": [["127.0.0.1"]], "evil.test": [["127.0.0.2"]]})
    secure = make_site(tls=tls_for("good.test"))
    secure.page("/")

    assert "By way of the proxy" in daemon.client.research_url("http://good.test:9/").text
    assert "hold hands" in daemon.client.research_url(f"https://good.test:{secure.port}/").text
    for url in ("http://evil.test/", "https://evil.test/", "http://127.0.0.2/"):
        with fails("blocked_address"):
            daemon.client.research_url(url)
    with fails("network", "trust_proxy_dns"):
        daemon.client.research_url("http://unknown.test/")
    assert [seen.method for seen in proxy.requests] == ["GET", "CONNECT"]
    assert all(seen.headers["Proxy-Authorization"] for seen in proxy.requests)
    assert "Proxy-Authorization" not in secure.requests[0].headers


def test_proxy_variables_and_names_that_only_the_proxy_knows(make_daemon, site, proxy):
    variables = {"HTTP_PROXY": proxy.origin, "no_proxy": "127.0.0.1"}
    client = make_daemon({"network": {"trust_proxy_dns": True}}, variables).client
    assert "By way of the proxy" in client.research_url("http://unknown.test/").text
    assert "hold hands" in client.research_url(site.page("/")).text
    for local in ("http://wiki/", "http://wiki.corp/"):
        with pytest.raises(Exception, match="wiki"):
            client.research_url(local)
    assert len(proxy.requests) == 1
