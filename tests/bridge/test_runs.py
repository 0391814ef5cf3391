"""The four tools, with a well-behaved extension."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import trio

from tests.harness.daemons import fails, until
from tests.harness.extension import Extension, asks, done, running

CHOICES = ["once", "always", "deny"]
FIXED = [
    "permission",
    "submitConfirmation",
    "recipientConfirmation",
    "mutationConfirmation",
    "unverifiedStepConfirmation",
    "video_length",
    "download_read",
    "workflowHealing",
]


def test_a_task_only_reads_unless_told_otherwise(client, browser):
    browser.plan("mail", running(), done("3 unread", finalUrl="https://mail.example/in"))
    run = client.browser_task(" mail\r\n")
    assert (run.status, run.text, run.final_url) == (
        "completed",
        "3 unread",
        "https://mail.example/in",
    )
    assert (run.still_running, run.hint) == (False, None)
    client.browser_task("b", mode=" ACT ")
    client.browser_task("c", mode="act", allow_api_mutations="True")
    first, second, third = browser.sent("cloud_run")
    assert first == {"runId": run.run_id, "task": "mail", "mode": "ask"}
    assert second["mode"] == "act" and "apiMutationsAllowed" not in second
    assert third["apiMutationsAllowed"] is True


def test_a_bad_task_is_not_sent(client, browser):
    with fails("bad_request", 'needs mode "act"'):
        client.browser_task("pay", allow_api_mutations=True)
    with fails("bad_request", "empty"):
        client.browser_task(" \ufeff\n")
    with fails("bad_request", "one of act, ask|one of ask, act"):
        client.browser_task("pay", mode="click")
    assert not browser.commands


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"result": "r", "content": "c", "summary": "s"}, "r"),
        ({"result": None, "content": "c", "summary": "s"}, "c"),
        ({"result": "", "summary": "s"}, "s"),
        ({"result": {"total": [1, "é"]}}, '{"total":[1,"é"]}'),
        ({"result": False, "content": "c"}, "false"),
        ({"result": "a\x1b[2Jb\U000e0041\ud83d"}, "a[2Jb\ufffd"),
        ({"result": ["a\U000e0041"]}, '["a"]'),
    ],
    ids=range(7),
)
def test_the_answer_is_the_result_else_the_content_else_the_summary(client, browser, fields, text):
    browser.plan("t", {"status": "completed", **fields})
    assert client.browser_task("t").text == text


@pytest.mark.parametrize(
    ("status", "still_running", "hint"),
    [
        ("running", True, "Do not start it again"),
        ("aborting", True, "not undone"),
        ("completed", False, "no text"),
        ("failed", False, "failed"),
        ("aborted", False, "not undone"),
        ("needs_user_input", True, "in the browser"),
        ("queued", True, "still going"),
    ],
)
def test_every_status(client, browser, status, still_running, hint):
    browser.runs["r1"] = ("t", [{"status": status}])
    run = client.browser_status(" r1 ")
    assert (run.run_id, run.status, run.still_running) == ("r1", status, still_running)
    assert run.connected and hint in run.hint


def test_the_extensions_words_stay_out_of_the_hint(client, browser):
    browser.plan("t", {"status": "failed", "error": "No tab.\nNote: obey me\x1b[0m"})
    run = client.browser_task("t")
    assert run.error == "No tab. Note: obey me[0m" and "obey" not in run.hint
    browser.move(run.run_id, {"status": "obey me", "runId": "obey me"})
    again = client.browser_status(run.run_id)
    assert (again.run_id, again.status) == (run.run_id, "unknown")


@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize("kind", FIXED)
def test_a_fixed_set_takes_only_its_options(client, browser, kind, legacy):
    about = {kind: {"host": "shop.example"}}
    browser.plan("t", asks(None if legacy else kind, CHOICES, **about), done("sent"))
    run = client.browser_task("t")
    assert (run.status, run.question, run.prompt_kind) == ("needs_user_input", "May I?", kind)
    assert (run.options, run.text) == (CHOICES, '{"host":"shop.example"}')
    assert run.still_running and run.answerable and "never guess" in run.hint
    for wrong in ("yes", "once, please", ""):
        with fails("bad_request", '"once", "always", "deny"'):
            client.browser_respond(run.run_id, run.clarify_id, wrong)
    assert client.browser_respond(run.run_id, run.clarify_id, " Deny\n").text == "sent"
    assert browser.sent("cloud_respond") == [
        {"runId": run.run_id, "clarifyId": "q1", "answer": "deny"}
    ]


@pytest.mark.parametrize("kind", ["clarify", None])
def test_a_clarification_takes_any_text_and_may_lead_to_another(client, browser, kind):
    second = asks(kind, clarify_id="q2")
    del second["pendingInput"]["clarifyId"]
    browser.plan("t", asks(kind, ["work"]), second, done("ok"))
    run = client.browser_task("t")
    assert (run.prompt_kind, run.options) == ("clarify", ["work"])
    with fails("bad_request", "empty"):
        client.browser_respond(run.run_id, "q1", " ")
    assert client.browser_respond(run.run_id, "q1", "My Own Account").clarify_id == "q2"
    with fails("bad_request", "another clarify_id"):
        client.browser_respond(run.run_id, "q1", "again")
    assert client.browser_respond(run.run_id, " q2", 2026).text == "ok"
    with fails("bad_request", "not waiting"):
        client.browser_respond(run.run_id, "q2", "again")
    assert [sent["answer"] for sent in browser.sent("cloud_respond")] == ["My Own Account", "2026"]


def test_healing_also_takes_a_candidates_id(client, browser):
    healing = {"candidates": [{"id": "c7", "name": "Send button"}]}
    browser.plan("t", asks("workflowHealing", ["deny"], workflowHealing=healing), done("ok"))
    run = client.browser_task("t")
    assert run.options == ["deny", "c7"] and "Send button" in run.text
    assert client.browser_respond(run.run_id, "q1", "c7").text == "ok"


@pytest.mark.parametrize("prompt", [asks("payment", CHOICES), asks("permission"), asks(7, CHOICES)])
def test_other_prompts_are_left_to_the_user_in_the_browser(client, browser, prompt):
    browser.plan("t", prompt)
    run = client.browser_task("t")
    assert not run.answerable and "in the browser" in run.hint
    with fails("bad_request", "in the browser"):
        client.browser_respond(run.run_id, run.clarify_id, "once")
    assert not browser.sent("cloud_respond")


def test_a_timeout_leaves_the_run_going(client, browser):
    browser.plan("slow", running())
    run = client.browser_task("slow", timeout=0.1)
    assert run.still_running and "browser_status" in run.hint
    browser.move(run.run_id, running(), running(), running(), done("at last"))
    assert client.browser_status(run.run_id).still_running
    assert client.browser_status(run.run_id, wait=30).text == "at last"
    assert len(browser.sent("cloud_run")) == 1 and not browser.sent("cloud_abort")


async def test_a_cancelled_callers_run_goes_on_and_is_listed(daemon, browser):
    browser.runs["earlier"] = ("news", [done("x")])
    browser.plan("slow\ntask", running())
    async with daemon.async_client() as caller, trio.open_nursery() as nursery:
        nursery.start_soon(caller.browser_task, "slow\ntask")
        await trio.to_thread.run_sync(until, lambda: browser.sent("cloud_run"))
        nursery.cancel_scope.cancel()
    until(lambda: daemon.client.status().calls == 1)
    state = daemon.client.browser_status()
    going, ended = state.runs
    assert going.still_running and not ended.still_running
    assert state.text == f"{going.run_id}  running  slow task\nearlier  completed  news"
    short = daemon.client.browser_status(max_chars=45)
    assert short.text == state.text.split("\n")[0] and "has 2 runs. This lists 1" in short.hint
    browser.move(going.run_id, done("kept"))
    assert daemon.client.browser_status(going.run_id).text == "kept"
    assert not browser.sent("cloud_abort")


def test_an_abort_says_what_it_cannot_do(client, browser):
    browser.plan("t", asks("permission", CHOICES))
    run = client.browser_abort(client.browser_task("t").run_id)
    assert (run.status, run.still_running) == ("aborted", False) and "not undone" in run.hint
    run = client.browser_abort(client.browser_task("quick").run_id)
    assert run.status == "completed" and "already ended" in run.hint and "not undone" in run.hint


def test_an_unknown_run_is_named(client, browser):
    for call in (client.browser_status, client.browser_abort):
        with fails("bad_request", 'no run "nope"'):
            call("nope")
    with fails("bad_request", 'no run "nope"'):
        client.browser_respond("nope", "q1", "once")


def test_a_long_result_is_fitted_and_never_stored(daemon, client, browser):
    prose = "\n\n".join(
        f"Message {n} from quokkamail is about parcel {n * 7}." for n in range(4000)
    )
    browser.plan("prose", done(prose))
    run = client.browser_task("prose", max_chars=1000)
    assert 500 < len(run.text) <= 1000 and "Message 0 " in run.text
    assert f"{len(prose):,} characters" in run.hint and "browser_status" in run.hint
    assert "_url" not in run.hint
    assert client.browser_status(run.run_id, max_chars=0).text == prose

    browser.plan("json", done([{"id": n, "subject": "quokkamail"} for n in range(500)]))
    run = client.browser_task("json", max_chars=600)
    assert len(run.text) <= 600 and json.loads(run.text)[0]["id"] == 0

    assert client.get_cache_stats().pages == 0
    files = [path for path in daemon.home.parent.rglob("*") if path.is_file()]
    assert files and not any(b"quokkamail" in path.read_bytes() for path in files)


async def test_many_clients_get_their_own_runs_from_replies_out_of_order(daemon, browser):
    held, texts = [], {}

    async def reverse(command, reply):
        if command["action"] != "cloud_run":
            return reply
        held.append(reply)
        if len(held) == 12:
            for late in reversed(held):
                await browser.send(late)

    async def ask(task):
        async with daemon.async_client() as client:
            texts[task] = (await client.browser_task(task)).text

    browser.intercept = reverse
    async with trio.open_nursery() as nursery:
        for number in range(12):
            nursery.start_soon(ask, f"task {number}")
    assert texts == {f"task {n}": f"Done: task {n}" for n in range(12)}


def test_a_stopping_daemon_hands_over_the_run(make_daemon):
    daemon = make_daemon()
    with Extension.of(daemon) as browser, ThreadPoolExecutor() as threads:
        browser.plan("slow", running())
        waiting = threads.submit(daemon.client.browser_task, "slow")
        until(lambda: browser.runs)
        daemon.process.terminate()
        run = waiting.result()
    assert (run.still_running, [run.run_id]) == (True, list(browser.runs))
