from msgspec.structs import replace

from webwell.messages.pages import FETCH_CHARS, PAGE_CHARS, FetchUrl, Page
from webwell.printable import one_line
from webwelld import answers
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.extract.document import Document
from webwelld.net import urls
from webwelld.net.journey import first_hop
from webwelld.reader import Got

# No other tool can ask for this response.
_MORE = "For more, raise max_chars, but only if the request is safe to send again."


async def handle(request: FetchUrl, daemon: Daemon, call: Call) -> Page:
    target = urls.parse(request.url)
    hop = first_hop(target, request.allow_private, request.method, request.headers, request.body)
    got = await daemon.reader.read(call, hop, fresh=request.fresh, views=True, any_status=True)
    copy = got.copy
    if copy.status < 300 and hop.method == "GET":
        answers.require_no_wall(copy)

    if hop.method == "HEAD":
        text = "\n".join(one_line(f"{name}: {value}", 1000) for name, value in copy.headers.items())
        copy = replace(copy, digest=text.encode(), document=Document(kind="text", text=text))
        got = Got(copy)
    else:
        views = await daemon.extractor.views(call, copy)
        text = views.whole() if views else copy.document.text
    max_chars = request.max_chars
    if max_chars is None:
        max_chars = PAGE_CHARS if copy.document.kind == "json" else FETCH_CHARS
    more = None if hop.plain and copy.status < 300 else _MORE
    shaped = await daemon.shaper.fit(copy, text, max_chars, None, request.compact, more)
    return answers.page(target, got, shaped)
