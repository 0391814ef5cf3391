"""The one way from the supervisor to a site: guard, permit, worker."""

import time

from msgspec.structs import replace

from webwell.settings import Settings
from webwelld.actors.limiter import Limiter, Pace, Pause
from webwelld.actors.pool import Pool
from webwelld.call import Call
from webwelld.net import freshness
from webwelld.net.guard import Guard
from webwelld.net.hop import Hop, Response
from webwelld.net.journey import Journey


class Sender:
    def __init__(self, settings: Settings, limiter: Limiter, pool: Pool) -> None:
        limits = settings.limits
        self._pace = Pace(1 / limits.host_rate, limits.host_burst, limits.host_concurrency)
        self._guard = Guard(settings.network.allow_private)
        self._limiter = limiter
        self._pool = pool

    def check(self, hop: Hop) -> None:
        """Refuse what the URL alone gives away. The worker checks the name's addresses."""
        self._guard.check_name(hop.target.hostname, hop.allow_private)

    async def send(self, call: Call, journey: Journey, validators: dict[str, str]) -> Response:
        """Make the journey's next request."""
        self.check(hop := journey.hop)
        # "example.com." is the same site.
        host = hop.target.host.replace(".:", ":").removesuffix(".")
        async with self._limiter.permit(host, self._pace, call.client, call.deadline):
            response = await self._pool.do(replace(hop, headers=hop.headers | validators))
            if response.status >= 400 and "retry-after" in response.headers:
                pause = freshness.retry_after(response.headers, time.time())
                self._limiter.tell(Pause(host, pause))
        journey.arrived(response)
        return response

    async def download(self, call: Call, hop: Hop) -> Response:
        """The response at the end of any redirects, past the cache."""
        journey = Journey(hop)
        while (response := await self.send(call, journey, {})).location is not None:
            journey.follow(response, response.location, time.time())
        return response
