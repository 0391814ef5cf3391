from webwell.messages.pages import ExtractLinks, Links
from webwelld import answers
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.net import urls
from webwelld.net.journey import first_hop
from webwelld.work import PickLinks


async def handle(request: ExtractLinks, daemon: Daemon, call: Call) -> Links:
    target = urls.parse(request.url)
    hop = first_hop(target, request.allow_private)
    got = await daemon.reader.read(call, hop, fresh=request.fresh, views=True)
    answers.require_content(copy := got.copy)

    views = await daemon.extractor.views(call, copy)
    if views and not request.pattern:
        links = views.links()
    else:
        source = views or copy.document.text
        links = await daemon.pool.do(PickLinks(source, copy.final_url, request.pattern))
    shown = links[: request.max_links or None]
    notes = answers.notes(got)
    if len(shown) < len(links):
        notes.insert(
            0, f"{len(shown):,} of {len(links):,} links: raise max_links or give a pattern."
        )
    elif request.pattern and not links:
        notes.insert(0, "No link matches the pattern.")
    return Links(target.url, shown, len(links), " ".join(notes) or None)
