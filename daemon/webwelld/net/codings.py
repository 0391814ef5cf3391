"""Content codings, undone in bounded memory. httpx's own decoders would inflate a bomb whole."""

import zlib
from contextlib import suppress

import brotli

from webwell.errors import WebwellError

_NAMES = ("gzip", "x-gzip", "deflate", "br", "zstd", "compress")
_GZIP = b"\x1f\x8b"
_MOST_CODINGS = 3
_MOST_MEMBERS = 1000
# What an inner coding may need of an outer one before it yields anything.
_LEAD = 64 << 10


def named(header: str) -> list[str]:
    """The codings in a Content-Encoding header. Other words in it are ignored, as by browsers."""
    return [name for part in header.lower().split(",") if (name := part.strip()) in _NAMES]


def decode(data: bytes | bytearray, codings: list[str], limit: int) -> tuple[bytes, bool]:
    """At most `limit` decoded bytes, and whether each coding was read to its proper end."""
    ended = True
    try:
        if len(codings) > _MOST_CODINGS:
            raise ValueError
        for name in reversed(codings if data else []):
            data, finished = _undo(name, data, limit + _LEAD)
            ended &= finished
    except (zlib.error, brotli.error, ValueError):
        raise WebwellError(
            "unreadable",
            f"The site sent a body that cannot be decoded as {codings[-1]}.",
            "Use another source.",
        ) from None
    return bytes(memoryview(data)[:limit]), ended


def _undo(name: str, data: bytes | bytearray, limit: int) -> tuple[bytes, bool]:
    if name == "br":
        decoder = brotli.Decompressor()
        return decoder.process(data, output_buffer_limit=limit), decoder.is_finished()
    if name == "deflate":
        # Sites send it both with zlib's header and without.
        with suppress(zlib.error):
            return _inflate(data, zlib.MAX_WBITS, limit)
        return _inflate(data, -zlib.MAX_WBITS, limit)
    if name.endswith("gzip"):
        return _inflate(data, 16 + zlib.MAX_WBITS, limit)
    raise ValueError


def _inflate(data: bytes | bytearray, window: int, limit: int) -> tuple[bytes, bool]:
    body = bytearray()
    # A gzip stream may be several, end to end.
    for _ in range(_MOST_MEMBERS):
        decoder = zlib.decompressobj(window)
        body += decoder.decompress(data, limit - len(body))
        data = decoder.unused_data
        if len(body) >= limit or not data.startswith(_GZIP):
            return bytes(body), decoder.eof
    raise ValueError
