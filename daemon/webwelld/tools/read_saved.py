import time

import trio

from webwell.messages.daemon import ReadSaved
from webwell.messages.pages import Page
from webwelld import answers, packing
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.net import urls
from webwelld.reader import Got
from webwelld.store.copies import Copy


async def handle(request: ReadSaved, daemon: Daemon, call: Call) -> Page:
    url = urls.parse(request.url).url if request.url else ""
    copy = Copy(
        url=url,
        final_url=url,
        status=200,
        headers={"content-type": request.content_type},
        truncated=False,
        size=len(request.body),
        fetched_at=time.time(),
        fresh_until=0,
        packed=await trio.to_thread.run_sync(packing.pack, request.body),
    )
    copy, _ = await daemon.extractor.extract(copy)
    answers.require_no_wall(copy)
    more = "For more, raise max_chars or change the query."
    shaped = await daemon.shaper.fit(
        copy, copy.document.text, request.max_chars, request.query, request.compact, more
    )
    return answers.page(None, Got(copy), shaped)
