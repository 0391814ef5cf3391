"""Checks of Webwell itself, from the settings to a whole read."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from webwell import pairing, settings, wording
from webwell.checkup.finding import Finding
from webwell.client import Client
from webwell.errors import WebwellError
from webwell.paths import Paths

_PAGE = (
    "<!doctype html><title>Webwell doctor</title><main><h1>Webwell doctor</h1>"
    "<p>This page was served on this machine to check that a read works from end to end.</p>"
    "<p>It comes back as text, with the word <b>{word}</b> in it and none of its markup.</p></main>"
)


def check() -> Iterator[Finding]:
    paths = Paths()
    try:
        settings.load(paths)
    except settings.SettingsError as error:
        yield Finding("settings", "failed", str(error), "Correct that setting, or take it out.")
    else:
        where = str(paths.config) if paths.config.exists() else f"Defaults; no {paths.config}"
        yield Finding("settings", "ok", where)

    with Client() as client:
        yield (daemon := _guarded("daemon", _daemon, client))
        for name, one in (("cache", _cache), ("read", _read), ("bridge", _bridge)):
            if daemon.state == "failed":
                yield Finding(name, "skipped", "It needs the daemon.")
            else:
                yield _guarded(name, one, client)


def _guarded(name: str, one: Callable[[Client], Finding], client: Client) -> Finding:
    try:
        return one(client)
    except WebwellError as error:
        message, hint = error.message, error.hint
    except OSError as error:
        message, hint = str(error), ""
    if not hint or "webwell doctor" in hint or name == "read":
        hint = f"Run `webwell stop`, then `webwell serve` to see why. The log is {Paths().log}."
    return Finding(name, "failed", message, hint)


def _daemon(client: Client) -> Finding:
    state, config = client.status(), Paths().config
    detail = f"Webwell {state.version}, pid {state.pid}, at {state.socket}"
    if config.exists() and config.stat().st_mtime > time.time() - state.uptime:
        return Finding(
            "daemon",
            "warning",
            f"{detail}, started before the settings last changed.",
            "Run `webwell stop`; the next call starts a daemon with the new settings.",
        )
    return Finding("daemon", "ok", detail)


def _cache(client: Client) -> Finding:
    state = client.status()
    if state.cache_problem:
        fix = "Free some space or correct the file's permissions, then run `webwell stop`."
        return Finding("cache", "failed", f"{state.cache_path}: {state.cache_problem}", fix)
    stats = client.get_cache_stats(max_urls=1)
    held = f"{wording.counted(stats.pages, 'page')}, {wording.size(stats.size_bytes)}"
    return Finding("cache", "ok", f"{held}, in {stats.path}")


def _read(client: Client) -> Finding:
    word = os.urandom(6).hex()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(_PAGE.format(word=word).encode())

        def log_message(self, format: str, *args: object) -> None:
            """The finding is the only output."""

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            url = f"http://127.0.0.1:{server.server_address[1]}/"
            text = client.research_url(url, allow_private=True).text
        finally:
            server.shutdown()
    if word in text and "<p>" not in text:
        return Finding("read", "ok", "A page served here was downloaded and extracted.")
    return Finding(
        "read", "failed", f"The test page came back as {text[:80]!r}.", "Install Webwell again."
    )


def _bridge(client: Client) -> Finding:
    state = client.browser_status()
    if state.connected:
        return Finding("bridge", "ok", f"A browser is connected at {state.listening_on}.")
    if not state.listening_on:
        detail = f"The bridge is not listening. {state.problem}"
        return Finding("bridge", "failed", detail, pairing.advice(state))
    detail = f"{state.problem} Only the browser tools need a browser."
    return Finding("bridge", "warning", detail, pairing.advice(state))
