from dataclasses import replace
from datetime import date

import trio

from webwell.errors import WebwellError
from webwell.messages.search import SearchResult, SearchResults, WebSearch
from webwelld import answers
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.net import urls
from webwelld.net.journey import first_hop
from webwelld.search import question
from webwelld.search.searcher import IGNORES_TIME
from webwelld.store.copies import Copy
from webwelld.work import PickPassages

# How long the slowest page may keep the others waiting.
_READ_SECONDS = 8.0


async def handle(request: WebSearch, daemon: Daemon, call: Call) -> SearchResults:
    defaults = daemon.settings.search
    asked = question.Question(
        "text",
        question.query(request.query),
        request.safe_search or defaults.safe_search,
        request.time_range or defaults.time_range,
        question.region(request.region or defaults.region),
    )
    await call.progress(0, request.read + 1, "Searching")
    answer, cached = await daemon.searcher.search(call, asked)
    count = request.max_results or max(defaults.max_results, request.read)
    results = [SearchResult(hit.title, hit.url, hit.snippet) for hit in answer.hits[:count]]

    notes = []
    if not results:
        notes.append("The engine has no results. Try other or fewer words.")
    elif request.read:
        notes += await _read(results[: request.read], request, daemon, call)
    else:
        notes.append(
            "Snippets are not enough: read the best pages with research_url before you answer."
        )
    if results:
        notes.append("Cite the URLs you use.")
    if asked.time_range and answer.engine in IGNORES_TIME:
        notes.append(f"{answer.engine} ignores time_range.")
    today = date.today().isoformat()
    return SearchResults(asked.query, results, answer.engine, today, cached, " ".join(notes))


async def _read(
    results: list[SearchResult], request: WebSearch, daemon: Daemon, call: Call
) -> list[str]:
    """Fill in each result's text or error, and return what there is to say of them."""
    now = trio.current_time()
    call = replace(call, deadline=now + min(_READ_SECONDS, 0.7 * (call.deadline - now)))
    copies: dict[int, Copy] = {}
    finished = 0

    async def read(place: int, result: SearchResult) -> None:
        nonlocal finished
        try:
            result.error = "timeout: The page was too slow."
            with trio.move_on_at(call.deadline):
                hop = first_hop(urls.parse(result.url), request.allow_private)
                got = await daemon.reader.read(call, hop, fresh=False)
                answers.require_content(got.copy)
                copies[place] = got.copy
                result.error, result.note = None, " ".join(answers.notes(got)) or None
        except WebwellError as error:
            result.error = f"{error.code}: {error.message}"
        finished += 1
        await call.progress(finished + 1, len(results) + 1, f"Read {finished} of {len(results)}")

    await call.progress(1, len(results) + 1, "Reading the results")
    async with trio.open_nursery() as nursery:
        for place, result in enumerate(results):
            nursery.start_soon(read, place, result)

    places = sorted(copies)
    texts = [copies[place].document.text for place in places]
    passages = await daemon.pool.do(PickPassages(texts, request.query, request.max_chars))
    for place, passage in zip(places, passages, strict=True):
        results[place].text = daemon.shaper.count(copies[place], passage)
    kept, whole = sum(map(len, passages)), sum(map(len, texts))
    notes = ["Read the pages' text before you answer."] if places else []
    if kept < whole:
        notes.append(f"It is {kept:,} of their {whole:,} characters; research_url reads one whole.")
    if failed := len(results) - len(places):
        notes.append(f"{failed} of {len(results)} pages could not be read; see each one's error.")
    return notes
