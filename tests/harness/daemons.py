"""Real daemons for tests, each in a folder of its own."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import tomlkit

from webwell import AsyncClient, Client, WebwellError, sockets
from webwell.paths import Paths

WEBWELL = str(Path(sys.executable).with_name("webwell"))
# 127.0.0.1 plays a permitted site. Other loopback addresses play refused ones.
CONFIG = {
    "network": {"allow_private": ["127.0.0.1"]},
    "limits": {"host_rate": 10_000.0, "search_interval": 0.0},
    "search": {"duckduckgo_url": "http://127.0.0.1:9/html/"},
    "bridge": {"port": 0},
}


def until(condition, seconds=30):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def fails(code, match=""):
    """Expect a WebwellError with this code, whose message or hint matches."""
    with pytest.raises(WebwellError, match=match or None) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    assert caught.value.hint


class Daemon:
    """`config` is laid over CONFIG, section by section.

    Its workers never ask real DNS: see `names`. harness/faults lists the faults they can suffer.
    """

    def __init__(self, folder, config=None, env=None):
        self.home = folder / "webwell"
        self.home.mkdir(parents=True, exist_ok=True)
        self.paths = Paths(self.home)
        self.log = folder / "stderr.log"
        self.configure(config)
        self.env = os.environ | {
            "HOME": str(folder),
            "WEBWELL_HOME": str(self.home),
            "PYTHONPATH": str(Path(__file__).with_name("faults")),
            **(env or {}),
        }
        self.process = None
        self.client = Client(autostart=False, home=self.home)

    def configure(self, config=None):
        config = config or {}
        merged = {name: CONFIG.get(name, {}) | config.get(name, {}) for name in CONFIG | config}
        self.paths.config.write_text(tomlkit.dumps(merged))

    def names(self, answers):
        """Map each name to its look-ups' answers, each a list of addresses. The last repeats."""
        (self.home / "names.json").write_text(json.dumps(answers))

    def start(self, *arguments, **options):
        with self.log.open("ab") as log:
            command = [WEBWELL, "serve", *arguments]
            self.process = subprocess.Popen(command, env=self.env, stderr=log, **options)
        until(lambda: self.process.poll() is not None or self._answers())
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self):
        """Also stops a daemon that a client started."""
        self.client.stop_daemon()
        if self.process:
            try:
                self.process.wait(20)
            finally:
                self.process.kill()

    def async_client(self):
        return AsyncClient(autostart=False, home=self.home)

    def cli(self, *arguments, **options):
        options = {"text": True, "env": self.env, "capture_output": True, "timeout": 90} | options
        return subprocess.run([WEBWELL, *map(str, arguments)], **options)

    def _answers(self):
        if sock := sockets.connect(self.paths.socket, 5):
            sock.close()
        return bool(sock)
