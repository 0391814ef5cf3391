"""`webwell setup`."""

import re
from typing import TYPE_CHECKING

import click

from webwell.cli import options, output
from webwell.cli.offer_options import offer_options
from webwell.frontends.offer import Offer
from webwell.paths import Paths
from webwell.printable import printable

if TYPE_CHECKING:
    from webwell.wiring.files import Outcome

_TARGETS = ("lmstudio", "claude-code", "claude-desktop", "cursor", "codex", "open-webui", "systemd")
_WOULD = {"created": "Would create", "updated": "Would update", "removed": "Would remove"}


class _Target(click.Choice[str]):
    """Takes "LM Studio", "openwebui" and "claude_code" too."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        known = {target.replace("-", ""): target for target in _TARGETS}
        return super().convert(known.get(re.sub(r"[\s_-]", "", value.lower()), value), param, ctx)


def _url(ctx: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    url = value.strip().rstrip("/")
    url = url if "://" in url else f"http://{url}"
    if not re.fullmatch(r"(?i)https?://[\w.:\[\]-]+(/[\w.~%/-]*)?", url):
        raise click.BadParameter(f"{value!r} is not like http://host.docker.internal:17380.")
    return url


@click.command()
@click.argument("target", type=_Target(_TARGETS))
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take Webwell out again.")
@click.option("--url", callback=_url, help="open-webui: the gateway, as Open WebUI reaches it.")
@click.option("--http", is_flag=True, help="systemd: run the gateway too.")
@click.option("--host", metavar="ADDRESS", help="systemd --http: where the gateway listens.")
@offer_options
@options.as_json
def setup(
    target: str,
    offer: Offer,
    dry_run: bool,
    remove: bool,
    url: str | None,
    http: bool,
    host: str | None,
    as_json: bool,
) -> None:
    """Wire Webwell into a frontend, or into systemd. It is safe to run again.

    --tools, --max-chars, --timeout and --allow-private are passed on to the server.

    \b
    Examples:
      webwell setup claude-code
      webwell setup lmstudio --tools small --max-chars 4000
      webwell setup systemd --http
      webwell setup cursor --remove
    """
    from webwell import settings
    from webwell.wiring import command, hosts, open_webui, units
    from webwell.wiring.files import WiringError

    flags = command.flags(offer)
    if url and target != "open-webui":
        raise click.UsageError("--url goes with `setup open-webui`.")
    if (http or host) and not (http and target == "systemd"):
        raise click.UsageError("--http and --host go with `setup systemd --http`.")
    if flags and target not in hosts.HOSTS and not http:
        raise click.UsageError(f"{flags[0]} is the gateway's: give it to `setup systemd --http`.")
    if remove and http:
        raise click.UsageError("--remove takes all the units out; leave out --http.")
    try:
        if target == "systemd":
            gateway = [*(["--host", host] if host else []), *flags] if http else None
            outcome = units.remove(dry_run) if remove else units.add(gateway, dry_run)
        elif target == "open-webui" and remove:
            outcome = open_webui.remove(dry_run)
        elif target == "open-webui":
            url = url or f"http://127.0.0.1:{settings.load(Paths()).http.port}"
            outcome = open_webui.add(url, dry_run)
        else:
            frontend = hosts.HOSTS[target]
            outcome = frontend.remove(dry_run) if remove else frontend.add(offer, dry_run)
    except (WiringError, settings.SettingsError, OSError) as error:
        if as_json:
            hint = "Fix that and run it again."
            output.json({"error": {"code": "bad_request", "message": str(error), "hint": hint}})
        raise click.ClickException(printable(str(error))) from None
    _show(outcome, dry_run, as_json)


def _show(outcome: "Outcome", dry_run: bool, as_json: bool) -> None:
    if as_json:
        said = {"changes": outcome.changes, "shown": outcome.shown, "notes": outcome.notes}
        return output.json({"dry_run": dry_run, **said})
    for change in outcome.changes:
        verb = (_WOULD if dry_run else {}).get(change.action, change.action.capitalize())
        output.note(f"{verb} {change.path}")
    output.text(printable(outcome.shown))
    for note in outcome.notes:
        output.note(note)
