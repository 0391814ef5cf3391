"""Starting a daemon. Imported only when one is needed, to keep the clients' start short."""

import fcntl
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

from webwell import sockets
from webwell.errors import WebwellError
from webwell.paths import Paths, make_private

# Long enough for a stopping daemon to finish its calls first.
_START_SECONDS = 40


# glibc would keep a heap for each thread, and the daemon's few would each hold on to memory.
ENVIRONMENT = {"MALLOC_ARENA_MAX": "1"}


def own_daemon() -> list[str] | None:
    """The command for the daemon that is installed beside this library, if there is one."""
    return [sys.executable, "-P", "-m", "webwelld"] if find_spec("webwelld") else None


def start(paths: Paths) -> None:
    """Return once a daemon listens. Of several racing callers, one starts it."""
    command = own_daemon()
    if command is None and (program := shutil.which("webwell")):
        command = [os.path.abspath(program), "serve"]
    if command is None:
        raise WebwellError(
            "daemon_unavailable",
            f"No daemon listens at {paths.socket}, and none is installed here.",
            "Install the full webwell package and run `webwell serve`.",
        )
    lock = os.open(make_private(paths.state) / "start.lock", os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if running := sockets.connect(paths.socket, _START_SECONDS):
            running.close()
        else:
            _spawn(command, paths)
    finally:
        os.close(lock)


def _spawn(command: list[str], paths: Paths) -> None:
    # A detached daemon lets go of stderr when it is ready, or says there why it is not.
    try:
        complaint = subprocess.run(
            [*command, "--detach"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ
            | ENVIRONMENT
            | ({"WEBWELL_HOME": str(paths.home)} if paths.home else {}),
            start_new_session=True,
            timeout=_START_SECONDS,
            text=True,
            errors="replace",
        ).stderr.strip()
    except subprocess.TimeoutExpired:
        complaint = f"It was not ready after {_START_SECONDS} seconds."
    if started := sockets.connect(paths.socket, _START_SECONDS):
        started.close()
    elif complaint:
        raise WebwellError(
            "daemon_unavailable",
            f"The daemon did not start. {complaint.splitlines()[-1]}",
            "Fix that and try again; `webwell doctor` checks the rest.",
        )
