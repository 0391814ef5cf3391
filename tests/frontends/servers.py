"""Real frontends for tests, and the least of an MCP host to talk to them."""

import json
import queue
import subprocess
import threading
from itertools import count

import httpx

from tests.harness.daemons import WEBWELL
from webwell.frontends.gateway.token import load_token


def hello(version="2025-06-18"):
    return {
        "protocolVersion": version,
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }


class Host:
    """Runs `webwell mcp`. Every line that it prints must be JSON."""

    def __init__(self, daemon, *options, env=None, greet=True):
        self.process = subprocess.Popen(
            [WEBWELL, "mcp", *options],
            env=env or daemon.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.notifications = []
        self._ids, self._lines, self._answers = count(1), queue.Queue(), {}
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        if greet:
            self.ask("initialize", hello())
            self.notify("notifications/initialized")
            self.tools = self.ask("tools/list")["result"]["tools"]

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, params=None, **more):
        message = {"jsonrpc": "2.0", "method": method, "params": params or {}, **more}
        self.write(json.dumps(message).encode() + b"\n")

    def send(self, method, params=None):
        self.notify(method, params, id=(id := next(self._ids)))
        return id

    def answer(self, id):
        while id not in self._answers:
            message = json.loads(self._lines.get(timeout=60))
            if "id" in message:
                assert message["id"] not in self._answers, "a request was answered twice"
                self._answers[message["id"]] = message
            else:
                self.notifications.append(message)
        return self._answers[id]

    def ask(self, method, params=None):
        return self.answer(self.send(method, params))

    def begin(self, tool, **arguments):
        return self.send("tools/call", {"name": tool, "arguments": arguments})

    def text(self, id, failed=False):
        result = self.answer(id)["result"]
        (block,) = result["content"]
        assert "structuredContent" not in result
        assert result["isError"] == failed, block["text"]
        return block["text"]

    def call(self, tool, **arguments):
        return self.text(self.begin(tool, **arguments))

    def error(self, tool, **arguments):
        return self.text(self.begin(tool, **arguments), failed=True)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        try:
            self.process.stdin.close()
            assert self.process.wait(30) == 0
        finally:
            self.process.kill()
            self._reader.join()
            self.process.stdout.close()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)


class Gateway:
    """Runs `webwell http` on a free port. `http` is a client with the token."""

    def __init__(self, daemon, *options):
        self.log = daemon.log.with_name(f"gateway-{id(self)}.log")
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [WEBWELL, "http", "--port", "0", "--json", *options],
                env=daemon.env,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.port = httpx.URL(self.url).port
        self.token = load_token(daemon.paths)
        headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=60)

    def call(self, tool, **arguments):
        return self.http.post(f"/tools/{tool}", json=arguments)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.http.close()
        self.process.terminate()
        try:
            assert self.process.wait(30) == 0
        finally:
            self.process.kill()
            self.process.stdout.close()
        log = self.log.read_text()
        assert "Traceback" not in log and self.token not in log, log
