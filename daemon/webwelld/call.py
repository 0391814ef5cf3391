"""What a handler knows of the call it serves."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

# Takes how much is done, out of how much if that is known, and what is happening.
Progress = Callable[[float, float | None, str], Awaitable[None]]


@dataclass
class Call:
    client: str
    # On trio's clock.
    deadline: float
    progress: Progress
