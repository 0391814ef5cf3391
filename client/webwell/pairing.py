"""The key that pairs the browser extension. It is read from where it is kept, and never sent."""

import codecs
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from webwell.messages.browser import BrowserState
from webwell.paths import Paths, make_private

KEY_VARIABLE = "WEBBRAIN_BRIDGE_KEY"
FILE_VARIABLE = "WEBBRAIN_BRIDGE_KEY_FILE"
_SHORTEST = 16
_MOST_BYTES = 4096


class BadKey(Exception):
    """Raised when the key cannot be read or made. The message says why, without the key."""


@dataclass(frozen=True)
class Key:
    secret: str = field(repr=False)
    # KEY_VARIABLE, or the path of a file.
    source: str


def find(paths: Paths) -> Key:
    """WebBrain's key where there is one, else Webwell's own, which is made if need be."""
    if os.environ.get(KEY_VARIABLE, "").strip():
        return read(KEY_VARIABLE)
    if named := os.environ.get(FILE_VARIABLE, "").strip():
        return read(os.path.abspath(os.path.expanduser(named)))
    if os.path.exists(shared := Path.home() / ".webbrain/bridge-key"):
        return read(str(shared))
    # Beside the socket: the one folder that does not move when a host strips the XDG variables.
    own = paths.state / "bridge-key"
    if not os.path.exists(own):
        try:
            make_secret(own)
        except OSError as error:
            raise BadKey(f"Cannot save a pairing key in {own}: {error.strerror}.") from None
    return read(str(own))


def read(source: str) -> Key:
    """The key that is kept at a `Key.source`."""
    text = os.environ.get(source, "") if source == KEY_VARIABLE else _read_file(Path(source))
    secret = text.replace("\ufeff", "").strip()
    if len(secret) < _SHORTEST:
        raise BadKey(f"The pairing key in {source} is shorter than {_SHORTEST} characters.")
    if not secret.isprintable():
        raise BadKey(f"The pairing key in {source} must be one line of printable text.")
    return Key(secret, source)


def steps(url: str | None, has_key: bool) -> str:
    """What the user does to get a browser connected. `url` is None while the port is not open."""
    if url is None:
        return (
            "Free the port, which Webwell tries every second, or set another `port` under [bridge] "
            "in config.toml, run `webwell stop` and then `webwell browser pair`."
        )
    return (
        f"{'Open' if has_key else 'Fix or remove that key, open'} a browser with the WebBrain "
        f"extension, run `webwell browser pair`, and enter {url} and the key it shows in "
        "WebBrain's Settings → Bridge. A browser that is already paired connects within 30 seconds."
    )


def advice(state: BrowserState) -> str:
    """The steps for a person who reads them, where the state's `hint` speaks to a model."""
    return steps(state.listening_on, state.key_source is not None)


def _read_file(path: Path) -> str:
    try:
        # A pipe would hold the reader for ever.
        if not path.is_file():
            raise BadKey(f"The pairing key's file {path} is missing, or is not a file.")
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise BadKey(f"{path} is too long to be a pairing key.")
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if is_wide else "utf-8")
    except OSError as error:
        raise BadKey(f"Cannot read the pairing key in {path}: {error.strerror}.") from None
    except UnicodeError:
        raise BadKey(f"The pairing key in {path} is not UTF-8.") from None


def make_secret(path: Path) -> None:
    """Write a random secret for the user alone. If two processes race, one whole secret wins."""
    with tempfile.NamedTemporaryFile("w", dir=make_private(path.parent)) as draft:
        print(secrets.token_urlsafe(32), file=draft, flush=True)
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
