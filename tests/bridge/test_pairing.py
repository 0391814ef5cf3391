"""Who is let in, over real sockets to a real daemon."""

import json
import socket
from contextlib import AsyncExitStack, ExitStack, suppress
from urllib.parse import urlsplit

import psutil
import pytest
import trio
from trio_websocket import ConnectionClosed, open_websocket_url

from tests.harness.daemons import until
from tests.harness.extension import HELLO, NEW_HELLO, ORIGIN, Extension, address, proof_frame


def dial(url, origin=ORIGIN):
    return open_websocket_url(url, extra_headers=[(b"Origin", origin.encode())])


async def challenged(peer):
    challenge = json.loads(await peer.get_message())
    assert (challenge["type"], challenge["scheme"]) == ("pairing_challenge", "hmac-sha256-v1")
    assert 16 <= len(challenge["nonce"]) <= 256
    return challenge["nonce"]


async def say(peer, *frames):
    with suppress(ConnectionClosed):
        for frame in frames:
            await peer.send_message(json.dumps(frame))


async def close_code(peer):
    """Also checks that nothing, and so no command, came before the close."""
    with pytest.raises(ConnectionClosed) as closed:
        await peer.get_message()
    return closed.value.reason.code


def undisturbed(daemon, browser):
    return daemon.client.browser_task("mail").text == "Done: mail" and not browser.closes


def test_the_stand_in_signs_the_test_vector():
    frame = proof_frame("webbrain-pairing-test-vector-key", "fixed-nonce-for-cross-checks")
    assert frame["proof"] == "5d2a446bcc1734f26d8b94e20d3329a07fb2513aa6d036f47f687065d33c55da"


def test_it_listens_on_loopback_alone(daemon):
    url, _ = address(daemon)
    listening = [
        tuple(c.laddr)
        for c in psutil.Process(daemon.process.pid).net_connections()
        if c.status == "LISTEN"
    ]
    assert listening == [("127.0.0.1", urlsplit(url).port)]
    assert url == f"ws://127.0.0.1:{listening[0][1]}/extension"


@pytest.mark.parametrize("origin", [ORIGIN, "moz-extension://2c127fa4", None])
def test_extensions_and_local_programs_pair(vacant, origin):
    with Extension.of(vacant, origin=origin) as browser:
        assert undisturbed(vacant, browser)


@pytest.mark.parametrize("type", ["pairing_proof", "auth"])
async def test_the_proof_may_come_before_the_hello(vacant, type):
    url, key = address(vacant)
    async with dial(url) as peer:
        await say(peer, proof_frame(key, await challenged(peer), type))
        assert not vacant.client.browser_status().connected
        await say(peer, NEW_HELLO)
        async with vacant.async_client() as client, trio.open_nursery() as nursery:
            nursery.start_soon(client.browser_task, "mail")
            command = json.loads(await peer.get_message())
            assert (command["id"], command["action"]) == (1, "cloud_run")
            nursery.cancel_scope.cancel()


async def test_a_wrong_key_is_refused_and_explained(vacant):
    url, _ = address(vacant)
    async with dial(url) as peer:
        await say(peer, NEW_HELLO, proof_frame("not-the-key-at-all", await challenged(peer)))
        assert await close_code(peer) == 4001
    until(lambda: "wrong pairing key" in vacant.client.browser_status().hint)
    Extension.of(vacant).close()
    until(lambda: not vacant.client.browser_status().connected)
    assert "wrong" not in vacant.client.browser_status().hint


@pytest.mark.parametrize(
    "change", [{"proof": "0" * 64}, {"proof": "é"}, {"proof": None}, {"scheme": "md5"}]
)
async def test_a_wrong_proof_displaces_nobody(daemon, browser, change):
    async with dial(browser.url) as peer:
        right = proof_frame(browser.key, await challenged(peer))
        await say(peer, NEW_HELLO, right | change, right)
        assert await close_code(peer) == 4001
    assert undisturbed(daemon, browser)


async def test_a_proof_is_no_good_on_another_socket(daemon, browser):
    async with dial(browser.url) as first, dial(browser.url) as second:
        overheard = proof_frame(browser.key, await challenged(first))
        await challenged(second)
        await say(second, NEW_HELLO, overheard)
        assert await close_code(second) == 4001
    assert undisturbed(daemon, browser)


@pytest.mark.parametrize(
    ("path", "origin"),
    [
        ("/extension", "https://example.com"),
        ("/extension", "http://127.0.0.1"),
        ("/extension", "null"),
        ("/extension", "https://chrome-extension.example"),
        ("/", ORIGIN),
        ("/extension/more", ORIGIN),
    ],
)
async def test_web_pages_and_other_paths_get_no_challenge(daemon, browser, path, origin):
    async with dial(browser.url.replace("/extension", path), origin) as peer:
        assert await close_code(peer) == 1008
    assert undisturbed(daemon, browser)


async def test_another_client_is_refused_even_with_the_key(daemon, browser):
    async with dial(browser.url) as peer:
        await say(peer, proof_frame(browser.key, await challenged(peer)), HELLO | {"client": "x"})
        assert await close_code(peer) == 1008
    assert undisturbed(daemon, browser)


async def test_a_crowd_of_silent_sockets_is_bounded_and_keeps_nobody_out(daemon, browser):
    async with AsyncExitStack() as stack:
        crowd = []
        for _ in range(40):
            crowd.append(await stack.enter_async_context(dial(browser.url)))
            await challenged(crowd[-1])
        assert await close_code(crowd[0]) in (1013, 4001)
        assert undisturbed(daemon, browser)
        with Extension.of(daemon) as newcomer:
            assert undisturbed(daemon, newcomer)


async def test_an_unpaired_socket_cannot_send_much(daemon, browser):
    async with dial(browser.url) as peer:
        right = proof_frame(browser.key, await challenged(peer))
        await say(peer, "x" * 1_000_000, NEW_HELLO, right)
        assert await close_code(peer) == 1006
    assert undisturbed(daemon, browser)


def test_what_is_not_a_websocket_is_dropped(daemon, browser):
    where = urlsplit(browser.url)
    for data in (b"GET / HTTP/1.1\r\nHost: x\r\n\r\n", b"\x16\x03\x01\xff\r\n\r\n", b""):
        with socket.create_connection((where.hostname, where.port), 5) as peer:
            peer.sendall(data)
            peer.shutdown(socket.SHUT_WR)
            assert peer.makefile("rb").read()[:12] in (b"HTTP/1.1 400", b"")
    assert undisturbed(daemon, browser)
    assert daemon.client.status().restarts["browser bridge"] == 0


def test_the_newest_browser_wins_and_the_other_is_told(daemon, browser):
    with Extension.of(daemon) as newer:
        assert undisturbed(daemon, newer)
        assert until(lambda: browser.closes) == [(4001, "Another browser has paired with Webwell.")]
        assert not browser.sent("cloud_run")


def test_an_old_build_is_refused_and_status_says_why(vacant):
    with Extension(*address(vacant), old=True) as old:
        assert until(lambda: old.closes)[0][0] == 4001
        until(lambda: "too old" in vacant.client.browser_status().hint)
        assert "require_pairing = false" in vacant.client.browser_status().hint
        assert not old.commands


async def test_without_pairing_an_old_build_works_but_yields_to_the_key(make_daemon):
    daemon = make_daemon({"bridge": {"require_pairing": False}})
    with ExitStack() as stack:
        old = stack.enter_context(Extension.of(daemon, old=True))
        assert undisturbed(daemon, old)
        async with dial(old.url, "https://example.com") as page:
            assert await close_code(page) == 1008
        new = stack.enter_context(Extension.of(daemon))
        assert undisturbed(daemon, new)
        late = stack.enter_context(Extension(old.url, None, old=True))
        assert until(lambda: late.closes)[0][0] == 4001
        assert undisturbed(daemon, new)


def test_a_bad_key_lets_nobody_in_until_it_is_fixed(make_daemon, tmp_path):
    (file := tmp_path / "key").write_text("short")
    daemon = make_daemon(env={"WEBBRAIN_BRIDGE_KEY_FILE": str(file)})
    state = daemon.client.browser_status()
    assert f"{file} is shorter than 16" in state.hint
    assert f"{file} is shorter than 16" in daemon.cli("browser", "pair").stderr
    with Extension(state.listening_on, "short") as browser:
        assert until(lambda: browser.closes)[0][0] == 1013
        browser.key = "a-key-that-is-long-enough"
        (tmp_path / "new").write_bytes(b"\xef\xbb\xbf a-key-that-is-long-enough\r\n")
        (tmp_path / "new").replace(file)
        until(lambda: daemon.client.browser_status().connected)


def test_secrets_reach_no_answer_and_no_log(daemon, browser):
    answers = [daemon.client.browser_task("my private task"), daemon.client.browser_status()]
    assert browser.key not in repr([*answers, daemon.client.status()])
    log = daemon.log.read_text()
    assert "A browser connected" in log
    assert not any(secret in log for secret in (browser.key, NEW_HELLO["token"], "private task"))
