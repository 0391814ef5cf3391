"""Where every frontend takes a model's calls to the daemon."""

import dataclasses
from collections.abc import Collection
from typing import TypeVar, cast

import trio
from msgspec.structs import replace

from webwell.async_client import AsyncClient, OnProgress
from webwell.errors import WebwellError
from webwell.frontends.offer import SPANS, Offer
from webwell.messages.base import Request

R = TypeVar("R")

# Time for the daemon's own answer, which says more than ours would, to arrive.
_SLACK = 2.0


class Desk:
    def __init__(self, offer: Offer, client: AsyncClient) -> None:
        self.offer = offer
        self._client = client

    def narrowed(self, tools: Collection[str]) -> "Desk":
        """A desk for a caller that has only some of the tools."""
        kept = tuple(tool for tool in self.offer.tools if tool in tools)
        return Desk(dataclasses.replace(self.offer, tools=kept), self._client)

    async def call(self, request: Request[R], on_progress: OnProgress | None = None) -> R:
        """Answer or raise within the offer's seconds, the start of a daemon included."""
        try:
            with trio.move_on_after(self.offer.seconds) as limit:
                result = await self._client.call(await self._timed(request, limit), on_progress)
                return cast(R, self.offer.fitted(request, result))
            raise request.timed_out(self.offer.seconds)
        except WebwellError as error:
            hint = self.offer.advice(error.hint, request)
            raise WebwellError(error.code, error.message, hint) from None

    async def _timed(self, request: Request[R], limit: trio.CancelScope) -> Request[R]:
        def left() -> float:
            seconds = limit.deadline - trio.current_time()
            return max(seconds - _SLACK - request.overtime, seconds / 2, 0.1)

        for name in SPANS:
            if asked := getattr(request, name, None):
                if request.overtime or asked > left():
                    # Start the daemon first: a browser run must end in time to give its run_id.
                    await self._client.status()
                request = replace(request, **{name: min(asked, round(left(), 1))})
        return request
