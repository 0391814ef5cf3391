"""A run's answer as safe text within a budget. Nothing here is kept or written."""

from contextlib import suppress

import msgspec
import trio

from webwell.errors import WebwellError
from webwell.printable import printable
from webwelld.actors.pool import Pool
from webwelld.shape.shaped import Shaped
from webwelld.work import Shape

# Decoding and cleaning more than this is work for a worker.
_INLINE_BYTES = 128 << 10
_MORE = "For more, call browser_status with this run_id and a larger max_chars."


class FitAnswer(Shape[Shaped]):
    answer: bytes
    max_chars: int

    def run(self) -> Shaped:
        from webwelld.shape.fit import fit

        text, is_json = _text(self.answer)
        return fit(text, self.max_chars, is_json=is_json, more=_MORE)


async def fitted(pool: Pool, answer: bytes, max_chars: int, deadline: float) -> Shaped:
    """Never fails: without a worker it gives the beginning, so the caller keeps the run's id."""
    if len(answer) <= _INLINE_BYTES:
        text = _text(answer)[0]
        if not max_chars or len(text) <= max_chars:
            return Shaped(text, len(text))
    with trio.move_on_at(deadline), suppress(WebwellError):
        return await pool.do(FitAnswer(answer, max_chars))
    text = _beginning(answer)[: max_chars or None]
    note = (
        f"This is only the first {len(text):,} characters of a result of {len(answer):,} bytes, "
        "which could not be fitted in time. For more, call browser_status with this run_id."
    )
    return Shaped(text, len(answer), note)


def _text(answer: bytes) -> tuple[str, bool]:
    """Also says whether the text is JSON."""
    try:
        value = msgspec.json.decode(answer)
        if isinstance(value, str):
            return printable(value), False
        # Encoding it anew undoes escapes, which could hide what `printable` removes.
        return printable(msgspec.json.encode(value).decode()), True
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return printable(answer.decode(errors="ignore")), False


def _beginning(answer: bytes) -> str:
    head = answer[:_INLINE_BYTES]
    if head != answer and head.startswith(b'"'):
        # The cut may fall inside an escape or a character, the longest of which is twelve bytes.
        for end in range(len(head), len(head) - 13, -1):
            with suppress(msgspec.DecodeError, UnicodeError):
                return printable(msgspec.json.decode(head[:end] + b'"', type=str))
    return _text(head)[0]
