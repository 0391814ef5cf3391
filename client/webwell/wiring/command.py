"""How another program starts this installation of Webwell."""

import os
import sys
from pathlib import Path

from webwell.frontends.offer import SMALL, Offer
from webwell.paths import Paths, xdg

_FOLDERS = {"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share"}
CARRIED = ("WEBWELL_HOME", "WEBWELL_DB_PATH", "WEBBRAIN_BRIDGE_PORT", *_FOLDERS)


def program() -> list[str]:
    """Absolute, since hosts have a PATH of their own. Links are kept: they outlast upgrades."""
    for script in (Path(sys.argv[0]), Path(sys.executable).with_name("webwell")):
        if script.name == "webwell" and script.is_file() and os.access(script, os.X_OK):
            return [os.path.abspath(script)]
    return [sys.executable, "-P", "-m", "webwell"]


def flags(offer: Offer) -> list[str]:
    usual, given = Offer(), []
    if offer.tools != usual.tools:
        given += ["--tools", "small" if offer.tools == SMALL else ",".join(offer.tools)]
    if offer.max_chars != usual.max_chars:
        given += ["--max-chars", str(offer.max_chars)]
    if offer.seconds != usual.seconds:
        given += ["--timeout", f"{offer.seconds:g}"]
    return [*given, "--allow-private"] if offer.allow_private else given


def environment() -> dict[str, str]:
    """The variables that a host would strip, and without which it finds other files than ours."""
    carried = {}
    if home := Paths().home:
        carried["WEBWELL_HOME"] = str(home)
    else:
        for name, default in _FOLDERS.items():
            if (folder := xdg(name, default)) != Path.home() / default:
                carried[name] = str(folder)
    if cache := os.environ.get("WEBWELL_DB_PATH", "").strip():
        carried["WEBWELL_DB_PATH"] = str(Path(cache).expanduser().absolute())
    if port := os.environ.get("WEBBRAIN_BRIDGE_PORT", "").strip():
        carried["WEBBRAIN_BRIDGE_PORT"] = port
    return carried


def proxy_notes() -> list[str]:
    """A proxy's URL can hold a password, so it is never copied into another program's file."""
    names = ("https_proxy", "http_proxy", "all_proxy")
    if not any(value and name.lower() in names for name, value in os.environ.items()):
        return []
    return [f"Your proxy variables are not passed on: set network.proxy in {Paths().config}."]
