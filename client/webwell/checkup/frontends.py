"""Checks of what `webwell setup` wrote, and of the gateway."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any

import msgspec
from msgspec import Struct

from webwell import settings, wording
from webwell.checkup.finding import Finding
from webwell.frontends.gateway.token import TokenError, load_token, token_file
from webwell.frontends.opening import VERSIONS
from webwell.paths import Paths
from webwell.wiring import command, units
from webwell.wiring.files import TextFile, WiringError
from webwell.wiring.hosts import HOSTS, Host

_SECONDS = 30
_HELLO = {
    "protocolVersion": VERSIONS[-1],
    "capabilities": {},
    "clientInfo": {"name": "webwell doctor", "version": "1"},
}
# The ping shows that the whole server runs: the answers before it are given while it loads.
_EXCHANGE: list[dict[str, Any]] = [
    {"id": 1, "method": "initialize", "params": _HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
    {"id": 3, "method": "ping"},
]


class _Entry(Struct):
    command: str
    args: list[str] = []
    env: dict[str, str] = {}
    enabled: bool = True
    disabled: bool = False


def check() -> Iterator[Finding]:
    for name, host in HOSTS.items():
        yield _host(name, host)
    yield _systemd()
    yield _gateway()


def _host(name: str, host: Host) -> Finding:
    setup = f"Run `webwell setup {name}`."
    try:
        if (found := host.entry()) is None:
            return Finding(name, "skipped", f"Not set up; `webwell setup {name}` does that.")
        if "url" in found:
            return Finding(name, "skipped", f"{host.title} uses a gateway.")
        entry = msgspec.convert(found, _Entry)
    except WiringError as error:
        return Finding(name, "failed", str(error), f"Repair the file. {setup}")
    except msgspec.ValidationError as error:
        return Finding(name, "failed", f"The entry in {host.file()} is wrong: {error}.", setup)
    with_options = _setup_again(name, entry)
    if entry.disabled or not entry.enabled:
        return Finding(name, "warning", "It is turned off.", f"Turn it on in {host.file()}.")
    if isinstance(tools := _start(entry), str):
        # A program that is there and does not serve may be refusing those very options.
        fix = setup if shutil.which(entry.command) else with_options
        return Finding(name, "failed", f"{entry.command} does not serve: {tools}", fix)
    if not os.path.isabs(entry.command):
        detail = f"{host.title}'s PATH may lack {entry.command}."
        return Finding(name, "warning", detail, with_options)
    if {k: v for k, v in entry.env.items() if k in command.CARRIED} != command.environment():
        detail = f"{host.title} gives Webwell other folders or settings than this shell does."
        return Finding(name, "warning", detail, f"Unless you meant that: {with_options}")
    return Finding(name, "ok", f"{wording.counted(tools, 'tool')}, from {host.file()}")


def _setup_again(name: str, entry: _Entry) -> str:
    """A bare `setup` would drop the entry's options, and offer a model tools that were withheld."""
    options = entry.args[entry.args.index("mcp") + 1 :] if "mcp" in entry.args else []
    return f"Run `{shlex.join(['webwell', 'setup', name, *options])}`."


def _start(entry: _Entry) -> int | str:
    """Run the server as a host does. Returns how many tools it has, or what went wrong."""
    bare = {name: os.environ[name] for name in ("HOME", "PATH", "USER") if name in os.environ}
    results: dict[int, Any] = {}
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:
        try:
            server = subprocess.Popen(
                [entry.command, *entry.args],
                env=bare | entry.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=complaints,
                bufsize=0,
            )
        except (OSError, ValueError) as error:
            return f"{error}."
        # In a thread, since a wrapper's child can hold the pipe open whatever becomes of it.
        talk = threading.Thread(target=_exchange, args=(server, results), daemon=True)
        with server:
            talk.start()
            talk.join(_SECONDS)
            with suppress(subprocess.TimeoutExpired):
                server.wait(0 if 3 in results else 1)
            server.kill()
        match results:
            case {2: {"tools": list(tools)}, 3: _}:
                return len(tools)
        complaints.seek(0)
        return (complaints.read().strip().splitlines() or ["It gave no MCP answer."])[-1]


def _exchange(server: "subprocess.Popen[bytes]", results: dict[int, Any]) -> None:
    assert server.stdin and server.stdout
    with suppress(OSError, ValueError, KeyError, TypeError):
        for message in _EXCHANGE:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            if "id" in message:
                results[message["id"]] = json.loads(server.stdout.readline())["result"]


def _systemd() -> Finding:
    setup = "Run `webwell setup systemd`, with --http if you want the gateway."
    try:
        texts = {name: TextFile(units.folder() / name).text for name in units.UNITS}
    except WiringError as error:
        return Finding("systemd", "failed", str(error), setup)
    if not (present := {name: text for name, text in texts.items() if text}):
        return Finding("systemd", "skipped", "Not set up; the daemon starts on demand.")
    if missing := [name for name in (units.SOCKET, units.DAEMON) if name not in present]:
        return Finding("systemd", "failed", f"{missing[0]} is missing.", setup)
    for name, text in present.items():
        if (program := units.program_in(text)) and not os.access(program, os.X_OK):
            return Finding("systemd", "failed", f"{name} runs {program}, which is gone.", setup)
    for name in present.keys() - {units.DAEMON}:
        if units.systemctl(["is-active", name]):
            fix = f"{setup} `journalctl --user -u {name}` has its log."
            return Finding("systemd", "warning", f"{name} is not running.", fix)
    return Finding("systemd", "ok", f"{', '.join(present)}, in {units.folder()}")


def _gateway() -> Finding:
    paths = Paths()
    if not token_file(paths).exists():
        return Finding("gateway", "skipped", "Never used; Open WebUI needs `webwell http`.")
    try:
        token, port = load_token(paths), settings.load(paths).http.port
    except TokenError as error:
        return Finding("gateway", "failed", str(error), "Give its clients the new token too.")
    except settings.SettingsError:
        return Finding("gateway", "skipped", "It needs the settings.")
    where = f"127.0.0.1:{port}"
    try:
        # The token goes only to something that asks for it as the gateway does.
        if _ask(port, {})[1].get("code") != "unauthorized":
            raise HTTPException
        status, _ = _ask(port, {"Authorization": f"Bearer {token}"})
    except ConnectionRefusedError:
        fix = "Run `webwell http`, unless it listens elsewhere or you no longer need it."
        return Finding("gateway", "warning", f"Nothing listens at {where}.", fix)
    except (OSError, HTTPException, msgspec.DecodeError):
        fix = f"Choose another http.port in {paths.config}."
        return Finding("gateway", "failed", f"Another program has {where}.", fix)
    if status != 200:
        fix = "Start `webwell http` anew, so that it reads the token."
        return Finding("gateway", "failed", f"The gateway at {where} refuses the token.", fix)
    return Finding("gateway", "ok", f"http://{where} takes the token.")


class _Reply(Struct):
    error: dict[str, str] = {}


def _ask(port: int, headers: dict[str, str]) -> tuple[int, dict[str, str]]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=_SECONDS)) as connection:
        connection.request("GET", "/openapi.json", headers=headers)
        response = connection.getresponse()
        return response.status, msgspec.json.decode(response.read(1 << 20), type=_Reply).error
