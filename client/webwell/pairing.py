"""The key that pairs the browser extension. It is read from where it is kept, and never sent."""

import codecs
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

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
        _make(own)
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


def _make(path: Path) -> None:
    """The daemon and the CLI may both get here. The link lets one whole key win."""
    try:
        with tempfile.NamedTemporaryFile("w", dir=make_private(path.parent)) as draft:
            print(secrets.token_urlsafe(32), file=draft, flush=True)
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    except OSError as error:
        raise BadKey(f"Cannot save a pairing key in {path}: {error.strerror}.") from None
