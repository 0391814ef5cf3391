"""What one check found."""

from typing import Literal

from msgspec import Struct


class Finding(Struct):
    """A warning is about something optional; a failure stops something that was set up."""

    name: str
    state: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    fix: str | None = None
