"""Work that is done in a worker process, and the frames that carry it there and back.

A job's `run` imports what it needs itself, so that the supervisor never loads a parser.
"""

from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from msgspec import Raw, Struct

from webwell import wire

if TYPE_CHECKING:
    from webwelld.net.connections import Connections

R = TypeVar("R", covariant=True)

# Each lane has its own workers:
#   fetch  downloads and parses
#   shape  compacts and greps, so that a cached read never queues behind a parse
#   send   makes requests that cannot be repeated (again), out of reach of a crashing parser
#   retry  parses again what was lost with a worker, where a second crash harms nobody else
Lane = Literal["fetch", "shape", "send", "retry"]


class Job(Struct, Generic[R]):
    def lane(self) -> Lane:
        return "fetch"

    def repeatable(self) -> bool:
        """Whether it is run once more if its worker is lost."""
        return True


class Compute(Job[R]):
    """CPU work. A worker does one at a time, in a thread."""

    def run(self) -> R:
        raise NotImplementedError


class Transfer(Job[R]):
    """Work that mostly waits for the network. A worker does many at once."""

    async def run(self, network: "Connections") -> R:
        raise NotImplementedError


class Start(Struct, tag=True):
    id: int
    module: str
    name: str
    job: Raw


class Ping(Struct, tag=True):
    """Asks for an `Alive`."""


class Alive(Struct, tag=True):
    """The worker is ready, or still answers."""


class Worn(Struct, tag=True):
    """The worker has grown, and should be replaced."""


ToWorker = Start | wire.Cancel | Ping
FromWorker = Alive | Worn | wire.Result | wire.Failure
