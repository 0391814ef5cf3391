"""The systemd user units, with this installation's paths in them."""

import hashlib
import re
import shlex
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from webwell.client import Client
from webwell.paths import Paths, xdg
from webwell.wiring import command
from webwell.wiring.files import Outcome, TextFile, WiringError

SOCKET, DAEMON, GATEWAY = UNITS = ("webwell.socket", "webwell.service", "webwell-http.service")

_STAMP = "# From `webwell setup systemd` ({}). To change it: systemctl --user edit {}\n"
_LONGEST_SOCKET = 107


def folder() -> Path:
    return xdg("XDG_CONFIG_HOME", ".config") / "systemd/user"


def add(gateway_flags: list[str] | None, dry_run: bool) -> Outcome:
    """With no `gateway_flags` the gateway's unit is left as it is, or left out."""
    texts = {SOCKET: _socket(), DAEMON: _service(DAEMON, ["serve"])}
    if gateway_flags is not None:
        texts[GATEWAY] = _service(GATEWAY, ["http", *gateway_flags])
    files = {name: _our_file(name) for name in texts}
    changes = {name: files[name].save(_stamped(name, texts[name]), dry_run) for name in texts}
    # The daemon runs from login, since the browser extension connects to it unasked.
    steps = [["daemon-reload"], ["enable", "--now", *texts]]
    if updated := [name for name, change in changes.items() if change.action == "updated"]:
        steps.append(["restart", *updated])
    outcome = Outcome(list(changes.values()), _listed(steps), command.secret_notes())
    if dry_run:
        return outcome
    if problem := systemctl(steps[0]):
        outcome.notes.append(
            f"The units are not started, since systemd did not answer: {problem} "
            "Where it runs, use `webwell stop` and then the commands above."
        )
        return outcome
    if systemctl(["is-active", SOCKET]):
        # A daemon that a client started holds the socket's path.
        Client(autostart=False).stop_daemon()
    for step in steps[1:]:
        if problem := systemctl(step):
            raise WiringError(f"The units are written, but `{_listed([step])}` failed: {problem}")
    return outcome


def remove(dry_run: bool) -> Outcome:
    files = {name: _our_file(name) for name in UNITS}
    present = [name for name, file in files.items() if file.text is not None]
    steps = [["disable", "--now", *present], ["daemon-reload"]] if present else []
    problem = systemctl(steps[0]) if present and not dry_run else None
    outcome = Outcome([file.save(None, dry_run) for file in files.values()], _listed(steps))
    if problem:
        outcome.notes.append(f"The units may still run, since systemd did not answer: {problem}")
    elif present and not dry_run:
        systemctl(steps[1])
    return outcome


def program_in(text: str) -> str | None:
    """The program that a service's text starts."""
    found = re.search(r'(?m)^ExecStart=(?:"([^"]*)"|(\S+))', text)
    return found and (found[1] or found[2] or "").replace("%%", "%")


def _template(name: str) -> str:
    """From the checkout if this runs from one, else from the wheel's shared data."""
    places = [Path(__file__).parents[3] / "systemd" / name]
    with suppress(metadata.PackageNotFoundError):
        places += [Path(f.locate()) for f in metadata.files("webwell") or [] if f.name == name]
    for place in filter(Path.is_file, places):
        return place.read_text(encoding="utf-8")
    raise WiringError(f"{name} is not installed. It comes with the full webwell package.")


def _socket() -> str:
    text, paths = _template(SOCKET), Paths()
    path = str(paths.socket)
    if len(path.encode(errors="replace")) > _LONGEST_SOCKET or not path.isprintable():
        raise WiringError(f"systemd cannot listen at {path!r}. Choose a short, plain WEBWELL_HOME.")
    line = f"ListenStream={path.replace('%', '%%')}"
    return re.sub(r"(?m)^(#.*\n)*ListenStream=.*", lambda _: line, text) if paths.home else text


def _service(name: str, arguments: list[str]) -> str:
    program, *first = command.program()
    if not program.isprintable() or re.search(r"""["'\\]""", program):
        raise WiringError(f"systemd refuses to run {program!r}. Install under a plainer path.")
    # Variables are expanded in the arguments, but not in the program's path.
    words = [program, *(word.replace("$", "$$") for word in [*first, *arguments])]
    lines = [f"ExecStart={' '.join(map(_quoted, words))}"]
    lines += [f"Environment={_quoted(f'{k}={v}')}" for k, v in command.environment().items()]
    return re.sub(r"(?m)^(#.*\n)*ExecStart=.*", lambda _: "\n".join(lines), _template(name))


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.,:=+-]+", word):
        return word
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda found: f"\\x{ord(found[0]):02x}", word)
    return '"' + escaped.replace("%", "%%") + '"'


def _stamped(name: str, text: str) -> str:
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
    return _STAMP.format(digest, name) + text


def _our_file(name: str) -> TextFile:
    """A unit's file, unless it holds something of the user's that a change would lose."""
    file = TextFile(folder() / name)
    text = file.text
    if text is None or text in (_stamped(name, text.partition("\n")[2]), _template(name)):
        return file
    raise WiringError(
        f"{file.path} has changes of yours, so nothing was touched. Move them into a drop-in "
        f"(`systemctl --user edit {name}`), delete the file and run this again."
    )


def _listed(steps: list[list[str]]) -> str:
    return "\n".join(shlex.join(["systemctl", "--user", *step]) for step in steps)


def systemctl(arguments: list[str]) -> str | None:
    """What went wrong, if anything."""
    try:
        done = subprocess.run(
            ["systemctl", "--user", *arguments],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=90,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{error}."
    if done.returncode == 0:
        return None
    return f"{' '.join(done.stderr.split()).rstrip('.') or f'status {done.returncode}'}."
