"""What every request has in common."""

from typing import Annotated, ClassVar, Generic, TypeVar

from msgspec import Meta, Struct

from webwell.errors import MAYBE_DONE, WebwellError

R = TypeVar("R", covariant=True)

DEFAULT_TIMEOUT = 30.0

Url = Annotated[str, Meta(max_length=8192)]
Query = Annotated[str, Meta(max_length=10_000)]
Count = Annotated[int, Meta(ge=0)]
MaxChars = Annotated[int, Meta(ge=0, description="Most characters to return")]
Timeout = Annotated[float, Meta(gt=0, le=120, description="Seconds")]
Fresh = Annotated[bool, Meta(description="Ask the site again")]
# Frontends that a model drives leave out parameters marked `owner_only`.
AllowPrivate = Annotated[
    bool, Meta(description="Allow local and private addresses", extra={"owner_only": True})
]


class Request(Struct, Generic[R], forbid_unknown_fields=True):
    """A call that is answered by an `R`. Its docstring is the description that a model reads."""

    name: ClassVar[str]
    # False for a call that changes something beyond the cache's own copies.
    read_only: ClassVar[bool] = True
    # False for a call that never leaves this machine.
    open_world: ClassVar[bool] = True
    # Seconds past its timeout for a call that answers, not fails, when its time is up.
    overtime: ClassVar[float] = 0.0

    def seconds(self) -> float:
        """How long the whole call may take."""
        timeout: float = getattr(self, "timeout", DEFAULT_TIMEOUT)
        return timeout

    def timed_out(self, seconds: float) -> WebwellError:
        again = "Try once more with a longer timeout, or use another source."
        message = f"{self.name} did not finish within {seconds:g} seconds."
        return WebwellError("timeout", message, again if self.repeatable() else MAYBE_DONE)

    def repeatable(self) -> bool:
        """Whether a call that was lost on its way may be sent again."""
        return self.read_only
