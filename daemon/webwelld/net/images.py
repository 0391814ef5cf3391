"""Images, known by their first bytes."""

import re

_SIGNATURES = re.compile(
    rb"(?P<jpg>\xff\xd8\xff)|(?P<png>\x89PNG\r\n\x1a\n)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)",
    re.DOTALL,
)


def image_suffix(start: bytes) -> str | None:
    """The file ending for a JPEG, PNG, GIF or WebP image; None for anything else."""
    found = _SIGNATURES.match(start)
    return found.lastgroup if found else None
