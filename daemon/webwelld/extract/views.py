"""The forms of a page that are made only on demand."""

from webwelld.extract.blocks import Block, Layout
from webwelld.extract.document import Views
from webwelld.extract.render import render
from webwelld.extract.structure import links_of_page, structure_of_page


def views_of(main: list[Block], layout: Layout, base: str, url: str) -> Views:
    linked, linked_anchors = render(main, base)
    whole, whole_anchors = render(layout.blocks, base)
    return Views(
        linked=linked,
        whole=whole,
        links=links_of_page(layout, base),
        linked_anchors=linked_anchors,
        whole_anchors=whole_anchors,
        structure=structure_of_page(main, layout, base, url),
    )
