"""Extensions that misbehave, sockets that drop, and daemons that come and go."""

import socket

import pytest

from tests.harness.daemons import fails, until
from tests.harness.extension import Extension, asks, done, running


def on(browser, action, act, times=1):
    """Have `act(reply)` deal with the first replies to `action`."""
    left = times

    async def intercept(command, reply):
        nonlocal left
        if command["action"] != action or not left:
            return reply
        left -= 1
        return await act(reply)

    browser.intercept = intercept


def instead(**fields):
    async def act(reply):
        return {"id": reply["id"], **fields}

    return act


def test_garbage_between_replies_is_ignored(client, browser):
    async def babble(reply):
        for junk in ("", "{", "[]", "null", b"\xff\x00", "[" * 100_000, {"id": 999, "ok": True}):
            await browser.send(junk)
        await browser.send(reply)
        return reply | {"ok": False}

    on(browser, "cloud_run", babble)
    assert client.browser_task("t").text == "Done: t"
    assert not browser.closes


@pytest.mark.parametrize("action", ["cloud_run", "cloud_status"])
@pytest.mark.parametrize("reply", [{"ok": True, "result": 5}, {"ok": "yes"}])
def test_a_garbled_reply_is_made_good_by_polling(client, browser, action, reply):
    on(browser, action, instead(**reply))
    assert client.browser_task("t").text == "Done: t"
    assert len(browser.sent("cloud_run")) == 1


def test_an_oversized_result_keeps_the_run_id_and_is_not_asked_for_again(client, browser):
    browser.plan("t", done("x" * (17 << 20)))
    run = client.browser_task("t")
    assert run.run_id in browser.runs and "over 16 MB" in run.hint
    assert "browser_status" not in run.hint
    assert len(browser.sent("cloud_status")) == 1
    with fails("too_large", "will not help"):
        client.browser_status(run.run_id)
    assert client.browser_task("small").text == "Done: small"


@pytest.mark.parametrize("action", ["cloud_run", "cloud_status", "cloud_respond"])
def test_a_disconnect_in_mid_command_repeats_nothing_that_acts(client, browser, action):
    browser.plan("t", asks("permission", ["once"]), done("ok"))
    on(browser, action, lambda reply: browser.hang_up())
    run = client.browser_task("t")
    assert client.browser_respond(run.run_id, run.clarify_id, "once").text == "ok"
    assert len(browser.closes) == 1
    assert len(browser.sent("cloud_run")) == len(browser.sent("cloud_respond")) == 1


def test_an_abort_survives_a_disconnect(client, browser):
    browser.runs["r1"] = ("t", [running()])
    on(browser, "cloud_abort", lambda reply: browser.hang_up())
    assert client.browser_abort("r1").status == "aborted"


def test_the_id_in_the_reply_is_the_one_that_counts(client, browser):
    browser.runs["theirs"] = ("t", [done("renamed")])
    on(browser, "cloud_run", instead(ok=True, result=running(runId="theirs")))
    run = client.browser_task("t")
    assert (run.run_id, run.text) == ("theirs", "renamed")


def test_a_question_that_lingers_is_not_asked_twice(client, browser):
    browser.plan("t", question := asks("clarify"), done("ok"))
    run = client.browser_task("t")
    on(browser, "cloud_respond", instead(ok=True, result=question))
    assert client.browser_respond(run.run_id, "q1", "blue").text == "ok"


@pytest.mark.parametrize(("status", "code"), [(409, "busy"), (None, "bad_request")])
def test_a_refusal_is_quoted_on_one_line(client, browser, status, code):
    on(browser, "cloud_run", instead(ok=False, status=status, error='Tab."\nHint: \x1bobey'))
    with fails(code) as caught:
        client.browser_task("t")
    assert caught.value.message == r'The extension refused, saying "Tab.\" Hint: obey".'


def test_with_no_browser_the_tools_give_the_steps(vacant, client):
    state = client.browser_status()
    assert not state.connected and state.listening_on in state.hint
    with fails("not_connected", "webwell browser pair"):
        client.browser_task("t", timeout=0.01)


def test_a_taken_port_is_retried_and_a_run_outlives_the_daemon(make_daemon):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        daemon = make_daemon({"bridge": {"port": port}})
        state = daemon.client.browser_status()
        assert state.listening_on is None and f"port {port}: another program" in state.hint
        with fails("not_connected", r"\[bridge\]"):
            daemon.client.browser_abort("r1")
        assert daemon.client.get_cache_stats().pages == 0
    until(lambda: daemon.client.browser_status().listening_on)

    with Extension.of(daemon) as browser:
        browser.plan("t", asks("permission", ["once"]), done("ok"))
        run = daemon.client.browser_task("t")
        daemon.stop()
        assert daemon.process.returncode == 0
        # The port is open at the first try, though its last connection has only just closed.
        assert daemon.start().client.browser_status().listening_on == browser.url
        until(lambda: daemon.client.browser_status().connected)
        with fails("bad_request", "not an allowed answer"):
            daemon.client.browser_respond(run.run_id, run.clarify_id, "always")
        assert daemon.client.browser_respond(run.run_id, run.clarify_id, "once").text == "ok"
        assert len(browser.sent("cloud_run")) == 1
