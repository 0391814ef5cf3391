import asyncio
import inspect
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import trio

from tests.harness.daemons import fails, until
from tests.harness.sites import article
from webwell import AsyncClient, Client
from webwell.calls import TOOLS
from webwell.paths import Paths
from webwell.printable import printable
from webwell.sockets import address_of


@pytest.fixture
def numbered(site):
    site.fallback = lambda exchange: exchange.reply(article(f"This is page {exchange.path}."))
    return [(f"{site.origin}/{n}", f"This is page /{n}.") for n in range(40)]


def test_every_tool_is_a_method_of_both_clients():
    assert len(TOOLS) == 13
    for name, request in TOOLS.items():
        assert request.name == name
        assert getattr(Client(), name).__doc__ == request.__doc__
        assert inspect.iscoroutinefunction(getattr(AsyncClient(), name))


def test_the_import_is_light():
    heavy = "{'trio', 'mcp', 'anyio', 'webwelld', 'click'}"
    code = f"import sys, webwell; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_supervisor_loads_no_parser():
    code = (
        "import sys, importlib, webwelld.__main__, webwell.calls as c\n"
        "for name in c.REQUESTS: importlib.import_module(f'webwelld.tools.{name}')\n"
        "print({'lxml', 'numpy', 'httpx', 'trafilatura', 'ddgs'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_threads_share_a_client(client, numbered):
    with ThreadPoolExecutor(10) as threads:
        pages = threads.map(client.research_url, [url for url, _ in numbered])
    assert all(words in page.text for page, (_, words) in zip(pages, numbered, strict=True))


def test_asyncio_calls_share_one_connection(daemon, numbered):
    async def main():
        async with daemon.async_client() as client:
            before = (await client.status()).clients
            pages = await asyncio.gather(*(client.research_url(url) for url, _ in numbered))
            assert (await client.status()).clients <= before
            return pages

    pages = asyncio.run(main())
    assert all(words in page.text for page, (_, words) in zip(pages, numbered, strict=True))


async def test_a_cancelled_call_ends_in_the_daemon_and_harms_no_other(daemon, site):
    async with daemon.async_client() as client:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(client.research_url, site.route("/", lambda e: e.stall()))
            await trio.to_thread.run_sync(until, lambda: site.requests)
            assert (await client.status()).calls == 2
            nursery.cancel_scope.cancel()
        with trio.fail_after(10):
            while (await client.status()).calls > 1:
                await trio.sleep(0.01)


async def test_both_clients_reconnect_after_a_restart(make_daemon, site):
    daemon = make_daemon()
    blocking, url = Client(autostart=False, home=daemon.home), site.page("/")
    async with daemon.async_client() as client:
        assert (await client.status()).pid == blocking.status().pid
        daemon.stop()
        daemon.start()
        assert (await client.fetch_url(url, "POST")).status == 200
        assert blocking.fetch_url(url, "POST").status == 200
    assert len(site.requests) == 2


async def test_a_daemon_that_never_answers_is_given_up_on(tmp_path, monkeypatch):
    async def call():
        with fails("daemon_unavailable", "daemon.lock"):
            await client.research_url("a.example", timeout=0.1)

    monkeypatch.setattr("webwell.connection._GRACE", 0)
    client = AsyncClient(home=tmp_path)
    with socket.socket(socket.AF_UNIX) as wedged, address_of(Paths(tmp_path).socket) as address:
        wedged.bind(address)
        wedged.listen()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(call)
            nursery.start_soon(call)


def test_removing_tags_leaves_no_run_of_selectors():
    assert printable("a" + "\U000e0101\U000e0041" * 4 + "❤\ufe0f") == "a❤\ufe0f"


def test_without_autostart_no_daemon_is_started(tmp_path):
    with fails("daemon_unavailable", "webwell serve"):
        Client(autostart=False, home=tmp_path).status()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("url", [None, b"a.example", "a.example/\ud800", "a.example/" + "a" * 9000])
def test_bad_arguments_raise_the_one_error(client, url):
    with fails("bad_request"):
        client.research_url(url)
