"""The MCP hosts, each of which keeps its servers in one file."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from webwell.frontends.offer import MOST_SECONDS, Offer
from webwell.paths import xdg
from webwell.wiring import command, json_edit, toml_edit
from webwell.wiring.files import Outcome, TextFile, WiringError

_NAME = "webwell"


@dataclass(frozen=True)
class Host:
    title: str
    file: Callable[[], Path]
    next_step: str
    # Keys that the host needs beside the command.
    fixed: dict[str, Any] = field(default_factory=dict)
    toml: bool = False

    def entry(self) -> dict[str, Any] | None:
        """Webwell's entry as it stands in the host's file."""
        with self._parsing():
            return self._entry_in(TextFile(self.file()).text or "")

    def add(self, offer: Offer, dry_run: bool) -> Outcome:
        program, *arguments = command.program()
        entry = self.fixed | {
            "command": program,
            "args": [*arguments, "mcp", *command.flags(offer)],
        }
        if environment := command.environment():
            entry["env"] = environment
        if self.toml and offer.seconds > MOST_SECONDS:
            entry["tool_timeout_sec"] = int(offer.seconds) + 10
        shown = (toml_edit if self.toml else json_edit).put("", self._path, entry)
        try:
            file = TextFile(self.file())
            with self._parsing():
                text = self._with(file.text or "", entry)
            change = file.save(text, dry_run)
        except WiringError as error:
            raise WiringError(
                f"{error} It was left as it is. Fix that, or add this yourself:\n\n{shown}"
            ) from None
        return Outcome([change], shown, [self.next_step, *command.secret_notes()])

    def remove(self, dry_run: bool) -> Outcome:
        file = TextFile(self.file())
        text = file.text
        with self._parsing():
            if text and self._entry_in(text) is not None:
                text = (toml_edit if self.toml else json_edit).delete(text, self._path)
        return Outcome([file.save(text, dry_run)])

    @property
    def _path(self) -> tuple[str, str]:
        return ("mcp_servers" if self.toml else "mcpServers", _NAME)

    def _entry_in(self, text: str) -> dict[str, Any] | None:
        value: Any = (toml_edit if self.toml else json_edit).load(text)
        for key in self._path:
            if (value := value.get(key)) is None:
                return None
            if not isinstance(value, dict):
                raise ValueError(f"{key} is not {'a table' if self.toml else 'an object'}")
        return dict(value)

    def _with(self, text: str, entry: dict[str, Any]) -> str:
        """Key by key where there is an entry already, so that the user's own keys in it stay."""
        edit = toml_edit if self.toml else json_edit
        if (old := self._entry_in(text)) is None:
            return str(edit.put(text, self._path, entry))
        if "url" in old:
            raise WiringError(f"In {self.file()}, {_NAME} is a URL; --remove takes that out.")
        wanted: dict[tuple[str, ...], Any] = {(key,): value for key, value in entry.items()}
        had: dict[tuple[str, ...], Any] = {(key,): value for key, value in old.items()}
        if isinstance(old.get("env"), dict):
            carried = wanted.pop(("env",), {})
            wanted |= {("env", name): carried.get(name) for name in command.CARRIED}
            had |= {("env", name): value for name, value in old["env"].items()}
        for key, value in wanted.items():
            if had.get(key) != value:
                path = (*self._path, *key)
                text = edit.delete(text, path) if value is None else edit.put(text, path, value)
        return text

    @contextmanager
    def _parsing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError) as error:
            kind = "TOML" if self.toml else "JSON"
            raise WiringError(f"{self.file()} cannot be used as {kind}: {error}.") from None


def _folder(variable: str, default: str) -> Path:
    given = os.environ.get(variable, "").strip()
    return Path(given).expanduser().absolute() if given else Path.home() / default


def _lm_studio() -> Path:
    """LM Studio notes its folder in a pointer file. Older installations use the cache folder."""
    home, pointed = Path.home(), ""
    with suppress(OSError, ValueError):
        pointed = (home / ".lmstudio-home-pointer").read_text(encoding="utf-8-sig").strip()
        pointed = str(json.loads(pointed))
    folders = (Path(pointed), home / ".lmstudio", home / ".cache/lm-studio")
    return next((f for f in folders if f.is_absolute() and f.is_dir()), folders[1]) / "mcp.json"


def _claude_desktop() -> Path:
    on_mac = Path.home() / "Library/Application Support"
    folder = on_mac if sys.platform == "darwin" else xdg("XDG_CONFIG_HOME", ".config")
    return folder / "Claude/claude_desktop_config.json"


HOSTS = {
    "lmstudio": Host("LM Studio", _lm_studio, "In LM Studio, turn on mcp/webwell for your chat."),
    "claude-code": Host(
        "Claude Code",
        lambda: _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json",
        "Start Claude Code anew; `claude mcp list` shows the server.",
        {"type": "stdio"},
    ),
    "claude-desktop": Host(
        "Claude Desktop", _claude_desktop, "Quit Claude Desktop and start it again."
    ),
    "cursor": Host("Cursor", lambda: Path.home() / ".cursor/mcp.json", "Start Cursor anew."),
    "codex": Host(
        "Codex",
        lambda: _folder("CODEX_HOME", ".codex") / "config.toml",
        "Start Codex anew; `codex mcp list` shows the server.",
        toml=True,
    ),
}
