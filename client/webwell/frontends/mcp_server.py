"""The MCP server, for either transport."""

import math
from typing import Any

import mcp.types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from webwell.async_client import OnProgress
from webwell.errors import WebwellError
from webwell.frontends import answers
from webwell.frontends.catalogue import catalogue
from webwell.frontends.desk import Desk
from webwell.frontends.opening import INSTRUCTIONS, NAME
from webwell.printable import one_line
from webwell.version import __version__
from webwell.wire import Progress

Context = ServerRequestContext[Any]


def build(desk: Desk) -> Server[Any]:
    tools = [types.Tool.model_validate(tool) for tool in catalogue(desk.offer)]

    async def list_tools(ctx: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(ctx: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            request = desk.offer.request(params.name, params.arguments or {})
            result = await desk.call(request, _reporter(ctx))
            text, failed = answers.answer(desk.offer, request, result), False
        except WebwellError as error:
            text, failed = answers.failure(error), True
        # No structured content: given both, hosts show the model only that.
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], is_error=failed)

    return Server(
        NAME,
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _reporter(ctx: Context) -> OnProgress:
    last = -math.inf

    async def report(progress: Progress) -> None:
        nonlocal last
        # MCP wants each report further on than the one before.
        last = max(progress.done, last + 0.001)
        await ctx.session.report_progress(last, progress.total, one_line(progress.message))

    return report
