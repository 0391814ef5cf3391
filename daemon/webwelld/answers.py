"""From a copy and its shaped text to a `Page`, or to the error that stands in its place."""

import time
from datetime import UTC, datetime
from http import HTTPStatus

from webwell.errors import WebwellError
from webwell.messages.pages import Page
from webwell.printable import one_line
from webwell.wording import age
from webwelld.net.hop import PAGE_CAP
from webwelld.net.urls import Target
from webwelld.reader import Got
from webwelld.shape.shaped import Shaped
from webwelld.store.copies import Copy

_WALLS = {"challenge": "a bot challenge", "login": "a login wall"}
_BROWSER = "Do not retry. Use browser_task to read it in the user's browser, or another source."
_STATUS_HINTS = {
    401: _BROWSER,
    403: _BROWSER,
    404: "Check the URL, or find the page with web_search.",
    410: "The page is gone. Find another with web_search.",
    429: "Leave this site alone for a while, and use another source.",
}
_STATUS_NAMES = {status.value: f" {status.phrase}" for status in HTTPStatus}


def require_content(copy: Copy) -> None:
    """Raise unless the site answered with the page itself."""
    if 200 <= copy.status < 300:
        return require_no_wall(copy)
    message = f"The site answered {copy.status}{_STATUS_NAMES.get(copy.status, '')}"
    if wall := copy.document.wall:
        raise WebwellError("http_status", f"{message}, with {_WALLS[wall]}.", _BROWSER)
    later = "Try later, or use another source." if copy.status >= 500 else "Use another source."
    hint = _STATUS_HINTS.get(copy.status, later)
    raise WebwellError("http_status", f"{message}.", f"{hint} fetch_url shows the response.")


def require_no_wall(copy: Copy) -> None:
    if wall := copy.document.wall:
        raise WebwellError("unreadable", f"The site shows {_WALLS[wall]}, not the page.", _BROWSER)


def how_old(copy: Copy) -> str:
    return f"This copy is {age(time.time() - copy.fetched_at)} old."


def notes(got: Got) -> list[str]:
    """What a reader should know of this copy, whatever part of it they get."""
    copy, document = got.copy, got.copy.document
    said = []
    if got.stale_because:
        said.append(f"{got.stale_because} {how_old(copy)}")
    if copy.truncated and document.kind != "binary":
        said.append(
            f"Only the first {PAGE_CAP >> 20} MB were downloaded; fetch_url with a Range header "
            "may get more."
        )
    if document.wall:
        said.append(f"This is {_WALLS[document.wall]}, not the page. {_BROWSER}")
    if document.spa_suspected:
        said.append("The page seems to need JavaScript: read it with browser_task.")
    if not (said or document.text or document.note) and copy.status == 200:
        said.append("The document holds no text.")
    return [*said, document.note] if document.note else said


def page(target: Target | None, got: Got, shaped: Shaped, *more_notes: str) -> Page:
    """`target` is None for a saved file."""
    copy, document = got.copy, got.copy.document
    url = target.url if target else copy.url
    return Page(
        url=url,
        final_url=url if target and target.key == copy.final_url else copy.final_url,
        status=copy.status,
        content_type=one_line(copy.headers.get("content-type", "").partition(";")[0], 100).lower(),
        title=document.title,
        author=document.author,
        published=document.published,
        text=shaped.text,
        total_chars=shaped.total_chars,
        truncated=copy.truncated,
        compacted=shaped.compaction is not None,
        compaction=shaped.compaction,
        next_offset=shaped.next_offset,
        spa_suspected=document.spa_suspected,
        cached=got.cached,
        stale=got.stale_because is not None,
        fetched_at=datetime.fromtimestamp(copy.fetched_at, UTC),
        hint=" ".join(filter(None, [shaped.note, *more_notes, *notes(got)])) or None,
    )
