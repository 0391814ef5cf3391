"""`webwell completion`."""

import os

import click

from webwell.cli import output

_SHELLS = ("bash", "zsh", "fish")


@click.command()
@click.argument("shell", type=click.Choice(_SHELLS, case_sensitive=False), required=False)
@click.pass_context
def completion(ctx: click.Context, shell: str | None) -> None:
    """Print the completion script for your shell, or the one named.

    \b
    Examples:
      eval "$(webwell completion bash)"    # in ~/.bashrc
      eval "$(webwell completion zsh)"     # in ~/.zshrc, after compinit
      webwell completion fish > ~/.config/fish/completions/webwell.fish
    """
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell or os.path.basename(os.environ.get("SHELL", "")))
    if script is None:
        raise click.UsageError(f"Name your shell: {', '.join(_SHELLS)}.")
    output.text(script(ctx.find_root().command, {}, "webwell", "_WEBWELL_COMPLETE").source())
