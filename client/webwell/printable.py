"""Outside text, made safe for a terminal or a model."""

import re

# Control codes (but tab and newline), direction overrides, lone surrogates and tag characters.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]+"
)
# Runs of variation selectors can smuggle text just as tags can.
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}")


def printable(text: str) -> str:
    """Drop what a reader cannot see but a terminal or a model would act on."""
    text = _UNPRINTABLE.sub("", text)
    return text if text.isascii() else _SELECTORS.sub("", text)


def one_line(text: str, limit: int = 300) -> str:
    """Make outside text fit into one line of Webwell's own, where it cannot start another."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def quoted(text: str, limit: int = 60) -> str:
    """Outside text inside a message or a hint. Frontends know it by these marks, and fence it."""
    return f"«{one_line(text[: 8 * limit], limit).replace('«', '‹').replace('»', '›')}»"
