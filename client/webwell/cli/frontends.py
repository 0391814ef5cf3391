"""`webwell mcp` and `http`."""

import click

from webwell.cli.offer_options import offer_options
from webwell.frontends.offer import Offer


@click.command()
@offer_options
def mcp(offer: Offer) -> None:
    """Serve the tools to an MCP host over stdio. The host runs this; see `webwell setup`.

    \b
    Example, for a small model with a small context:
      webwell mcp --tools small --max-chars 4000
    """
    from webwell.frontends import mcp_stdio

    mcp_stdio.serve(offer)
