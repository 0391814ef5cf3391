from webwell.errors import WebwellError
from webwell.messages.cache import Matches, SearchCachedContent
from webwelld.actors.cache import Search
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.net import urls


async def handle(request: SearchCachedContent, daemon: Daemon, call: Call) -> Matches:
    request.query = (request.query or "").strip() or None
    if (request.query is None) == (request.grep_pattern is None):
        raise WebwellError(
            "bad_request",
            "Give one of query and grep_pattern.",
            "query ranks pages by words; grep_pattern finds lines by a regular expression.",
        )
    domain = None if request.domain is None else urls.domain(request.domain)
    return await daemon.cache.ask(Search(request, domain))
