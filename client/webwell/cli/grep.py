"""grep's colours and exit codes, for the commands that grep."""

import os
import re
import sys
from typing import Any

import click

NO_MATCH = 1
TROUBLE = 2

_PREFIX = re.compile(r"\d+[:-]")


def exit_as_grep() -> None:
    """An error must not look like "no match"."""
    click.get_current_context().meta["failure_status"] = TROUBLE


def print_lines(text: str, arguments: dict[str, Any], color: str, name: str = "") -> None:
    """Print what the daemon's grep returned, each line behind `name` if one is given."""
    wanted = color == "always" or (
        color == "auto" and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    )
    numbered = arguments["show_line_numbers"]
    lines = []
    for line in text.split("\n"):
        prefix = found[0] if numbered and (found := _PREFIX.match(line)) else ""
        rest = line[len(prefix) :]
        if line == "--" and arguments["context_lines"]:
            lines.append(click.style(line, fg="cyan") if wanted else line)
            continue
        mark = prefix[-1:] or ":"
        label = name
        if wanted:
            label = name and click.style(name, fg="magenta")
            prefix = prefix and click.style(prefix[:-1], fg="green") + click.style(mark, fg="cyan")
            rest = rest if arguments["invert_match"] else _coloured(rest, arguments)
        lines.append(f"{label}{mark if name else ''}{prefix}{rest}")
    click.echo("\n".join(lines).encode())


def _coloured(line: str, arguments: dict[str, Any]) -> str:
    # RE2, as in the daemon, so that no pattern hangs the terminal. One it lacks stays plain.
    import re2

    pattern = arguments["grep_pattern"].replace(r"\|", "|").replace(r"\<", "").replace(r"\>", "")
    settings = re2.Options()
    settings.log_errors, settings.case_sensitive = False, not arguments["ignore_case"]
    try:
        matcher = re2.compile(pattern, settings)
    except re2.error:
        return line

    def paint(match: Any) -> str:
        around = line[max(match.start() - 1, 0) : match.start()] + line[match.end() :][:1]
        if not match[0] or (arguments["whole_words"] and re.search(r"\w", around)):
            return str(match[0])
        return click.style(match[0], fg="red", bold=True)

    return str(matcher.sub(paint, line))
