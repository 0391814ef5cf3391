"""The gateway's routes."""

from collections.abc import Collection
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from webwell.errors import WebwellError
from webwell.frontends import answers, mcp_server
from webwell.frontends.desk import Desk
from webwell.frontends.gateway import access, external, openapi
from webwell.frontends.gateway.bodies import MOST_BYTES, as_json, endpoint, refusal

# Not every host opens a new session when its old one is gone, so one outlasts a night.
_IDLE_SECONDS = 24 * 3600


def build(desk: Desk, token: str, hosts: Collection[str], origins: Collection[str]) -> ASGIApp:
    sessions = StreamableHTTPSessionManager(
        mcp_server.build(desk),
        session_idle_timeout=_IDLE_SECONDS,
        max_request_body_size=MOST_BYTES,
    )
    document = openapi.document(desk.offer)

    async def describe(request: Request) -> Response:
        return as_json(document)

    async def tool(request: Request, body: dict[str, Any]) -> Response:
        return await _call(desk, request, body)

    async def search(request: Request, body: dict[str, Any]) -> Response:
        return as_json(await external.search(desk, body))

    async def load(request: Request, body: dict[str, Any]) -> Response:
        return as_json(await external.load(desk, body))

    routes = [
        Route("/mcp", StreamableHTTPASGIApp(sessions)),
        Route("/openapi.json", describe),
        Route("/tools/{tool}", endpoint(tool), methods=["POST"]),
        Route("/open-webui/search", endpoint(search), methods=["POST"]),
        Route("/open-webui/loader", endpoint(load), methods=["POST"]),
    ]
    app: ASGIApp = Starlette(
        routes=routes,
        exception_handlers={HTTPException: _no_route},
        lifespan=lambda app: sessions.run(),
    )
    app = access.BearerToken(app, token)
    if origins:
        # Outside the token check, since a browser's preflight carries none.
        app = CORSMiddleware(
            app,
            allow_origins=list(origins),
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=["Mcp-Session-Id"],
        )
    return access.KnownPlaces(app, hosts, origins)


async def _call(desk: Desk, http: Request, body: dict[str, Any]) -> Response:
    form = http.query_params.get("as", "json")
    if form not in ("json", "text", "both"):
        raise WebwellError("bad_request", "`as` is not a known form.", "Give json, text or both.")
    if tools := http.query_params.get("tools"):
        desk = desk.narrowed(tools.split(","))
    request = desk.offer.request(http.path_params["tool"], body)
    result = await desk.call(request)
    if form == "json":
        return as_json(result)
    text = answers.answer(desk.offer, request, result)
    return PlainTextResponse(text) if form == "text" else as_json({"text": text, "result": result})


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    hint = "MCP is at /mcp, and GET /openapi.json lists the rest."
    return refusal(error.status_code, "bad_request", f"{error.detail}.", hint, error.headers)
