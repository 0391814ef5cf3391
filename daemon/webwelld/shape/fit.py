"""Fitting a text into a budget."""

from webwelld.shape.cut import cut
from webwelld.shape.shaped import Shaped


def fit(
    text: str,
    max_chars: int,
    *,
    query: str | None = None,
    compact: bool = True,
    is_json: bool = False,
) -> Shaped:
    """Return `text` if it fits, and otherwise its start."""
    if not max_chars or len(text) <= max_chars:
        return Shaped(text, len(text))
    shown, kept = cut(text, max_chars)
    note = f"Kept the first {kept:,} of {len(text):,} characters. For the rest, use browse_url."
    return Shaped(shown, len(text), note)
