"""MCP over standard input and output."""

import gc

import trio
from mcp.server.stdio import stdio_server

from webwell.async_client import AsyncClient
from webwell.frontends import mcp_server
from webwell.frontends.desk import Desk
from webwell.frontends.offer import Offer


def serve(offer: Offer) -> None:
    trio.run(_serve, offer)


async def _serve(offer: Offer) -> None:
    async with AsyncClient() as client:
        server = mcp_server.build(Desk(offer, client))
        # Or a full collection walks the SDK's thousands of classes in the middle of a call.
        gc.freeze()
        async with stdio_server() as (read, write):
            await server.run(read, write, server.create_initialization_options())
