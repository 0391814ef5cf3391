"""grep's colours and exit codes, for the commands that grep."""

import os
import re
import sys
from typing import Any

import click

NO_MATCH = 1
TROUBLE = 2

_NUMBERED = re.compile(r"(\d+)([:-])(.*)")


def exit_as_grep() -> None:
    """An error must not look like "no match"."""
    click.get_current_context().meta["failure_status"] = TROUBLE


def print_lines(
    text: str, arguments: dict[str, Any], color: str, name: str = "", hide_numbers: bool = False
) -> None:
    """Print what the daemon's grep returned, each line behind `name` if one is given."""
    wanted = color == "always" or (
        color == "auto" and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    )

    def styled(part: str, colour: str) -> str:
        return click.style(part, fg=colour) if wanted else part

    lines = []
    for line in text.removesuffix("\n").split("\n"):
        if line == "--" and arguments["context_lines"]:
            lines.append(styled(line, "cyan"))
            continue
        number, mark = "", ":"
        if arguments["show_line_numbers"] and (found := _NUMBERED.match(line)):
            number, mark, line = found.groups()
        labels = ((name, "magenta"), ("" if hide_numbers else number, "green"))
        prefix = "".join(styled(*label) + styled(mark, "cyan") for label in labels if label[0])
        matched = wanted and mark == ":" and not arguments["invert_match"]
        lines.append(prefix + (_coloured(line, arguments) if matched else line))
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
