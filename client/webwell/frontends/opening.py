"""Answering a host's first requests before the MCP SDK is loaded.

The SDK takes a second to import, and Codex goes on without a server that is so slow. The answers
to `initialize` and `tools/list` are constants, so they go out at once. The SDK is then given the
same input from its start, and its own answers to those requests are dropped.
"""

import os
import select
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from msgspec import Struct

from webwell.frontends.catalogue import catalogue
from webwell.frontends.offer import Offer
from webwell.version import __version__

NAME = "webwell"
# Any other version is left to the SDK to negotiate.
VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_PATIENCE = 0.3


@dataclass
class Opening:
    """All the input that was read, and the ids of the requests that have their answers."""

    read: bytes = b""
    answered: list[int | str] = field(default_factory=list)


class _Message(Struct):
    jsonrpc: Literal["2.0"]
    method: Literal["initialize", "notifications/initialized", "tools/list"]
    id: int | str | None = None
    params: dict[str, Any] | None = None


def answer(offer: Offer, source: int, sink: int) -> Opening:
    """Return after the list of tools, at any other message, or when the host pauses."""
    opening, position = Opening(), 0
    for expected in ("initialize", "notifications/initialized", "tools/list"):
        while (end := opening.read.find(b"\n", position)) < 0:
            ready = select.select([source], [], [], _PATIENCE)[0]
            if not ready or not (more := os.read(source, 1 << 16)):
                return opening
            opening.read += more
        try:
            message = msgspec.json.decode(opening.read[position:end], type=_Message)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            break
        position = end + 1
        if message.method != expected:
            break
        if message.id is not None:
            if (result := _result(offer, message)) is None:
                break
            reply = {"jsonrpc": "2.0", "id": message.id, "result": result}
            with open(sink, "wb", closefd=False) as output:
                output.write(msgspec.json.encode(reply) + b"\n")
            opening.answered.append(message.id)
    return opening


def _result(offer: Offer, message: _Message) -> dict[str, Any] | None:
    match message.method, message.params or {}:
        case "initialize", {
            "protocolVersion": version,
            "capabilities": dict(),
            "clientInfo": {"name": str(), "version": str()},
        } if version in VERSIONS:
            return {
                "protocolVersion": version,
                "capabilities": {"tools": {"listChanged": False}},
                "serverInfo": {"name": NAME, "version": __version__},
            }
        case "tools/list", params if not params.get("cursor"):
            return {"tools": catalogue(offer)}
    return None
