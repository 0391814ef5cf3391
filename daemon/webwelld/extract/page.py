"""An HTML page: parse it, cut it into blocks, pick the main ones and write them."""

from webwelld.extract.document import Document, Engine
from webwelld.extract.metadata import author_of, declared_by, published_of, refresh_of, title_of
from webwelld.extract.parse import parse
from webwelld.extract.render import render
from webwelld.extract.urls import base_of
from webwelld.extract.views import views_of
from webwelld.extract.walk import walk


def read_page(html: str, url: str, engine: Engine, views: bool) -> Document:
    root = parse(html)
    base = base_of(root, url)
    declared = declared_by(root)
    layout = walk(root)
    chrome = [False] * len(layout.tags)
    for node, parent in enumerate(layout.parents):
        chrome[node] = chrome[parent] or layout.tags[node] in ("nav", "footer", "aside")
    main = [block for block in layout.blocks if not chrome[block.node]]
    return Document(
        kind="html",
        text=render(main)[0],
        title=title_of(declared, layout),
        author=author_of(declared, layout),
        published=published_of(declared, root, layout, url),
        refresh_url=refresh_of(root, base, url),
        views=views_of(main, layout, base, url) if views else None,
    )
