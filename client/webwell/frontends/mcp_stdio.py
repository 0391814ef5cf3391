"""MCP over standard input and output."""

import gc
import os
from typing import Any

from webwell.frontends import opening
from webwell.frontends.offer import Offer


def serve(offer: Offer) -> None:
    """Returns when the host closes either end."""
    # Anything but protocol on stdout breaks a host, so stray output goes to stderr.
    sink = os.dup(1)
    os.dup2(2, 1)
    try:
        opened = opening.answer(offer, 0, sink)
        import trio

        trio.run(_serve, offer, opened, sink)
    except* (ConnectionError, KeyboardInterrupt):
        pass


async def _serve(offer: Offer, opened: opening.Opening, sink: int) -> None:
    # Nearly all that the import makes lives on, so collecting during it is time lost.
    gc.disable()
    from mcp.server.stdio import stdio_server

    from webwell.async_client import AsyncClient
    from webwell.frontends import mcp_server, pipes
    from webwell.frontends.desk import Desk

    gc.freeze()
    gc.enable()
    stdin: Any = pipes.lines(0, opened.read)
    stdout: Any = pipes.Output(sink, opened.answered)
    async with AsyncClient() as client, stdio_server(stdin, stdout) as (read, write):
        server = mcp_server.build(Desk(offer, client))
        await server.run(read, write, server.create_initialization_options())
