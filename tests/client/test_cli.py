import json
import os
import pty
import subprocess
from contextlib import suppress

import click
import pytest

from tests.harness.daemons import WEBWELL
from tests.harness.sites import FRESH, article
from webwell.cli import main

LINES = "alpha\nbeta\ngamma ray\ndelta\n"
TEXT = FRESH | {"Content-Type": "text/plain"}


def on_terminal(daemon, *arguments):
    ours, theirs = pty.openpty()
    env = daemon.env | {"TERM": "xterm", "NO_COLOR": "", "COLUMNS": "200"}
    shown = b""
    with subprocess.Popen([WEBWELL, *arguments], env=env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with suppress(OSError):
            while data := os.read(ours, 65536):
                shown += data
    os.close(ours)
    return shown.decode()


def commands(group):
    for name in group.list_commands(None):
        yield (command := group.get_command(None, name))
        if isinstance(command, click.Group):
            yield from commands(command)


def test_every_command_shows_an_example():
    assert [c.name for c in commands(main) if "Example" not in c.help] == []


def test_read_prints_all_of_the_text_and_nothing_else(daemon, client, site):
    url = site.page("/", article(extra="<p>One more sentence about Größe, and so on.</p>" * 900))
    done = daemon.cli("read", url, env=daemon.env | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"})
    assert done.stdout == client.research_url(url, max_chars=0).text + "\n"
    assert (done.returncode, done.stderr) == (0, "")
    cut = daemon.cli("read", url, "--max-chars", 300, "--query", "hold hands")
    assert "hold hands" in cut.stdout
    assert "browse_url" in cut.stderr


def test_a_title_that_the_text_lacks_is_a_note(daemon, site):
    done = daemon.cli("read", site.page("/", "<title>Kelp</title><p>It grows fast.</p>"))
    assert (done.stdout, done.stderr) == ("It grows fast.\n", "Title: Kelp\n")


def test_a_terminal_gets_rendered_markdown_and_a_progress_bar(daemon, site):
    url = site.page("/", article("A <code>Vec</code> of &lt;T&gt; &amp;#x202e; things."))
    shown = on_terminal(daemon, "read", url, url)
    assert "\x1b[1" in shown
    assert "# Otters" not in shown
    assert "<T>" in shown
    assert "\u202e" not in shown
    assert "Reading" in shown


def test_a_terminal_cuts_no_table_cell(daemon, site):
    table = "|a|b|\n|-|-|\n" + f"|{'x' * 150}|{'y' * 150}|\n"
    url = site.page("/", table, headers={"Content-Type": "text/markdown"})
    assert on_terminal(daemon, "read", url).count("y") == 150


def test_several_urls_are_read_at_once_and_one_failure_loses_no_other(daemon, site):
    def first(exchange):
        while not site.hits("/3") and not exchange.stall(0.01):
            pass
        exchange.reply(article(title="First"))

    urls = [site.route("/1", first), f"{site.origin}/2", site.page("/3", article(title="Third"))]
    done = daemon.cli("read", "--json", *urls)
    one, two, three = map(json.loads, done.stdout.splitlines())
    assert (one["title"], two["error"]["code"], three["title"]) == ("First", "http_status", "Third")
    assert done.returncode == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_page_and_standard_input(daemon, client, tmp_path, encoding):
    saved = tmp_path / "my page.html"
    saved.write_bytes(article("Größe\r\nund 天気.").encode(encoding))
    from_file = daemon.cli("read", saved.name, cwd=tmp_path).stdout
    assert "Größe und 天気." in from_file
    with saved.open("rb") as file:
        assert daemon.cli("read", "-", stdin=file).stdout == from_file
    assert client.get_cache_stats().pages == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["read", "missing.html"], "Cannot read missing.html"),
        (["read", "http://127.0.0.2:9/"], "--allow-private"),
        (["read", "ftp://a\x1b[2J"], "bad_request"),
        (["fetch", "127.0.0.1:9", "-H", "nocolon"], "Name: value"),
        (["links", "127.0.0.1:9"], "network"),
        (["cache", "clear"], "Nothing was named"),
        (["cache", "clear", "--domain", "", "--older-than", "0"], "empty"),
    ],
)
def test_errors_go_to_stderr_without_a_traceback(daemon, arguments, said):
    done = daemon.cli(*arguments)
    assert (done.returncode > 0, done.stdout, said in done.stderr) == (True, "", True)
    assert "Traceback" not in done.stderr
    assert "\x1b" not in done.stderr


def test_a_closed_pipe_is_no_error_message(daemon, site):
    url = site.page("/", "a line\n" * 100_000, headers=TEXT)
    command = [WEBWELL, "read", url]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=daemon.env, **pipes) as process:
        assert process.stdout.readline() == b"a line\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_fetch_and_links(daemon, site):
    url = site.page("/", status=201)
    done = daemon.cli("fetch", url, "-H", "X-Key: a:b", "-d", "-", input="sent")
    seen = site.requests[0]
    assert (seen.method, seen.headers["X-Key"], seen.body) == ("POST", "a:b", b"sent")
    assert "HTTP 201" in done.stderr
    assert daemon.cli("links", url, "-p", "shop").stdout == f"{site.origin}/shop\tGift shop\n"


def test_browse_greps_with_greps_flags_colours_and_exit_codes(daemon, site):
    url = site.page("/", LINES, headers=TEXT)
    done = daemon.cli("browse", url, "--grep", "RAY", "-inw", "-C1")
    assert (done.returncode, done.stdout) == (0, "2-beta\n3:gamma ray\n4-delta\n")
    assert daemon.cli("browse", url, "-v", "ta$").stdout == "alpha\ngamma ray\n"
    assert [daemon.cli("browse", url, p).returncode for p in ("omega", "(")] == [1, 2]
    assert "gamma \x1b[31m\x1b[1mray" in on_terminal(daemon, "browse", url, "ray")
    assert "\x1b[31m" in daemon.cli("browse", url, "ray", "--color=always").stdout


def test_the_cache_commands(daemon, client, site):
    client.research_url(url := site.page("/", LINES, headers=TEXT))
    done = daemon.cli("cache", "grep", "-C1", "alpha")
    assert (done.returncode, done.stdout) == (0, f"{url}:alpha\n{url}-beta\n")
    assert daemon.cli("cache", "grep", "-n", "beta").stdout == f"{url}:2:beta\n"
    assert [daemon.cli("cache", "grep", p).returncode for p in ("omega", "(")] == [1, 2]
    assert url in daemon.cli("cache", "search", "gamma", "rays").stdout
    assert json.loads(daemon.cli("cache", "stats", "--json").stdout)["urls"] == [url]
    assert daemon.cli("cache", "clear", "--all").stdout == "Removed 1 page.\n"
    assert "Hit rate" in daemon.cli("status").stdout
