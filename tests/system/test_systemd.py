import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.harness.daemons import WEBWELL, until
from webwell.paths import Paths

UNITS = Path(__file__).parents[2] / "systemd"

pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd's tools")


def test_the_units_verify(tmp_path):
    command = ["systemd-analyze", "--user", "verify", "--recursive-errors=yes", *UNITS.iterdir()]
    env = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_socket_unit_listens_where_clients_look(monkeypatch):
    monkeypatch.delenv("WEBWELL_HOME")
    path = Paths().socket.relative_to(Path.home())
    assert f"ListenStream=%h/{path}\n" in (UNITS / "webwell.socket").read_text()


def test_activation_readiness_watchdog_and_drain(make_daemon, site):
    daemon = make_daemon(start=False)
    name = f"webwell-test-{os.getpid()}"
    variables = {key: daemon.env[key] for key in ("WEBWELL_HOME", "HOME")}
    variables |= {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "600000"}
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{name}")
        manager.settimeout(30)
        daemon.process = subprocess.Popen(
            ["systemd-socket-activate", "-l", daemon.paths.socket]
            + [f"-E{key}={value}" for key, value in variables.items()]
            + [WEBWELL, "serve"],
            stderr=subprocess.DEVNULL,
        )
        until(daemon.paths.socket.exists)
        assert daemon.client.status().pid == daemon.process.pid
        assert [manager.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        assert "hold hands" in daemon.client.research_url(site.page("/")).text

        worker = psutil.Process(daemon.process.pid).children()[0]
        assert "NOTIFY_SOCKET" not in worker.environ()
        assert str(daemon.paths.socket) not in [c.laddr for c in worker.net_connections("unix")]

        manager.setblocking(False)
        with suppress(BlockingIOError):
            while manager.recv(99):
                pass
        manager.settimeout(30)
        daemon.process.terminate()
        until(lambda: manager.recv(99) == b"STOPPING=1")
    assert daemon.process.wait(20) == 0
    assert daemon.paths.socket.exists()
