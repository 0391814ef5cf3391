"""Where every frontend takes a model's calls to the daemon."""

from typing import TypeVar

import trio
from msgspec.structs import replace

from webwell.async_client import AsyncClient, OnProgress
from webwell.errors import WebwellError
from webwell.frontends.offer import Offer
from webwell.messages.base import Request

R = TypeVar("R")

# Time for the daemon's own answer, which says more than ours would, to arrive.
_SLACK = 2.0


class Desk:
    def __init__(self, offer: Offer, client: AsyncClient) -> None:
        self.offer = offer
        self._client = client

    async def call(self, request: Request[R], on_progress: OnProgress | None = None) -> R:
        """Answer or raise within the offer's seconds, the start of a daemon included."""
        try:
            with trio.move_on_after(self.offer.seconds) as limit:
                return await self._client.call(await self._timed(request, limit), on_progress)
        except WebwellError as error:
            hint = self.offer.advice(error.hint, request)
            raise WebwellError(error.code, error.message, hint) from None
        raise WebwellError(
            "timeout",
            f"{request.name} did not finish within {self.offer.seconds:g} seconds.",
            "Try once more, then use another source."
            if request.repeatable()
            else "It may have taken effect. Check before you repeat it.",
        )

    async def _timed(self, request: Request[R], limit: trio.CancelScope) -> Request[R]:
        def left() -> float:
            seconds = limit.deadline - trio.current_time()
            return max(seconds - _SLACK - request.overtime, seconds / 2, 0.1)

        if not hasattr(request, "timeout"):
            return request
        if not request.repeatable() or request.timeout > left():
            # Start the daemon first: a browser run must end in time to give its run_id.
            await self._client.status()
        return replace(request, timeout=min(request.timeout, round(left(), 1)))
