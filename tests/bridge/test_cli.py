import json
import os
import pty
import select
import signal
import subprocess
from contextlib import contextmanager

from tests.harness.daemons import WEBWELL, until
from tests.harness.extension import Extension, address, asks, done, running


class Terminal:
    def __init__(self, descriptor, process):
        self.process = process
        self._descriptor, self._unread = descriptor, b""

    def expect(self, text):
        """Returns what was shown up to `text`."""
        while text.encode() not in self._unread:
            assert select.select([self._descriptor], [], [], 60)[0], self._unread
            self._unread += os.read(self._descriptor, 4096)
        shown, _, self._unread = self._unread.partition(text.encode())
        return shown.decode()

    def type(self, text):
        os.write(self._descriptor, text.encode())


@contextmanager
def terminal(daemon, *arguments):
    ours, theirs = pty.openpty()
    command = [WEBWELL, "browser", *arguments]
    process = subprocess.Popen(command, env=daemon.env, stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        yield Terminal(ours, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def cli(daemon, *arguments, **options):
    return daemon.cli("browser", *arguments, stdin=subprocess.DEVNULL, **options)


def test_a_script_gets_the_result_and_an_exit_status(daemon, browser):
    ran = cli(daemon, "task", "--mode", "ACT", "read", "mail")
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "Done: read mail\n", "")
    assert browser.sent("cloud_run")[0]["mode"] == "act"
    browser.plan("t", {"status": "failed", "error": "No tab."})
    ran = cli(daemon, "task", "t")
    assert (ran.returncode, ran.stdout) == (1, "") and "No tab." in ran.stderr


def test_a_script_is_told_how_to_answer_and_is_never_asked(daemon, browser):
    browser.plan("t", asks("permission", ["once", "deny"], id="q;1"), done("sent"))
    ran = cli(daemon, "task", "t")
    (run_id,) = browser.runs
    assert (ran.returncode, ran.stdout) == (3, "")
    assert "May I?" in ran.stderr and f"webwell browser respond {run_id} 'q;1' " in ran.stderr
    assert (
        json.loads(cli(daemon, "respond", run_id, "q;1", "once", "--json").stdout)["text"] == "sent"
    )


def test_runs_are_listed_awaited_and_aborted(daemon, browser):
    browser.runs["r1"] = ("first", [running(), running(), running(), done("late")])
    browser.runs["r2"] = ("second", [running()])
    listed = cli(daemon, "status")
    assert browser.url in listed.stdout and "r2  running  second" in listed.stdout
    assert cli(daemon, "status", "r1", "--wait").stdout == "late\n"
    aborted = cli(daemon, "abort", "r2")
    assert aborted.stdout == "Run r2: aborted\n" and "not undone" in aborted.stderr


def test_on_a_terminal_it_asks_and_goes_on(daemon, browser):
    browser.plan(
        "t",
        asks("permission", ["once", "deny"], question="Click Pay?\x1b]0;x\x07\nChoices:"),
        asks("clarify", id="q2", question="Which card?"),
        asks("novel", id="q3"),
    )
    with terminal(daemon, "task", "t") as user:
        shown = user.expect("Your answer: ")
        assert "│ Click Pay?]0;x\r\n  │ Choices:" in shown and "│ deny" in shown
        user.type("\n")
        user.expect("Your answer: ")
        user.type("yes\n")
        assert "not an allowed answer" in user.expect("Your answer: ")
        user.type(" ONCE\n")
        assert "Which card?" in user.expect("Your answer: ")
        user.type("the blue one\n")
        user.expect("press Enter")
        browser.move(*browser.runs, done("Paid"))
        user.type("\n")
        user.expect("Paid")
        assert user.process.wait(60) == 0
    assert [sent["answer"] for sent in browser.sent("cloud_respond")] == ["once", "the blue one"]


def test_ctrl_c_leaves_the_run_going_and_says_how_to_find_it(daemon, browser):
    browser.plan("t", running())
    with terminal(daemon, "task", "t") as user:
        user.expect(": running")
        user.process.send_signal(signal.SIGINT)
        assert "not stopped" in user.expect("webwell browser status")
        assert user.process.wait(60) == 130
    until(lambda: daemon.client.status().calls == 1)
    assert not browser.sent("cloud_abort")


def test_pair_shows_the_daemons_key_reports_a_wrong_one_and_waits(vacant):
    url, key = address(vacant)
    with terminal(vacant, "pair") as user:
        shown = user.expect("Waiting for the extension")
        assert f"URL  {url}\r\n" in shown and f"Key  {key}\r\n" in shown
        with Extension(url, "not-the-key-at-all"):
            user.expect("wrong pairing key")
        with Extension(url, key):
            user.expect("A browser is connected.")
            assert user.process.wait(60) == 0


def test_pair_does_not_show_a_key_that_only_this_shell_has(vacant):
    env = vacant.env | {"WEBBRAIN_BRIDGE_KEY": "set-after-the-daemon-started"}
    ran = cli(vacant, "pair", "--json", "--timeout", "0", env=env)
    shown, failure = map(json.loads, ran.stdout.splitlines())
    assert (shown["url"], shown["key"]) == address(vacant)
    assert (ran.returncode, failure["error"]["code"]) == (1, "not_connected")


def test_with_no_browser_the_steps_speak_to_the_person(vacant):
    for command in (["status"], ["task", "t", "--timeout", "0.01"], ["pair", "--timeout", "0"]):
        ran = cli(vacant, *command)
        assert ran.returncode == 1 and "Open a browser with the WebBrain" in ran.stderr
        assert "the user" not in ran.stderr and "research_url" not in ran.stderr
