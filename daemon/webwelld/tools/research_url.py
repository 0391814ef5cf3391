from webwell.messages.pages import Page, ResearchUrl
from webwelld import answers
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.net import urls
from webwelld.net.journey import first_hop


async def handle(request: ResearchUrl, daemon: Daemon, call: Call) -> Page:
    target = urls.parse(request.url)
    hop = first_hop(target, request.allow_private)
    got = await daemon.reader.read(call, hop, fresh=request.fresh)
    answers.require_content(got.copy)
    shaped = await daemon.shaper.fit(
        got.copy, got.copy.document.text, request.max_chars, request.query, request.compact
    )
    return answers.page(target, got, shaped)
