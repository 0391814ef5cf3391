"""What the daemon's benchmarks share: pages on loopback, scratch daemons and an MCP host."""

import json
import multiprocessing
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.harness.daemons import Daemon

UNLIMITED = {"host_rate": 1e6, "host_concurrency": 64}


def timed(function, *args, **kwargs):
    started = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - started


@contextmanager
def in_background(function, *args):
    process = multiprocessing.get_context("fork").Process(target=function, args=args, daemon=True)
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


@contextmanager
def served(sources):
    """Yields the pages' URLs; any query makes a new one. The server does next to nothing, since
    it shares the cores with what is measured."""
    head = (
        "HTTP/1.1 200 OK\r\nCache-Control: max-age=9999\r\nContent-Type: {}\r\nContent-Length: {}"
    )
    answers = [
        f"{head.format(s.content_type, len(s.body))}\r\n\r\n".encode() + s.body for s in sources
    ]

    def talk(connection):
        with connection, suppress(OSError):
            while request := connection.recv(65536):
                connection.sendall(answers[int(request.split()[1][1:].partition(b"?")[0])])

    def serve():
        while True:
            connection = listener.accept()[0]
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=talk, args=(connection,), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener, in_background(serve):
        yield [f"http://127.0.0.1:{listener.getsockname()[1]}/{n}" for n in range(len(answers))]


@contextmanager
def scratch_daemon(prepare=None, **config):
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(Path(folder), {"limits": UNLIMITED} | config, {"PYTHONPATH": ""})
        if prepare:
            prepare(daemon.paths.cache)
        try:
            yield daemon.start()
        finally:
            daemon.stop()


@contextmanager
def mcp_host(command, env):
    """Yields a function that calls a tool of a stdio server and says whether it succeeded."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env, **pipes) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            server.stdin.flush()
            while "id" in message:
                if "id" in (answer := json.loads(server.stdout.readline())):
                    return "result" in answer and not answer["result"].get("isError")

        host = {"name": "bench", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": host}
        send(id=0, method="initialize", params=hello)
        send(method="notifications/initialized")
        yield lambda tool, **given: send(
            id=time.monotonic_ns() % 10**12,
            method="tools/call",
            params={"name": tool, "arguments": given},
        )
