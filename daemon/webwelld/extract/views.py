"""The forms of a page that are made only on demand."""

from msgspec.structs import replace

from webwelld.extract.blocks import Block, Layout, Run, Target
from webwelld.extract.document import Views
from webwelld.extract.render import render
from webwelld.extract.structure import links_of_page, structure_of_page


def views_of(main: list[Block], layout: Layout, base: str, url: str) -> Views:
    main = _linked_once(main)
    linked, linked_anchors = render(main, base)
    whole, whole_anchors = render(_linked_once(layout.blocks), base)
    return Views(
        linked=linked,
        whole=whole,
        links=links_of_page(layout, base),
        linked_anchors=linked_anchors,
        whole_anchors=whole_anchors,
        structure=structure_of_page(main, layout, base, url),
    )


def _linked_once(blocks: list[Block]) -> list[Block]:
    """A link around a whole card is written on the card's first text only."""
    used: set[Target] = set()
    result: list[Block] = []
    for block in blocks:
        links = {run.link for run in block.runs if run.link}
        repeated = links & used
        if block.kind == "image" and len(links) == 1 and block.runs[0].link:
            repeated = links if _continues(block, blocks, len(result)) else repeated
        used |= links - repeated
        if repeated:
            runs = [
                Run(r.text, r.marks, None, r.src) if r.link in repeated else r for r in block.runs
            ]
            block = replace(block, runs=runs)
        result.append(block)
    return result


def _continues(image: Block, blocks: list[Block], index: int) -> bool:
    following = blocks[index + 1].runs if index + 1 < len(blocks) else []
    return bool(following) and following[0].link is image.runs[0].link
