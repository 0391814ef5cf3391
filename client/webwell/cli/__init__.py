"""The `webwell` command. A subcommand's module is imported only when it is used."""

import gc
import sys
from importlib import import_module
from typing import Any

import click

from webwell.cli import output
from webwell.errors import WebwellError
from webwell.version import __version__

_MODULES = {
    "read": "read",
    "browse": "pages",
    "fetch": "pages",
    "links": "pages",
    "search": "search",
    "images": "search",
    "cache": "cache",
    "browser": "browser",
    "serve": "daemon",
    "status": "status",
    "stop": "daemon",
    "mcp": "frontends",
    "http": "frontends",
    "setup": "setup",
    "doctor": "doctor",
    "completion": "completion",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(
            import_module(f"webwell.cli.{_MODULES[cmd_name]}"), cmd_name
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WebwellError as error:
            output.failure(error, as_json=ctx.meta.get("json", False))
            sys.exit(ctx.meta.get("failure_status", 1))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="webwell")
def main() -> None:
    """The live web for LLM frontends and scripts, through one daemon and one cache.

    \b
    Examples:
      webwell read example.com
      webwell search "trio cancel scopes" --read 3
      webwell setup lmstudio
    """
    # Otherwise the exit spends a tenth of a cached read collecting what the imports made.
    gc.freeze()
