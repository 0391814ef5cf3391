"""One request to an engine, as it passes between the supervisor and a worker.

Some searches take several requests, and each must wait for its turn at the limiter. So a step
runs the engine's code from the start over the replies so far, and makes one new request at most.
"""

from typing import TYPE_CHECKING, Literal

import trio
from msgspec import Struct

from webwell.settings import Search
from webwelld.jobs import Transfer
from webwelld.search.question import Question

if TYPE_CHECKING:
    from webwelld.net.connections import Connections


class Hit(Struct):
    title: str
    url: str
    snippet: str = ""
    # The page that shows an image.
    source_url: str = ""


class Reply(Struct):
    status_code: int
    headers: dict[str, str]
    content: bytes

    @property
    def text(self) -> str:
        return self.content.decode(errors="replace")


class Conversation(Struct):
    """What a search's next request needs of the earlier ones."""

    replies: list[Reply] = []
    cookies: dict[str, str] = {}


class Outcome(Struct):
    # "answered" with no hits means that the engine said it has none.
    state: Literal["answered", "unfinished", "blocked", "not_understood"]
    hits: list[Hit] = []
    conversation: Conversation | None = None
    reason: str = ""
    retry_after: float = 0


class Step(Transfer[Outcome]):
    engine: str
    question: Question
    settings: Search
    conversation: Conversation
    seconds: float

    def repeatable(self) -> bool:
        # The searcher repeats it, after a new turn at the limiter.
        return False

    async def run(self, network: "Connections") -> Outcome:
        def ask() -> Outcome:
            from webwelld.search.ask import ask

            return ask(self, network.proxy)

        return await trio.to_thread.run_sync(ask, abandon_on_cancel=True)
