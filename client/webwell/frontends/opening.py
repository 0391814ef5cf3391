"""Answering a host's first requests before the MCP SDK is loaded.

The SDK takes a second to import, and Codex goes on without a server that is so slow. The answers
to the greeting and to `tools/list` are constants, so they go out at once. The SDK is then given the
same input from its start, and its own answers to those requests are dropped.
"""

import os
import select
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from msgspec import Struct

from webwell.frontends.catalogue import catalogue
from webwell.frontends.offer import Offer
from webwell.version import __version__

NAME = "webwell"
# For hosts that show a model only the tools' names until it asks for more.
INSTRUCTIONS = "Tools to search and read the live web."
# The versions that open with `initialize`, and the one that opens with `server/discover`.
# Any other is left to the SDK to negotiate.
VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
SESSIONLESS = "2026-07-28"

_META = "io.modelcontextprotocol/"
_SERVER = {"name": NAME, "version": __version__}
_ABILITIES = {"capabilities": {"tools": {"listChanged": False}}, "instructions": INSTRUCTIONS}
_PATIENCE = 0.3


@dataclass
class Opening:
    """All the input that was read, and the ids of the requests that have their answers."""

    read: bytes = b""
    answered: list[int | str] = field(default_factory=list)


class _Message(Struct):
    jsonrpc: Literal["2.0"]
    method: str
    id: int | str | None = None
    params: dict[str, Any] | None = None


def answer(offer: Offer, source: int, sink: int) -> Opening:
    """Return after the list of tools, at any other message, or when the host pauses."""
    opening, greeted = Opening(), False
    for message in _messages(opening, source):
        if message.id is None and message.method == "notifications/initialized":
            continue
        if message.method == "initialize" and opening.answered:
            break
        if message.id is None or (result := _result(offer, message, greeted)) is None:
            break
        reply = {"jsonrpc": "2.0", "id": message.id, "result": result}
        with open(sink, "wb", closefd=False) as output:
            output.write(msgspec.json.encode(reply) + b"\n")
        opening.answered.append(message.id)
        greeted = message.method == "initialize"
        if message.method == "tools/list":
            break
    return opening


def _messages(opening: Opening, source: int) -> Iterator[_Message]:
    position = 0
    while True:
        while (end := opening.read.find(b"\n", position)) < 0:
            ready = select.select([source], [], [], _PATIENCE)[0]
            if not ready or not (more := os.read(source, 1 << 16)):
                return
            opening.read += more
        try:
            yield msgspec.json.decode(opening.read[position:end], type=_Message)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return
        position = end + 1


def _result(offer: Offer, message: _Message, greeted: bool) -> dict[str, Any] | None:
    params = message.params or {}
    meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
    version = meta.get(f"{_META}protocolVersion")
    sessionless = version == SESSIONLESS and f"{_META}clientCapabilities" in meta and not greeted
    envelope = {
        "resultType": "complete",
        "cacheScope": "private",
        "ttlMs": 0,
        "_meta": {f"{_META}serverInfo": _SERVER},
    }
    match message.method, params:
        case "initialize", {
            "protocolVersion": asked,
            "capabilities": dict(),
            "clientInfo": {"name": str(), "version": str()},
        } if asked in VERSIONS:
            return {"protocolVersion": asked, "serverInfo": _SERVER, **_ABILITIES}
        case "server/discover", _ if sessionless:
            return {"supportedVersions": [SESSIONLESS], **_ABILITIES, **envelope}
        case "tools/list", _ if sessionless:
            return {"tools": catalogue(offer), **envelope}
        case "tools/list", _ if greeted and version is None:
            return {"tools": catalogue(offer)}
    return None
