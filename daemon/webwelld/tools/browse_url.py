from collections.abc import Hashable

from webwell.messages.pages import BrowseUrl, Page
from webwelld import answers
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.net import urls
from webwelld.net.hop import Hop
from webwelld.net.journey import first_hop
from webwelld.reader import Got


async def handle(request: BrowseUrl, daemon: Daemon, call: Call) -> Page:
    target = urls.parse(request.url)
    hop = first_hop(target, request.allow_private)
    got, notes = await _continued(request, hop, daemon, call) if request.offset else (None, [])
    got = got or await daemon.reader.read(call, hop, fresh=request.fresh, views=True)
    copy = got.copy
    # A program that asks for a login page's forms is not being misled by them.
    if not (request.format == "json" and copy.document.wall == "login" and copy.status == 200):
        answers.require_content(copy)

    views = await daemon.extractor.views(call, copy)
    shaped = await daemon.shaper.browse(copy, views, request, target.fragment)
    if shaped.next_offset is not None:
        for mark in _marks(hop, call, shaped.next_offset):
            daemon.shaper.bookmarks.put(mark, copy, copy.weight())
    return answers.page(target, got, shaped, *notes)


async def _continued(
    request: BrowseUrl, hop: Hop, daemon: Daemon, call: Call
) -> tuple[Got | None, list[str]]:
    """The copy that the earlier read used, whatever the site or the cache holds by now."""
    for mark in _marks(hop, call, request.offset):
        if copy := daemon.shaper.bookmarks.get(mark):
            return Got(copy, cached=True), []
    daemon.sender.check(hop)
    if (
        hop.plain
        and not request.fresh
        and (found := await daemon.reader.shelf.find(hop.target.key))
    ):
        return Got(found.copy, cached=True), [] if found.fresh else [answers.how_old(found.copy)]
    return None, ["No earlier copy is held, so the page was read anew. It may have changed."]


def _marks(hop: Hop, call: Call, offset: int) -> list[Hashable]:
    """From the surest to the loosest: a command line is a new client for each part."""
    page = (hop.target.key, hop.target.credentials, hop.allow_private)
    return [(page, offset, call.client), (page, offset), page]
