"""What needs rich, which a pipe never pays for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from webwell.printable import printable


class _WholeCells(TableElement):
    """rich would cut a long word in a narrow cell."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


def print_markdown(text: str) -> None:
    # With HTML off, a page's `<T>` is shown as text, not dropped as a tag.
    tokens = (
        MarkdownIt(options_update={"html": False}).enable(["strikethrough", "table"]).parse(text)
    )
    _clean(tokens)
    document = Markdown("", hyperlinks=False)
    document.elements = {**Markdown.elements, "table_open": _WholeCells}  # type: ignore[misc]
    document.parsed = tokens
    Console().print(document)


def _clean(tokens: list[Token]) -> None:
    """Parsing turns entities such as `&#x202e;` back into the characters they stand for."""
    for token in tokens:
        token.content = printable(token.content)
        _clean(token.children or [])


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float | None], None]]:
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
