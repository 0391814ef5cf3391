"""Running one step of a search, and telling results, none, a block and strange markup apart."""

import re
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

import primp
import trio
from ddgs.exceptions import DDGSException
from lxml import etree

from webwell.errors import WebwellError
from webwell.printable import one_line
from webwelld.net import freshness, urls
from webwelld.net.hop import PAGE_CAP, REDIRECTS
from webwelld.search import engines
from webwelld.search.step import Conversation, Hit, Outcome, Reply, Step

_BLOCKING_STATUSES = (401, 403, 418, 429)
# These look at markup, never at text, which may only be echoing the query.
_CHALLENGE = re.compile(
    r"""<\w[^<>]{0,300}?\b(?:id|class|action)=["']?[^"'<>]{0,200}?"""
    r"(?:captcha|challenge-form|anomaly)",
    re.IGNORECASE,
)
_EMPTY = re.compile(
    r"""\b(?:id|class)=["']?[^"'<>]{0,200}?(?:no[-_]?results?|\bb_no\b|\bzrp\b)"""
    r"|>\s*(?:no (?:more +)?(?:results|pages)|we did not find|[^<]{0,600}did not match any)",
    re.IGNORECASE,
)
_STRANGE = (DDGSException, etree.LxmlError, ValueError, LookupError, TypeError, AttributeError)


class _Interrupted(Exception):
    """Raised through the engine's code when this step has its outcome."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class _Http:
    """Stands in for ddgs's HTTP client: the same browser-like one, a request at a time."""

    def __init__(self, step: Step, proxy: str | None) -> None:
        self._step = step
        self._replayed = 0
        self.replies = list(step.conversation.replies)
        self.client = primp.Client(
            proxy=proxy, timeout=step.seconds, impersonate="chrome", follow_redirects=False
        )
        self._cookies = step.conversation.cookies

    def request(self, method: str, url: str, **options: Any) -> Reply:
        if self._replayed == len(self.replies):
            if len(self.replies) > len(self._step.conversation.replies):
                so_far = Conversation(self.replies, self._cookies)
                raise _Interrupted(Outcome("unfinished", conversation=so_far))
            self.replies.append(self._send(method, url, options))
        reply = self.replies[self._replayed]
        self._replayed += 1
        if reply.status_code in REDIRECTS:
            onward = urljoin(url, reply.headers.get("location", ""))
            if re.search("captcha|sorry|consent", urlsplit(onward)._replace(query="").geturl()):
                raise _Interrupted(Outcome("blocked", reason="it demands a check by a person"))
            if urlsplit(onward)[:2] != urlsplit(url)[:2]:
                raise _Interrupted(Outcome("not_understood", reason="it redirects to another site"))
            return self.request("GET", onward)
        _check_status(self._step.engine, reply)
        return reply

    def _send(self, method: str, url: str, options: dict[str, Any]) -> Reply:
        # A cancelled step has given up its turn at the limiter.
        trio.from_thread.check_cancelled()
        content = bytearray()
        try:
            if self._cookies:
                self.client.set_cookies(url, self._cookies)
            with self.client.request(method, url, stream=True, **options) as response:
                headers = {name.lower(): value for name, value in response.headers.items()}
                self._cookies = self._cookies | response.cookies
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > PAGE_CAP:
                        raise _Interrupted(Outcome("not_understood", reason="its page is too long"))
            return Reply(response.status_code, headers, bytes(content))
        except primp.PrimpError as error:
            # The error's own text holds the URL, and so the query.
            late = isinstance(error, primp.TimeoutError)
            raise WebwellError(
                "timeout" if late else "network",
                f"{self._step.engine} {'did not answer in time' if late else 'cannot be reached'}.",
                "Try once more. If it fails again, the user should check the network.",
            ) from None


def ask(step: Step, proxy: str | None) -> Outcome:
    question = step.question
    engine, region = engines.build(step.engine, question, step.settings)
    engine.http_client = http = _Http(step, proxy)  # type: ignore[assignment]
    http.client.headers_update(engine.headers_update)
    # ddgs's own would turn every status but 200 into "no results".
    engine.request = lambda *args, **options: http.request(*args, **options).text  # type: ignore[method-assign]
    level = "on" if question.safe_search == "strict" else question.safe_search
    results = None
    try:
        results = engine.search(
            question.query, region, level, (question.time_range or "")[:1] or None
        )
    except _Interrupted as interrupted:
        return interrupted.outcome
    except engines.EveryUpstreamFailed:
        return Outcome("blocked", reason="none of its own engines answered")
    except (*_STRANGE, RecursionError):
        pass
    if hits := _hits(results or [], question.kind == "images"):
        return Outcome("answered", hits)
    return _without_hits(http.replies[-1], understood=results == [])


def _check_status(engine: str, reply: Reply) -> None:
    status = reply.status_code
    if status == 403 and engine == "searxng":
        reason = "it answers 403; is json among search.formats in its settings.yml?"
        raise _Interrupted(Outcome("not_understood", reason=reason))
    pause = freshness.retry_after(reply.headers, time.time())
    if status in _BLOCKING_STATUSES or (status >= 400 and (pause or _CHALLENGE.search(reply.text))):
        raise _Interrupted(Outcome("blocked", reason=f"it answers {status}", retry_after=pause))
    if status >= 400:
        raise WebwellError("http_status", f"{engine} answered {status}.", "Try again later.")


def _without_hits(reply: Reply, understood: bool) -> Outcome:
    text = reply.text
    if understood and text.lstrip().startswith(("{", "[")):
        return Outcome("answered")
    if _CHALLENGE.search(text):
        return Outcome("blocked", reason="it demands a check by a person")
    if _EMPTY.search(text):
        return Outcome("answered")
    if reply.status_code == 202:
        return Outcome("blocked", reason="it answers 202 with no results page")
    return Outcome("not_understood", reason="its markup may have changed")


def _hits(results: list[Any], images: bool) -> list[Hit]:
    """The results that lead to a web address, each once."""
    hits: dict[str, Hit] = {}
    for result in results:

        def field(name: str, result: Any = result) -> str:
            value = getattr(result, name, "")
            return value if isinstance(value, str) else ""

        with suppress(WebwellError):
            url, key = _address(field("image" if images else "href"))
            hit = Hit(one_line(field("title")), url, one_line(field("body"), 600))
            hits.setdefault(key, hit)
            if images:
                hit.source_url = _address(field("url"))[0]
    return list(hits.values())


def _address(written: str) -> tuple[str, str]:
    """A result's URL, and what it shares with other spellings of the same page."""
    if not written.lower().startswith(("http://", "https://")) or len(written) > 4000:
        raise WebwellError("bad_request", "Not a web address.", "")
    target = urls.parse(written)
    key = target.key.partition("://")[2].removeprefix("www.").removesuffix("/")
    return target.url + (f"#{target.fragment}" if target.fragment else ""), key
