"""One HTTP exchange, in bounded memory. Foreign exceptions end here."""

import ssl
from base64 import b64encode
from contextlib import suppress

import h2.exceptions
import httpx
import socksio
import trio

from webwell.errors import MAYBE_DONE, WebwellError
from webwell.printable import one_line, quoted
from webwelld import packing
from webwelld.net import codings
from webwelld.net.connections import Connections, Line
from webwelld.net.hop import IMAGE_CAP, PAGE_CAP, PDF_CAP, REDIRECTS, Hop, Response
from webwelld.net.images import image_suffix

_HEADERS = {
    "accept": "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8",
    "accept-language": "en-US,en;q=0.9",
    "accept-encoding": "gzip, deflate, br",
}
_FAILURES = (httpx.HTTPError, h2.exceptions.H2Error, socksio.SOCKSError, OSError)
_REDIRECT_BODY = 16 << 10
_SMALL = 256 << 10


async def download(hop: Hop, network: Connections) -> Response:
    request = _request(hop, network.settings.user_agent)
    # A site may have closed an idle connection. Only a request that can be repeated risks one.
    reuse = hop.repeatable()
    while True:
        async with network.line(hop.target, hop.allow_private, reuse) as line:
            connects = line.gate.connects
            try:
                answer = await line.handle_async_request(request)
            except _FAILURES as error:
                if reuse and line.gate.connects == connects:
                    reuse = False
                    continue
                raise _failure(hop, error) from None
            try:
                return await _response(answer, line, hop)
            except _FAILURES as error:
                raise _failure(hop, error) from None


def _request(hop: Hop, user_agent: str) -> httpx.Request:
    headers = {"user-agent": user_agent} | _HEADERS
    if hop.target.credentials:
        headers["authorization"] = "Basic " + b64encode(hop.target.credentials.encode()).decode()
    raw = [(name.encode(), value.encode()) for name, value in (headers | hop.headers).items()]
    try:
        request = httpx.Request(hop.method, hop.target.url, headers=raw, content=hop.body)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise WebwellError(
            "bad_request", f"The URL cannot be requested ({one_line(str(error))}).", "Check it."
        ) from None
    if hop.cookies:
        jar = httpx.Cookies()
        for earlier in hop.cookies:
            lines = [("set-cookie", line) for line in earlier.lines if line.isascii()]
            asked = httpx.Request("GET", earlier.url)
            jar.extract_cookies(httpx.Response(200, headers=lines, request=asked))
        jar.set_cookie_header(request)
    return request


async def _response(answer: httpx.Response, line: Line, hop: Hop) -> Response:
    headers = dict(answer.headers.items())
    headers.pop("set-cookie", None)
    for single in headers.keys() & {"location", "content-type"}:
        headers[single] = answer.headers.get_list(single)[0]
    coding = codings.named(headers.get("content-encoding", ""))
    raw = bytearray()
    if answer.status_code in REDIRECTS and "location" in headers:
        # Nobody wants this body, but reading a short one saves the connection.
        with trio.move_on_after(0.05), suppress(*_FAILURES):
            line.reusable = await _read(answer, raw, [], _REDIRECT_BODY)
        raw.clear()
        whole = True
    else:
        whole = line.reusable = await _read(answer, raw, coding, None)

    def response() -> Response:
        body, truncated = _body(raw, coding, whole)
        return Response(
            status=answer.status_code,
            headers=headers,
            cookies=answer.headers.get_list("set-cookie"),
            verdict=line.gate.verdict,
            packed=packing.pack(body),
            size=len(body),
            truncated=truncated,
            image=image_suffix(body),
        )

    return (
        response() if len(raw) < _SMALL and not coding else await trio.to_thread.run_sync(response)
    )


async def _read(answer: httpx.Response, raw: bytearray, coding: list[str], cap: int | None) -> bool:
    """Read undecoded bytes up to the cap for their kind. Returns whether that was all of them."""
    chunks = answer.aiter_raw()
    try:
        async for chunk in chunks:
            raw += chunk
            if cap is None and len(raw) > PAGE_CAP:
                cap = _cap(codings.decode(raw, coding, 1024)[0])[0]
            if cap is not None and len(raw) > cap:
                return False
        return True
    finally:
        with trio.CancelScope(shield=True):
            await chunks.aclose()  # type: ignore[attr-defined]


def _body(raw: bytearray, coding: list[str], whole: bool) -> tuple[bytes, bool]:
    cap, must_be_whole = _cap(codings.decode(raw, coding, 1024)[0])
    body, ended = codings.decode(raw, coding, cap + 1)
    truncated = len(body) > cap or not whole
    if not (ended or truncated):
        raise httpx.DecodingError("the compressed body ends early")
    if truncated and must_be_whole:
        raise WebwellError(
            "too_large",
            f"The {must_be_whole} is over the limit of {cap >> 20} MB.",
            "Look for a smaller version or an HTML one.",
        )
    return body[:cap], truncated


def _cap(start: bytes) -> tuple[int, str | None]:
    """The cap for a body that starts so, and its name if a part of it would be useless."""
    if start.lstrip(b"\xef\xbb\xbf \t\r\n\0").startswith(b"%PDF-"):
        return PDF_CAP, "PDF"
    return (IMAGE_CAP, "image") if image_suffix(start) else (PAGE_CAP, None)


def _failure(hop: Hop, error: BaseException) -> WebwellError:
    # The reason is often further down the chain, behind an exception with no message.
    reason = type(error).__name__
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return WebwellError(
                "network",
                f"The certificate of {hop.target.host} is not valid: {cause.verify_message}.",
                "Do not retry; use another source.",
            )
        if isinstance(cause, ExceptionGroup):
            cause = cause.exceptions[0]
        reason = str(cause) or reason
        cause = cause.__cause__ or cause.__context__
    return WebwellError(
        "network",
        f"The request to {hop.target.host} failed: {quoted(reason, 160)}.",
        "Check the URL and try once more, or use another source."
        if hop.repeatable() or isinstance(error, httpx.ConnectError)
        else MAYBE_DONE,
    )
