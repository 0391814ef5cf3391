from contextlib import suppress
from dataclasses import replace

import trio

from webwell.errors import WebwellError
from webwell.messages.search import Image, Images, ImageSearch
from webwelld.actors.cache import SaveImage
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.net import urls
from webwelld.net.journey import first_hop
from webwelld.search import question
from webwelld.search.step import Hit

_IMAGE_SECONDS = 6.0
_ACCEPT = {"accept": "image/webp,image/png,image/jpeg,image/gif,*/*;q=0.5"}


async def handle(request: ImageSearch, daemon: Daemon, call: Call) -> Images:
    defaults = daemon.settings.search
    asked = question.Question(
        "images",
        question.query(request.query),
        request.safe_search or defaults.safe_search,
        region=question.region(defaults.region),
    )
    wanted = request.max_results or defaults.max_results
    await call.progress(0, wanted + 1, "Searching")
    answer, _ = await daemon.searcher.search(call, asked)

    waiting = enumerate(answer.hits)
    found: dict[str, tuple[int, Image]] = {}
    saving = trio.Lock()
    disk_errors: list[WebwellError] = []
    left = call.deadline - trio.current_time()

    async def fill_one_place() -> None:
        for rank, hit in waiting:
            seconds = min(_IMAGE_SECONDS, left / 3)
            if (save := await _download(hit, request.allow_private, daemon, call, seconds)) is None:
                continue
            try:
                async with saving:
                    path = str(await daemon.cache.ask(SaveImage(*save, spared=list(found))))
                    if path in found:
                        continue
                    found[path] = (rank, Image(path, hit.url, hit.source_url, hit.title))
            except WebwellError as error:
                return disk_errors.append(error)
            return await call.progress(len(found) + 1, wanted + 1, "Downloading")

    # What has arrived by then is the answer.
    with trio.move_on_after(0.9 * left):
        async with trio.open_nursery() as nursery:
            for _ in range(wanted):
                nursery.start_soon(fill_one_place)
    if disk_errors:
        raise disk_errors[0]

    images = [image for _, image in sorted(found.values(), key=lambda item: item[0])]
    if not answer.hits:
        hint = "The engine has no images. Try other or fewer words."
    elif len(images) < wanted:
        hint = f"Only {len(images)} of the {len(answer.hits)} images found could be downloaded."
    else:
        hint = "Cite each image's source_url."
    return Images(asked.query, images, answer.engine, hint)


async def _download(
    hit: Hit, allow_private: bool, daemon: Daemon, call: Call, seconds: float
) -> tuple[bytes, str] | None:
    """The packed image and its file ending, or None if there is none to be had."""
    with trio.move_on_after(seconds) as limit, suppress(WebwellError):
        hop = first_hop(urls.parse(hit.url), allow_private, headers=_ACCEPT)
        response = await daemon.sender.download(replace(call, deadline=limit.deadline), hop)
        if response.status == 200 and response.image:
            return response.packed, response.image
    return None
