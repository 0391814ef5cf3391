"""The image folder. Files are named by their content."""

import hashlib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from webwell.paths import make_private

_OURS = re.compile(r"[0-9a-f]{32}\.(jpg|png|gif|webp)(\.part)?")


def save(
    folder: Path, image: bytes, suffix: str, max_size: int, spared: Collection[str] = ()
) -> Path:
    """Store an image, and drop the oldest others while the folder is over `max_size`."""
    path = make_private(folder) / f"{hashlib.sha256(image).hexdigest()[:32]}.{suffix}"
    part = path.with_name(path.name + ".part")
    try:
        part.write_bytes(image)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
    files = sorted(listing(folder), key=lambda file: file[1].st_mtime_ns)
    excess = sum(info.st_size for _, info in files) - max_size
    for old, info in files:
        if max_size and excess > 0 and old != path and str(old) not in spared:
            old.unlink(missing_ok=True)
            excess -= info.st_size
    return path


def clear(folder: Path, before: float | None) -> int:
    old = [path for path, info in listing(folder) if before is None or info.st_mtime < before]
    for path in old:
        path.unlink(missing_ok=True)
    return len(old)


def listing(folder: Path) -> list[tuple[Path, os.stat_result]]:
    """The images that Webwell saved. Anything else in the folder is the user's."""
    files = []
    for path in folder.glob("*"):
        if _OURS.fullmatch(path.name):
            with suppress(FileNotFoundError):
                files.append((path, path.stat()))
    return files
