from dataclasses import dataclass

import trio

from tests.harness.daemons import fails
from webwelld.actors.mailbox import Actor, Message


@dataclass(eq=False)
class Divide(Message):
    by: int | None


class Divider(Actor):
    name = "divider"
    capacity = 2

    async def run(self):
        async for message in self.messages():
            if isinstance(message, Divide) and message.by is not None:
                message.reply.set(12 // message.by)


async def test_a_failed_actor_fails_its_callers_and_restarts_with_backoff(nursery, autojump_clock):
    nursery.start_soon((divider := Divider()).supervise)
    for _ in range(4):
        with fails("busy", "restarting"):
            await divider.ask(Divide(0))
    assert await divider.ask(Divide(4)) == 3
    assert (divider.restarts, trio.current_time()) == (4, 0.75)


async def test_a_full_mailbox_refuses_at_once(nursery, autojump_clock):
    nursery.start_soon((divider := Divider()).supervise)
    for _ in range(2):
        nursery.start_soon(divider.ask, Divide(None))
    await trio.sleep(1)
    with fails("busy", "too many"):
        await divider.ask(Divide(1))
