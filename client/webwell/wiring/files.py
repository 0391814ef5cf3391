"""Changing a file that belongs to the user, and losing nothing of it."""

import codecs
import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

Action = Literal["created", "updated", "removed", "unchanged"]


class WiringError(Exception):
    """Raised when a file cannot be changed safely. The message names the cause."""


class Change(Struct):
    path: str
    action: Action


class Outcome(Struct):
    """What a setup did, or would do. `shown` is Webwell's part, and never the user's own."""

    changes: list[Change]
    shown: str = ""
    notes: list[str] = []


class TextFile:
    """A file as it was read. `text` is None if there is none. A link stays a link."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._target = Path(os.path.realpath(path))
        try:
            self._raw = self._read()
            self.text = None if self._raw is None else self._raw.decode("utf-8-sig")
        except OSError as error:
            raise WiringError(f"Cannot read {path}: {error.strerror}.") from None
        except UnicodeError:
            raise WiringError(f"{path} is not UTF-8. Save it as UTF-8.") from None

    def save(self, text: str | None, dry_run: bool) -> Change:
        """Make `text` the file's content, all at once. None deletes the file."""
        if text == self.text:
            return Change(str(self.path), "unchanged")
        try:
            if text is not None:
                self._write(text, dry_run)
            elif not dry_run:
                self.path.unlink()
        except OSError as error:
            raise WiringError(f"Cannot write {self.path}: {error.strerror}.") from None
        except UnicodeError:
            raise WiringError(f"A path meant for {self.path} is not valid UTF-8.") from None
        if text is None:
            return Change(str(self.path), "removed")
        return Change(str(self.path), "created" if self.text is None else "updated")

    def _read(self) -> bytes | None:
        try:
            return self._target.read_bytes()
        except FileNotFoundError:
            return None

    def _write(self, text: str, dry_run: bool) -> None:
        had_mark = (self._raw or b"").startswith(codecs.BOM_UTF8)
        data = text.encode("utf-8-sig" if had_mark else "utf-8")
        old = None if self._raw is None else self._target.stat()
        if old and not old.st_mode & stat.S_IWUSR:
            raise WiringError(f"{self.path} is read-only.")
        if dry_run:
            return
        self._target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=self._target.parent, prefix=".webwell-")
        try:
            with open(descriptor, "wb") as file:
                if old:
                    with suppress(PermissionError):
                        os.fchown(descriptor, old.st_uid, old.st_gid)
                    os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            if self._read() != self._raw:
                raise WiringError(f"Another program just changed {self.path}. Try again.")
            os.replace(draft, self._target)
        finally:
            Path(draft).unlink(missing_ok=True)
