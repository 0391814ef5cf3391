"""The question that a paused run asks, and which answers may be sent to it."""

import re
from dataclasses import dataclass, field
from typing import Any

import msgspec

from webwell.errors import WebwellError
from webwell.printable import one_line, printable, quoted
from webwelld.bridge.frames import encode

FREE_TEXT = "clarify"
_HEALING = "workflowHealing"
_FIXED = (
    "permission",
    "submitConfirmation",
    "recipientConfirmation",
    "mutationConfirmation",
    "unverifiedStepConfirmation",
    "video_length",
    "download_read",
    _HEALING,
)
# Frontends show ids and kinds among Webwell's own words, so they cannot be sentences.
_ID = re.compile(r"[!-~]{1,256}")
_KIND = re.compile(r"[\w.-]{1,64}", re.ASCII)
_MOST_OPTIONS = 100
_MOST_QUESTION = 4000


@dataclass(frozen=True)
class Prompt:
    clarify_id: str | None = None
    kind: str = "unknown"
    question: str | None = None
    # From each option as it is shown to the exact text that the extension expects.
    options: dict[str, str] = field(default_factory=dict)
    # What the question is about, as JSON: the site, the form, the candidates.
    details: bytes = b""

    @property
    def answerable(self) -> bool:
        """False for a prompt that only the user can answer, in the browser."""
        known = self.kind == FREE_TEXT or (self.kind in _FIXED and bool(self.options))
        return known and self.clarify_id is not None

    def checked(self, answer: str) -> str:
        """The text to send for `answer`. Raises `bad_request` if nothing may be sent."""
        if not self.answerable:
            raise WebwellError(
                "bad_request",
                f"Webwell cannot answer this prompt (kind {encode(self.kind)}) and sent nothing.",
                "Ask the user to answer in the browser, then call browser_status.",
            )
        if self.kind == FREE_TEXT:
            if not answer.strip():
                raise WebwellError("bad_request", "The answer is empty.", "Ask the user.")
            return answer.strip()
        if (given := one_line(answer)) in self.options:
            return self.options[given]
        alike = [sent for shown, sent in self.options.items() if shown.lower() == given.lower()]
        if len(alike) == 1:
            return alike[0]
        choices = quoted(", ".join(map(encode, self.options)), 600)
        raise WebwellError(
            "bad_request",
            f"{encode(one_line(answer, 60))} is not an allowed answer, so it was not sent.",
            f"Ask the user to choose one of these, and never guess: {choices}.",
        )


def identifier(value: object) -> str | None:
    text = str(value) if type(value) is int else value
    return text if isinstance(text, str) and _ID.fullmatch(text) else None


def read(pending: object) -> Prompt:
    """Read a snapshot's `pendingInput`, whatever it holds."""
    if not isinstance(pending, dict):
        return Prompt()
    kind = _kind(pending)
    about = pending.get(kind)
    options = _items(pending.get("options"))
    if kind == _HEALING and isinstance(about, dict):
        options += [one.get("id") for one in _items(about.get("candidates")) if type(one) is dict]
    texts = [str(option) for option in options if type(option) in (str, int, float)]
    return Prompt(
        clarify_id=identifier(pending.get("clarifyId")) or identifier(pending.get("clarify_id")),
        kind=kind,
        question=_question(pending.get("question")),
        options={shown: text for text in texts if (shown := one_line(text))},
        details=_details(about),
    )


def _kind(pending: dict[str, Any]) -> str:
    kind = pending.get("promptKind")
    if kind in (None, ""):
        return next((name for name in _FIXED if isinstance(pending.get(name), dict)), FREE_TEXT)
    return kind if isinstance(kind, str) and _KIND.fullmatch(kind) else "unknown"


def _items(value: object) -> list[Any]:
    return value[:_MOST_OPTIONS] if isinstance(value, list) else []


def _question(value: object) -> str | None:
    text = printable(value).strip() if isinstance(value, str) else ""
    if (more := len(text) - _MOST_QUESTION) > 0:
        return f"{text[:_MOST_QUESTION]} [… {more:,} more characters, shown in the browser]"
    return text or None


def _details(about: object) -> bytes:
    try:
        return msgspec.json.encode(about) if about and isinstance(about, dict) else b""
    except RecursionError:
        return b""
