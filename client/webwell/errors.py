"""The one error that every tool raises."""

from typing import Literal

Code = Literal[
    "bad_request",
    "blocked_address",
    "network",
    "timeout",
    "http_status",
    "too_many_redirects",
    "too_large",
    "unreadable",
    "rate_limited",
    "search_blocked",
    "not_connected",
    "worker_crashed",
    "busy",
    "daemon_unavailable",
]

# The hint when a call that changes something ends with no answer.
MAYBE_DONE = "It may have taken effect, so it was not sent again. Check before you repeat it."


class WebwellError(Exception):
    """Raised when a call fails. `message` says what happened and `hint` what to do next."""

    def __init__(self, code: Code, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code: Code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.hint}"
