"""The compression of bodies and text, on their way between processes and in the cache."""

import zstandard


def pack(data: bytes) -> bytes:
    # The checksum makes a damaged cache entry an error, never a wrong page.
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(data)


def unpack(packed: bytes) -> bytes:
    return zstandard.decompress(packed)
