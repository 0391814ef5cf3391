"""When time runs out. The bridge runs inside the test, on real sockets and a fast clock."""

from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest
import trio
from trio_websocket import ConnectionClosed, open_websocket_url

from tests.harness.daemons import fails
from tests.harness.extension import HELLO, NEW_HELLO, Extension, running
from webwell import WebwellError, settings
from webwell.messages.browser import BrowserTask
from webwell.paths import Paths
from webwelld.actors.bridge import Bridge, Inspect
from webwelld.bridge.fitting import fitted
from webwelld.bridge.frames import Accepted, encode
from webwelld.bridge.link import MOST_COMMANDS
from webwelld.call import Call
from webwelld.tools import browser_task

KEY = "a-key-that-is-long-enough"


@pytest.fixture
async def bridge(nursery, mock_clock, tmp_path, monkeypatch):
    # A test speeds the clock up only once nothing has to arrive in time.
    mock_clock.rate = 1
    monkeypatch.setenv("WEBBRAIN_BRIDGE_KEY", KEY)
    bridge = Bridge(Paths(tmp_path), settings.Bridge(port=0))
    nursery.start_soon(bridge.supervise)
    return bridge


async def soon(condition):
    while not condition():
        await trio.sleep(0.01)


@asynccontextmanager
async def connected(bridge, **options):
    with Extension((await bridge.ask(Inspect())).url, KEY, **options) as browser:
        while not (await bridge.ask(Inspect())).connected:
            await trio.sleep(0.01)
        browser.plan("slow", running())
        yield browser


async def run_task(bridge, meanwhile):
    """A task with an hour to wait, which only `meanwhile` can bring to an end."""

    async def progress(*event):
        pass

    call = Call("test", trio.current_time() + 3600, progress)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(meanwhile)
        daemon = SimpleNamespace(bridge=bridge, pool=None)
        run = await browser_task.handle(BrowserTask("slow", timeout=3600), daemon, call)
    assert trio.current_time() < call.deadline
    return run


async def never(command, reply):
    return None


@pytest.mark.parametrize(
    ("hello", "reason"),
    [(None, "in time"), (NEW_HELLO, "needs a pairing key"), (HELLO, "too old")],
)
async def test_a_socket_with_no_proof_gets_nothing_and_is_closed(bridge, mock_clock, hello, reason):
    async with connected(bridge) as browser, open_websocket_url(browser.url) as silent:
        assert "pairing_challenge" in await silent.get_message()
        if hello:
            await silent.send_message(encode(hello))
        await silent.ping()
        assert isinstance(await bridge.send("cloud_status", {}, float("inf")), Accepted)
        mock_clock.jump(10)
        with pytest.raises(ConnectionClosed) as closed:
            await silent.get_message()
        assert closed.value.reason.code == 4001 and reason in closed.value.reason.reason
        assert isinstance(await bridge.send("cloud_status", {}, float("inf")), Accepted)
        assert not browser.closes


async def test_a_browser_that_never_replies_is_sent_the_task_once(bridge, mock_clock):
    async def hurry():
        await soon(lambda: browser.runs)
        mock_clock.rate = 50

    async with connected(bridge) as browser:
        browser.intercept = never
        run = await run_task(bridge, hurry)
    assert list(browser.runs) == [run.run_id] and len(browser.sent("cloud_run")) == 1
    assert run.still_running and "did not reply" in run.hint


async def test_a_browser_that_stays_away_leaves_the_run_to_collect(bridge, mock_clock):
    async def leave():
        await soon(lambda: browser.sent("cloud_status"))
        await trio.to_thread.run_sync(browser.close)
        mock_clock.rate = 50

    async with connected(bridge) as browser:
        run = await run_task(bridge, leave)
    assert list(browser.runs) == [run.run_id]
    assert run.still_running and "No browser is connected" in run.hint


async def test_a_run_that_the_browser_forgot_is_not_started_again(bridge, mock_clock):
    async def forget(command, reply):
        browser.runs.clear()
        return reply

    async def hurry():
        await soon(lambda: len(browser.sent("cloud_status")) >= 1)
        mock_clock.jump(3)

    async with connected(bridge) as browser:
        browser.intercept = forget
        run = await run_task(bridge, hurry)
    assert [sent["runId"] for sent in browser.sent("cloud_run")] == [run.run_id]
    assert (run.status, run.still_running) == ("unknown", False) and "no such run" in run.hint


@pytest.mark.parametrize("intercept", [None, never])
async def test_winding_down_answers_waiting_calls_with_their_ids(bridge, intercept):
    async def stop():
        await soon(lambda: browser.runs)
        bridge.wind_down()

    async with connected(bridge) as browser:
        browser.intercept = intercept
        run = await run_task(bridge, stop)
    assert list(browser.runs) == [run.run_id] and not browser.sent("cloud_abort")
    assert run.still_running and "daemon is stopping" in run.hint


async def test_a_bridge_that_fails_in_mid_command_keeps_the_run(bridge, mock_clock, monkeypatch):
    async def crash():
        await soon(lambda: browser.runs)
        with monkeypatch.context() as patch:
            patch.setattr(bridge, "_handle", None)
            bridge.tell("anything")
            await soon(lambda: bridge.restarts)
        mock_clock.rate = 50

    async with connected(bridge, redial=False) as browser:
        browser.intercept = never
        run = await run_task(bridge, crash)
    assert list(browser.runs) == [run.run_id] and run.still_running


async def test_pending_commands_are_bounded_and_let_go(bridge):
    async with connected(bridge) as browser:
        browser.intercept = never
        async with trio.open_nursery() as nursery:
            for _ in range(MOST_COMMANDS):
                nursery.start_soon(bridge.send, "cloud_status", {}, float("inf"))
            await soon(lambda: len(browser.commands) == MOST_COMMANDS)
            with fails("busy"):
                await bridge.send("cloud_status", {}, float("inf"))
            nursery.cancel_scope.cancel()
        browser.intercept = None
        assert isinstance(await bridge.send("cloud_status", {}, float("inf")), Accepted)
        assert not bridge._browser._pending


async def crashing(job):
    raise WebwellError("worker_crashed", "Gone.", "Retry.")


@pytest.mark.parametrize("do", [crashing, lambda job: trio.sleep_forever()])
@pytest.mark.parametrize("copies", [100, 100_000])
async def test_without_a_worker_the_beginning_comes_back(autojump_clock, do, copies):
    text = "é😀\n" * copies
    shaped = await fitted(SimpleNamespace(do=do), encode(text).encode(), 50, deadline=5)
    assert shaped.text == text[:50] and "only the first 50 characters" in shaped.note
