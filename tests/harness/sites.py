"""Loopback web servers for tests."""

import ssl
import sys
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qs, urlsplit

FRESH = {"Cache-Control": "max-age=600"}


def article(words="Otters hold hands while they sleep.", title="Otters", extra=""):
    """A page whose main content holds `words`, inside the usual furniture."""
    body = "".join(
        f"<p>Paragraph {n} goes on about the rivers of the north, their banks and their weather, "
        "at the length that a real article would, so that it reads as prose.</p>"
        for n in range(4)
    )
    return (
        f"<!doctype html><html><head><meta charset=utf-8><title>{title}</title></head><body>"
        '<nav><ul><li><a href="/">Home</a></li><li><a href="/shop">Gift shop</a></li></ul></nav>'
        f"<main><article><h1>{title}</h1><p>{words}</p>{body}{extra}</article></main>"
        '<footer><a href="/legal">Imprint and legal notice</a></footer></body></html>'
    )


@dataclass
class Seen:
    method: str
    target: str
    headers: Message
    body: bytes
    at: float

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def params(self):
        """The query's and the form's parameters."""
        pairs = parse_qs(f"{urlsplit(self.target).query}&{self.body.decode(errors='replace')}")
        return {name: values[0] for name, values in pairs.items()}


class Exchange(BaseHTTPRequestHandler):
    """What a route is given: `seen` is the request, and `reply` or `start` answers it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        self.server.connections += 1
        if self.server.tls:
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def finish(self):
        super().finish()
        self.request.close()

    def start(self, status=200, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | (headers or {})).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()

    def reply(self, body="", status=200, headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.start(status, {"Content-Length": str(len(body))} | (headers or {}))
        if self.command != "HEAD":
            self.wfile.write(body)

    def stall(self, seconds=60):
        """Wait, until the site closes at the latest. Returns whether it has."""
        return self.server.closing.wait(seconds)

    def _route(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.seen = Seen(self.command, self.path, self.headers, body, time.monotonic())
        self.server.requests.append(self.seen)
        self.server.routes.get(self.seen.path, self.server.fallback)(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_CONNECT = _route

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, address="127.0.0.1", port=0, tls=None):
        super().__init__((address, port), Exchange)
        self.tls = tls
        self.port = self.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://{address}:{self.port}"
        self.routes = {}
        self.fallback = lambda exchange: exchange.reply("No such page", 404)
        self.requests = []
        self.connections = 0
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_bind(self):
        # HTTPServer's own would look the address up.
        TCPServer.server_bind(self)

    def route(self, path, handler):
        """Answer `path` with `handler(exchange)`. Returns its URL."""
        self.routes[path] = handler
        return self.origin + path

    def page(self, path, body=None, status=200, headers=FRESH):
        """Answer `path` with a fixed response. Returns its URL."""
        body = article() if body is None else body
        return self.route(path, lambda exchange: exchange.reply(body, status, headers))

    def redirect(self, path, location, status=302, headers=None):
        return self.page(path, "", status, {"Location": location} | (headers or {}))

    def hits(self, path):
        return [seen for seen in self.requests if seen.path == path]

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLError):
            super().handle_error(request, client_address)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
