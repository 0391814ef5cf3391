"""How another program starts this installation of Webwell."""

import os
import sys
from pathlib import Path

from webwell import pairing
from webwell.frontends.offer import SMALL, Offer
from webwell.paths import Paths, xdg

_FOLDERS = {"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share"}
_FILES = ("WEBWELL_DB_PATH", pairing.FILE_VARIABLE)
CARRIED = ("WEBWELL_HOME", "WEBBRAIN_BRIDGE_PORT", *_FILES, *_FOLDERS)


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
    for name in _FILES:
        if file := os.environ.get(name, "").strip():
            carried[name] = str(Path(file).expanduser().absolute())
    if port := os.environ.get("WEBBRAIN_BRIDGE_PORT", "").strip():
        carried["WEBBRAIN_BRIDGE_PORT"] = port
    return carried


def secret_notes() -> list[str]:
    """A key, or a proxy's URL with its password, is never copied into another program's file."""
    notes, names = [], ("https_proxy", "http_proxy", "all_proxy")
    if any(value and name.lower() in names for name, value in os.environ.items()):
        notes.append(
            f"Your proxy variables are not passed on: set network.proxy in {Paths().config}."
        )
    if os.environ.get(pairing.KEY_VARIABLE, "").strip():
        notes.append(
            f"{pairing.KEY_VARIABLE} is not passed on: put the key in ~/.webbrain/bridge-key, "
            "or your browser will be refused."
        )
    return notes
