"""What shaping gives back."""

from msgspec import Struct

from webwell.messages.pages import Compaction


class Shaped(Struct):
    """A text within its budget. `total_chars` is the length of what it was taken from."""

    text: str
    total_chars: int
    # Webwell's own words, for the hint.
    note: str | None = None
    compaction: Compaction | None = None
    next_offset: int | None = None
