import re
import time

from webwell.errors import WebwellError
from webwell.messages.cache import ClearCache, Cleared
from webwell.printable import one_line
from webwelld.actors.cache import Clear
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.net import urls

_SPAN = re.compile(
    r"([0-9]+(?:\.[0-9]+)?) *(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?|)"
)
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


async def handle(request: ClearCache, daemon: Daemon, call: Call) -> Cleared:
    narrowed = any(given is not None for given in (request.url, request.domain, request.older_than))
    if request.all == narrowed:
        raise WebwellError(
            "bad_request",
            "all cannot go with url, domain or older_than." if narrowed else "Nothing was named.",
            "Give url, domain or older_than; or all=true to remove every page.",
        )
    clear = Clear(
        url=None if request.url is None else urls.parse(request.url).key,
        domain=None if request.domain is None else urls.domain(request.domain),
        before=None if request.older_than is None else time.time() - _seconds(request.older_than),
    )
    daemon.forget()
    return await daemon.cache.ask(clear)


def _seconds(span: str | float) -> float:
    written = str(span).strip()
    # 6M may well mean months, and as minutes it would remove far more.
    if written.endswith("M") or not (found := _SPAN.fullmatch(written.lower())):
        raise WebwellError(
            "bad_request",
            f"older_than cannot be {one_line(str(span), 40)!r}.",
            "Give seconds, or a span such as 90m, 12h, 7d or 2w.",
        )
    return float(found[1]) * _SECONDS[found[2][:1]]
