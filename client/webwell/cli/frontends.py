"""`webwell mcp` and `http`."""

import os
import re
from ipaddress import ip_address

import click

from webwell.cli import options, output
from webwell.cli.offer_options import offer_options
from webwell.frontends.offer import Offer
from webwell.paths import Paths

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/\s*]+")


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


def _origins(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    origins = [origin.strip().lower().rstrip("/") for origin in given]
    if wrong := [origin for origin in origins if not _ORIGIN.fullmatch(origin)]:
        raise click.BadParameter(f"{wrong[0]!r} is not an origin such as http://localhost:3000.")
    return [re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", each) for each in origins]


def _hosts(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    if not given:
        return []
    from webwell.frontends.gateway.access import host_name

    names = {host: host_name(host.rpartition("://")[2].rstrip("/ ")) for host in given}
    if wrong := [host for host, name in names.items() if not name]:
        raise click.BadParameter(f"{wrong[0]!r} is not a host name such as desk.example.")
    return list(filter(None, names.values()))


@click.command()
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Listen here, not on loopback."
)
@click.option("--port", type=click.IntRange(0, 65535), help="In place of http.port (17380).")
@click.option(
    "--allow-host",
    "hosts",
    multiple=True,
    metavar="NAME",
    callback=_hosts,
    help="Another name that clients reach the gateway by.",
)
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="ORIGIN",
    callback=_origins,
    help="A web page's origin that may call, given the token.",
)
@click.option("--show-token", is_flag=True, help="Print the bearer token and exit.")
@offer_options
@options.as_json
def http(
    offer: Offer,
    host: str,
    port: int | None,
    hosts: list[str],
    origins: list[str],
    show_token: bool,
    as_json: bool,
) -> None:
    """Serve the tools over HTTP, behind a bearer token.

    It speaks MCP, JSON with an OpenAPI document, and Open WebUI's external search and loader.

    \b
    Examples:
      webwell http
      webwell http --show-token
      webwell http --host 172.17.0.1    # for containers on Docker's bridge
    """
    from webwell import settings
    from webwell.frontends.gateway.token import TokenError, load_token, token_file

    paths = Paths()
    try:
        token = load_token(paths)
        if show_token:
            return output.json({"token": token}) if as_json else output.text(token)
        port = settings.load(paths).http.port if port is None else port
    except (TokenError, settings.SettingsError) as error:
        raise click.ClickException(str(error)) from None

    from webwell.frontends.gateway import serve

    host = host.strip("[] ").lower() or "127.0.0.1"
    try:
        listener = serve.listen(host, port)
    except (OSError, TypeError) as error:
        reason = os.strerror(n) if (n := getattr(error, "errno", 0) or 0) > 0 else error
        raise click.ClickException(
            f"Cannot listen on {host} port {port}: {reason}. "
            "Is a gateway running already? --host and --port choose another place."
        ) from None
    address, port = listener.getsockname()[:2]
    url = f"http://{f'[{address}]' if ':' in address else address}:{port}"

    def announce() -> None:
        if as_json:
            output.json({"url": url, "token_file": str(token_file(paths))})
        output.note(f"Listening on {url}. `webwell http --show-token` prints the token.")
        if not ip_address(address).is_loopback:
            output.note("This is plain HTTP: whoever can watch that network sees the token.")

    serve.serve(listener, offer, token, [host, *hosts], origins, announce)
