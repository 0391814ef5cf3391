"""Reading a JSON request, and writing its answer or its error."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
import trio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from webwell.errors import Code, WebwellError

MOST_BYTES = 4 << 20
_BODY_SECONDS = 30

# Any other code is the site's fault, and 502.
STATUSES: dict[Code, int] = {
    "bad_request": 400,
    "blocked_address": 403,
    "rate_limited": 429,
    "worker_crashed": 500,
    "busy": 503,
    "daemon_unavailable": 503,
    "not_connected": 503,
    "timeout": 504,
}
Handler = Callable[[Request, dict[str, Any]], Awaitable[Response]]


def as_json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def refusal(
    status: int, code: str, message: str, hint: str, headers: Mapping[str, str] | None = None
) -> Response:
    return as_json({"error": {"code": code, "message": message, "hint": hint}}, status, headers)


def endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    """Gives `handler` the body's object, and cancels it if the caller hangs up."""

    async def respond(request: Request) -> Response:
        response = Response(status_code=408)
        try:
            with trio.fail_after(_BODY_SECONDS):
                body = await _bounded_body(request)
        except (ClientDisconnect, trio.TooSlowError):
            return response
        if body is None:
            return refusal(
                413, "too_large", f"The body is over {MOST_BYTES >> 20} MB.", "Send less."
            )
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_cancel_on_hangup, request, nursery.cancel_scope)
            try:
                response = await handler(request, _object(body))
            except WebwellError as error:
                response = refusal(
                    STATUSES.get(error.code, 502), error.code, error.message, error.hint
                )
            nursery.cancel_scope.cancel()
        return response

    return respond


async def _bounded_body(request: Request) -> bytearray | None:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            return None
    return body


def _object(body: bytearray) -> dict[str, Any]:
    try:
        return msgspec.json.decode(body.decode("utf-8-sig").strip() or "{}", type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise WebwellError(
            "bad_request",
            f"The body is not a JSON object in UTF-8: {error}.",
            'Send the parameters like {"url": "https://example.com"}.',
        ) from None


async def _cancel_on_hangup(request: Request, scope: trio.CancelScope) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    scope.cancel()
