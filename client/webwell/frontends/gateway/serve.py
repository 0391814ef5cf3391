"""Running the gateway until it is told to stop."""

import logging
import signal
import socket
from collections.abc import Callable, Collection
from typing import Any

import trio
from hypercorn.config import Config
from hypercorn.trio import serve as run_hypercorn

from webwell.async_client import AsyncClient
from webwell.frontends.desk import Desk
from webwell.frontends.gateway import app
from webwell.frontends.offer import Offer


def listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    return socket.create_server((address, port), family=family)


def serve(
    listener: socket.socket,
    offer: Offer,
    token: str,
    hosts: Collection[str],
    origins: Collection[str],
    on_ready: Callable[[], None],
) -> None:
    """Returns after SIGINT or SIGTERM."""
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(message)s")
    config = Config()
    config.bind = [f"fd://{listener.detach()}"]
    config.errorlog = logging.getLogger("hypercorn")
    config.include_server_header = False
    # Longer than clients keep an idle connection, or a request now and then meets a closing one.
    config.keep_alive_timeout = 75

    async def main() -> None:
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:

            async def until_signalled() -> None:
                on_ready()
                await anext(signals)

            async with AsyncClient() as client:
                gateway: Any = app.build(Desk(offer, client), token, hosts, origins)
                await run_hypercorn(gateway, config, shutdown_trigger=until_signalled, mode="asgi")

    trio.run(main)
