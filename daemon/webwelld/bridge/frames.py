"""The extension's frames, with no I/O. `parse` takes any input and never raises.

Values stay undecoded until they are needed, so a large reply costs the event loop one quick scan.
"""

import re
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from webwell.printable import one_line

S = TypeVar("S", bound=Struct)

ABSENT = Raw(b"null")
# Enough for anything but a run's result.
_SMALL_BYTES = 256 << 10
_UNDECODABLE = (msgspec.DecodeError, RecursionError, UnicodeError)
_LEADING_ID = re.compile(rb'\s*\{\s*"id"\s*:\s*(\d{1,15})\s*,')
_HALF_PAIR = re.compile(
    rb"\\u[dD](?:[89abAB]\w\w(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]\w\w\\u[dD])[c-fC-F]\w\w)"
)


@dataclass(frozen=True)
class Hello:
    client: object
    # Builds that name no protocol version cannot pair either.
    versioned: bool


@dataclass(frozen=True)
class Proof:
    scheme: object
    proof: object = field(repr=False)


@dataclass(frozen=True)
class Accepted:
    id: int
    result: Raw = field(repr=False)


@dataclass(frozen=True)
class Refused:
    # None when the extension did not understand what it was sent.
    id: int | None
    error: str
    status: int | None = None


@dataclass(frozen=True)
class Garbage:
    # The command that it seems to answer.
    id: int | None = None


Frame = Hello | Proof | Accepted | Refused | Garbage


class _Fields(Struct, rename="camel"):
    type: Raw = ABSENT
    client: Raw = ABSENT
    protocol_version: Raw = ABSENT
    scheme: Raw = ABSENT
    proof: Raw = ABSENT
    id: Raw = ABSENT
    ok: Raw = ABSENT
    result: Raw = ABSENT
    error: Raw = ABSENT
    status: Raw = ABSENT


def parse(message: str | bytes) -> Frame:
    if not isinstance(message, str):
        return Garbage()
    data = message.encode(errors="replace")
    if (found := fields(data, _Fields) or fields(_mended(data), _Fields)) is None:
        leading = _LEADING_ID.match(data)
        return Garbage(int(leading[1]) if leading else None)
    kind, id, ok = small(found.type), _integer(found.id), small(found.ok)
    if kind == "hello":
        return Hello(small(found.client), small(found.protocol_version) is not None)
    if kind in ("pairing_proof", "auth"):
        return Proof(small(found.scheme), small(found.proof))
    if ok is True and id is not None:
        return Accepted(id, found.result)
    if ok is False:
        return Refused(id, line(small(found.error)) or "no reason given", _integer(found.status))
    return Garbage(id)


def encode(value: object) -> str:
    return msgspec.json.encode(value).decode()


def fields(data: bytes | Raw, wanted: type[S]) -> S | None:
    """The wanted fields of a JSON object, or None if it is anything else or nests too deep."""
    try:
        return msgspec.json.decode(data, type=wanted)
    except _UNDECODABLE:
        return None


def small(data: Raw) -> Any:
    """A field's value, or None if it is absent, unreadable or too large to decode here."""
    try:
        return msgspec.json.decode(data) if len(data) <= _SMALL_BYTES else None
    except _UNDECODABLE:
        return None


def line(value: object, limit: int = 300) -> str:
    """Text, or an error object's message, as one safe line. Empty for anything else."""
    if isinstance(value, dict):
        value = value.get("message")
    return one_line(value, limit) if isinstance(value, str) else ""


def _integer(data: Raw) -> int | None:
    value = small(data)
    return value if type(value) is int else None


def _mended(data: bytes) -> bytes:
    """JavaScript can cut a string in the middle of an emoji, and msgspec refuses the half."""
    return _HALF_PAIR.sub(rb"\\ufffd", data.replace(rb"\\", rb"\u005c"))
