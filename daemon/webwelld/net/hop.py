"""One request and its response, as they pass between the supervisor and a worker."""

from typing import TYPE_CHECKING

from msgspec import Struct

from webwelld.jobs import Lane, Transfer
from webwelld.net.guard import Verdict
from webwelld.net.urls import Target

if TYPE_CHECKING:
    from webwelld.net.connections import Connections

PAGE_CAP = 6 << 20
PDF_CAP = 32 << 20
IMAGE_CAP = 10 << 20
REDIRECTS = (301, 302, 303, 307, 308)


class SetCookies(Struct):
    """The Set-Cookie headers of an earlier hop of the same call."""

    url: str
    lines: list[str]


class Response(Struct, kw_only=True):
    status: int
    # Names are in lower case. Set-Cookie is apart, in `cookies`.
    headers: dict[str, str]
    cookies: list[str]
    verdict: Verdict
    # The decoded body, compressed as the cache stores it, and its size before that.
    packed: bytes
    size: int
    truncated: bool
    # The file ending, if the body is an image.
    image: str | None

    @property
    def location(self) -> str | None:
        return self.headers.get("location") if self.status in REDIRECTS else None


class Hop(Transfer[Response], kw_only=True):
    """Send one request and follow no redirect."""

    target: Target
    method: str = "GET"
    headers: dict[str, str] = {}
    body: bytes | None = None
    cookies: list[SetCookies] = []
    allow_private: bool = False

    @property
    def plain(self) -> bool:
        """Whether every caller would get the same answer, which may then be shared and stored."""
        return self.method == "GET" and not (self.headers or self.body or self.target.credentials)

    def repeatable(self) -> bool:
        return self.method == "GET"

    def lane(self) -> Lane:
        return "fetch" if self.repeatable() else "send"

    async def run(self, network: "Connections") -> Response:
        from webwelld.net.download import download

        return await download(self, network)
