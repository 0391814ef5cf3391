"""Setting and deleting one key in TOML text, with the same interface as `json_edit`.

tomlkit counts a comment above a table as part of the table before it, and would delete or displace
it. So tables and keys are added and removed as lines, wherever the result reads back right.
"""

import re
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import tomlkit
from tomlkit.items import Table


def load(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def put(text: str, path: Sequence[str], value: object) -> str:
    """Set the value at `path`, making the tables on the way."""
    wanted = load(text)
    reduce(lambda table, key: table.setdefault(key, {}), path[:-1], wanted)[path[-1]] = value

    def appended(text: str) -> str:
        table: Any = reduce(lambda inner, key: {key: inner}, reversed(path), value)
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return text + gap + tomlkit.dumps(table)

    def assigned(text: str, inline: bool = False) -> str:
        document = tomlkit.parse(text)
        table: Any = document
        for key in path[:-1]:
            table = table[key]
        table[path[-1]] = _inline(value) if inline or not isinstance(table, Table) else value
        return document.as_string()

    def inserted(text: str) -> str:
        lines = _lines(text if text.endswith("\n") else text + "\n", path[:-1], subtables=False)
        last = max(index for index, (_, ours) in enumerate(lines) if ours)
        lines.insert(last + 1, (tomlkit.dumps({path[-1]: _inline(value)}), True))
        return "".join(line for line, _ in lines)

    edits = [appended, inserted] if isinstance(value, dict) else [inserted]
    if len(path) > 2:
        # Or a subtable would stand at the end of the file, far from its table.
        edits.reverse()
    return _first_right(text, wanted, *edits, assigned, lambda text: assigned(text, inline=True))


def delete(text: str, path: Sequence[str]) -> str:
    """Remove the key at `path`, which must be there."""
    wanted = load(text)
    del reduce(lambda table, key: table[key], path[:-1], wanted)[path[-1]]

    def popped(text: str) -> str:
        document = tomlkit.parse(text)
        table: Any = document
        for key in path[:-1]:
            table = table[key]
        del table[path[-1]]
        return document.as_string()

    return _first_right(text, wanted, lambda text: _without_tables(text, path), popped)


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def _lines(text: str, path: Sequence[str], subtables: bool) -> list[tuple[str, bool]]:
    """Each line, and whether it is the header of the table at `path` or holds one of its values."""
    name = r"\s*\.\s*".join(rf"[\"']?{re.escape(key)}[\"']?" for key in path)
    header = re.compile(rf"\s*\[\s*{name}\s*" + (r"[.\]]" if subtables else r"\]"))
    lines, inside = [], False
    for line in re.findall(r".*\n|.+", text):
        if line.lstrip().startswith("["):
            inside = bool(header.match(line))
        lines.append((line, inside and line.lstrip()[:1] not in ("", "#")))
    return lines


def _without_tables(text: str, path: Sequence[str]) -> str:
    kept: list[str] = []
    for line, ours in _lines(text, path, subtables=True):
        if not ours:
            kept.append(line)
        elif line.lstrip().startswith("[") and kept and not kept[-1].strip():
            kept.pop()
    return "".join(kept)


def _first_right(text: str, wanted: dict[str, Any], *edits: Callable[[str], str]) -> str:
    windows = 0 < text.count("\r\n") == text.count("\n")
    for edit in edits:
        with suppress(ValueError, KeyError, tomlkit.exceptions.TOMLKitError):
            edited = edit(text.replace("\r\n", "\n") if windows else text)
            if _essence(load(edited)) == _essence(wanted):
                return edited.replace("\n", "\r\n") if windows else edited
    raise ValueError("its layout cannot be changed safely")


def _essence(value: object) -> object:
    """Comparable with NaN in it, and alike whether or not an emptied table is left standing."""
    if not isinstance(value, dict):
        return repr(value)
    return {key: kept for key, inner in value.items() if (kept := _essence(inner))}
