"""The CPU jobs that read and shape a page."""

import hashlib

from msgspec import Struct, msgpack

from webwell.messages.pages import BrowseUrl, Link
from webwelld import packing
from webwelld.extract.document import EXTRACTOR_VERSION, Document, Engine, Source, Views
from webwelld.jobs import Compute, Lane, R
from webwelld.shape.shaped import Shaped
from webwelld.store import terms
from webwelld.store.copies import Indexed


def extractor_name(engine: Engine) -> str:
    return f"{engine}/{EXTRACTOR_VERSION}"


class PackedViews(Struct):
    """Views as the supervisor keeps them: small, and opaque but for the parts it serves itself."""

    all: bytes
    packed_whole: bytes
    packed_links: bytes

    @classmethod
    def of(cls, views: Views) -> "PackedViews":
        parts = (views, views.whole, views.links)
        return cls(*(packing.pack(msgpack.encode(part)) for part in parts))

    @property
    def size(self) -> int:
        return len(self.all) + len(self.packed_whole) + len(self.packed_links)

    def whole(self) -> str:
        return msgpack.decode(packing.unpack(self.packed_whole), type=str)

    def links(self) -> list[Link]:
        return msgpack.decode(packing.unpack(self.packed_links), type=list[Link])


class Extracted(Struct):
    document: Document
    views: PackedViews | None
    digest: bytes
    indexed: Indexed | None


class Extract(Compute[Extracted], kw_only=True):
    # With its body compressed.
    source: Source
    engine: Engine
    views: bool = False
    index: bool = False

    def run(self) -> Extracted:
        from webwelld.extract.read import read

        source = self.source
        digest = hashlib.sha256(source.body)
        digest.update(f"{source.url} {source.content_type} {extractor_name(self.engine)}".encode())
        source.body = packing.unpack(source.body)
        document = read(source, self.engine, self.views)
        indexed = terms.prepare(document.title, document.text) if self.index else None
        views = PackedViews.of(document.views) if document.views else None
        document.views = None
        return Extracted(document, views, digest.digest()[:16], indexed)


class Shape(Compute[R]):
    """Work on text that has been extracted already."""

    def lane(self) -> Lane:
        return "shape"


class Fit(Shape[Shaped]):
    text: str
    max_chars: int
    query: str | None
    compact: bool
    is_json: bool
    more: str | None = None

    def run(self) -> Shaped:
        from webwelld.shape.fit import fit

        return fit(
            self.text,
            self.max_chars,
            query=self.query,
            compact=self.compact,
            is_json=self.is_json,
            more=self.more,
        )


class Browse(Shape[Shaped]):
    request: BrowseUrl
    fragment: str
    # The text alone, for a document that has no other forms.
    page: PackedViews | str

    def run(self) -> Shaped:
        from webwelld.shape.browse import browse, browse_json

        page: Views | str
        if isinstance(self.page, str):
            page = self.page
        else:
            page = msgpack.decode(packing.unpack(self.page.all), type=Views)
        if self.request.format == "json":
            from webwelld.extract.read import structure_of_text

            structure = structure_of_text(page) if isinstance(page, str) else page.structure
            return browse_json(self.request, structure)
        if isinstance(page, str):
            return browse(self.request, page, page, fragment=self.fragment)
        return browse(
            self.request,
            page.linked,
            page.whole,
            fragment=self.fragment,
            main_anchors=page.linked_anchors,
            whole_anchors=page.whole_anchors,
        )


class PickPassages(Shape[list[str]]):
    texts: list[str]
    query: str
    max_chars: int

    def run(self) -> list[str]:
        from webwelld.shape.passages import best_passages

        return best_passages(self.texts, self.query, self.max_chars)


class PickLinks(Shape[list[Link]]):
    # A page's views, or a text to find the links in.
    source: PackedViews | str
    base: str
    pattern: str | None

    def run(self) -> list[Link]:
        from webwelld.net.links import links_in
        from webwelld.shape.grep import Grep

        source = self.source
        links = links_in(source, self.base) if isinstance(source, str) else source.links()
        if not self.pattern:
            return links
        grep = Grep(self.pattern, ignore_case=True)
        return [link for link in links if grep.matches(link.url) or grep.matches(link.text)]
