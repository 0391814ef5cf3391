"""An HTML page: parse it, cut it into blocks, pick the main ones and write them."""

from functools import partial

from webwelld.extract.blocks import Block, Element, Layout
from webwelld.extract.content.assemble import assemble
from webwelld.extract.content.model import Model, shipped_model
from webwelld.extract.content.select import main_blocks
from webwelld.extract.document import Document, Engine
from webwelld.extract.embedded import embedded_blocks
from webwelld.extract.metadata import (
    Declared,
    author_of,
    declared_by,
    published_of,
    refresh_of,
    title_of,
)
from webwelld.extract.parse import parse
from webwelld.extract.render import render
from webwelld.extract.second_opinion import trafilatura_byline, trafilatura_choice
from webwelld.extract.shells import (
    PLACEHOLDER_CHARS,
    is_placeholder,
    is_shell,
    layout_of,
    shown_size,
)
from webwelld.extract.urls import base_of, home_of, is_web
from webwelld.extract.views import views_of
from webwelld.extract.walk import walk
from webwelld.extract.walls import wall_of

# trafilatura's time grows faster than a page does.
_MAX_OPINION_CHARS = 500_000


def read_page(
    html: str, url: str, engine: Engine, views: bool, model: Model | None = None
) -> Document:
    """`model` replaces the shipped one, so that a benchmark can score sites it never saw."""
    root = parse(html)
    declared = declared_by(root)
    base = base_of(url, declared.canonical, declared.base)
    layout, shown = layout_of(root)
    document = Document(
        kind="html",
        text="",
        title=title_of(declared, layout),
        author=author_of(declared, layout),
        published=published_of(declared, layout, url),
        wall=wall_of(root, layout, shown, declared.title),
        refresh_url=refresh_of(declared, base, url),
    )
    main: list[Block] = []
    headline = None
    if not document.wall and is_shell(root, layout, shown):
        main = _fill_shell(document, root, layout, shown)
    if not main and engine == "trafilatura":
        texts = [block for block in layout.blocks if block.text]
        main = assemble(layout, texts, trafilatura_choice(root, texts, fast=False), {})
    if not main:
        opinion = (
            partial(trafilatura_choice, root, fast=True) if len(html) < _MAX_OPINION_CHARS else None
        )
        named = declared.canonical if is_web(declared.canonical) else declared.first("og:url")
        home = home_of(base, named, (link.href for link in layout.links))
        main, headline = main_blocks(layout, declared, home, model or shipped_model(), opinion)
    if not (document.author and document.published) and _reads_as_article(declared, main):
        author, published = trafilatura_byline(layout, main)
        document.author = document.author or author
        document.published = document.published or published
    document.text = render(main)[0]
    if views:
        # The title stands for the headline in the plain text; here it is a section to point at.
        main = [headline, *main] if headline else main
        document.views = views_of(main, walk(root) if layout.partial else layout, base, url)
    return document


def _reads_as_article(declared: Declared, main: list[Block]) -> bool:
    """Shops and listings have no author or date worth the search."""
    if not all(block.node for block in main):
        return False
    prose = sum(len(block.text) for block in main if len(block.text) > 120)
    return declared.is_article() or prose > 0.6 * sum(len(block.text) for block in main)


def _fill_shell(
    document: Document, root: Element, layout: Layout, shown: list[Block]
) -> list[Block]:
    """Add the text of the page's data to the page, and give the main content if there is any."""
    real = [block for block in shown if not is_placeholder(block)]
    known = {block.text for block in real}
    found = [block for block in embedded_blocks(root) if block.text not in known]
    document.spa_suspected = shown_size(found) < PLACEHOLDER_CHARS and not document.refresh_url
    if not found:
        return []
    layout.blocks += found
    layout.links += {run.link: 0 for block in found for run in block.runs if run.link}
    document.note = "The page is built by scripts. This text comes from the data embedded in it."
    return real + found
