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
from webwelld.recent import Recent


class Sender:
    def __init__(self, settings: Settings, limiter: Limiter, pool: Pool) -> None:
        limits = settings.limits
        self._pace = Pace(1 / limits.host_rate, limits.host_burst, limits.host_concurrency)
        self._guard = Guard(settings.network.allow_private)
        self._limiter = limiter
        self._pool = pool
        self._statuses = Recent[int](1 << 18)

    def check(self, hop: Hop) -> None:
        """Refuse what the URL alone gives away. The worker checks the name's addresses."""
        self._guard.check_name(hop.target.hostname, hop.allow_private)

    def is_down(self, hop: Hop) -> bool:
        """Whether the site's last answer was a 5xx."""
        return (self._statuses.get(_site(hop)) or 0) >= 500

    async def send(self, call: Call, journey: Journey, validators: dict[str, str]) -> Response:
        """Make the journey's next request."""
        self.check(hop := journey.hop)
        host = _site(hop)
        async with self._limiter.permit(host, self._pace, call.client, call.deadline):
            response = await self._pool.do(replace(hop, headers=hop.headers | validators))
            if response.status >= 400 and "retry-after" in response.headers:
                pause = freshness.retry_after(response.headers, time.time())
                self._limiter.tell(Pause(host, pause))
        self._statuses.put(host, response.status, 0)
        journey.arrived(response)
        return response

    async def download(self, call: Call, hop: Hop) -> Response:
        """The response at the end of any redirects, past the cache."""
        journey = Journey(hop)
        while (response := await self.send(call, journey, {})).location is not None:
            journey.follow(response, response.location, time.time())
        return response


def _site(hop: Hop) -> str:
    """What rate limits go by. "example.com." is the same site as "example.com"."""
    return hop.target.host.replace(".:", ":").removesuffix(".")
