"""Where Webwell keeps its files."""

import os
import stat
import sys
from pathlib import Path


class Paths:
    """The platform's usual folders, or one folder for everything: `home`, else WEBWELL_HOME."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        home = home or os.environ.get("WEBWELL_HOME", "").strip()
        self.home = Path(home).expanduser().absolute() if home else None
        if self.home:
            config = self.data = self.state = self.home
        elif sys.platform == "darwin":
            config = self.data = self.state = Path.home() / "Library/Application Support/webwell"
        else:
            config = xdg("XDG_CONFIG_HOME", ".config") / "webwell"
            self.data = xdg("XDG_DATA_HOME", ".local/share") / "webwell"
            # MCP hosts strip the XDG variables, so the socket depends on HOME alone.
            self.state = Path.home() / ".local/state/webwell"
        self.config = config / "config.toml"
        self.cache = self.data / "cache.db"
        self.images = self.data / "images"
        self.socket = self.state / "webwell.sock"
        self.lock = self.state / "daemon.lock"
        self.log = self.state / "webwell.log"


def xdg(variable: str, default: str) -> Path:
    value = os.environ.get(variable, "")
    return Path(value) if os.path.isabs(value) else Path.home() / default


def make_private(folder: Path) -> Path:
    """Create one of Webwell's folders, for the user alone."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = folder.stat().st_mode
    # A sticky folder such as /tmp is everyone's, and not ours to close.
    if mode & 0o077 and not mode & stat.S_ISVTX:
        folder.chmod(0o700)
    return folder
