import math

import pytest
import trio

from tests.harness.daemons import fails
from webwelld.actors.limiter import Limiter, Pace, Pause

PACE = Pace(interval=0.25, burst=8, concurrency=6)


@pytest.fixture
async def limiter(nursery):
    limiter = Limiter()
    nursery.start_soon(limiter.run)
    return limiter


async def use(limiter, log, client="a", host="h", hold=0, pace=PACE, within=math.inf):
    async with limiter.permit(host, pace, client, trio.current_time() + within):
        log.append((client, trio.current_time()))
        await trio.sleep(hold)


async def many(count, *args, **kwargs):
    async with trio.open_nursery() as nursery:
        for _ in range(count):
            nursery.start_soon(lambda: use(*args, **kwargs))


async def test_a_burst_and_then_the_rate(limiter, autojump_clock):
    await many(12, limiter, log := [])
    assert [at for _, at in log] == [0] * 8 + [0.25, 0.5, 0.75, 1.0]
    await use(limiter, log, host="other")
    assert log[-1][1] == 1.0


async def test_at_most_six_at_once(limiter, autojump_clock):
    await many(7, limiter, log := [], hold=30)
    assert [at for _, at in log] == [0] * 6 + [30]


async def test_clients_take_turns(limiter, nursery, autojump_clock):
    nursery.start_soon(many, 100, limiter, log := [])
    await trio.sleep(0.1)
    await many(2, limiter, log, client="b", within=2)
    assert [client for client, _ in log[8:]] == ["a", "b", "a", "b"]


async def test_a_wait_that_cannot_fit_fails_at_once(limiter, nursery, autojump_clock):
    nursery.start_soon(many, 100, limiter, [])
    await trio.sleep(0.1)
    with fails("rate_limited", "in 24 seconds"):
        await use(limiter, [], within=5)
    assert trio.current_time() == 0.1


async def test_a_pause_delays_the_patient_and_fails_the_rest(limiter, nursery, autojump_clock):
    nursery.start_soon(many, 6, limiter, log := [], "a", "h", 2)
    await trio.sleep(1)

    async def impatient():
        with fails("rate_limited", "asked for a pause"):
            await use(limiter, log, within=10)
        assert trio.current_time() == 1.5

    nursery.start_soon(impatient)
    await trio.sleep(0.5)
    limiter.tell(Pause("h", 60))
    await use(limiter, log)
    assert log[-1][1] == 61.5


async def test_cancelled_callers_leak_no_turn(limiter, autojump_clock):
    with trio.move_on_after(1):
        await many(30, limiter, [], hold=99)
    await trio.sleep(5)
    await many(6, limiter, log := [], hold=1)
    assert {at for _, at in log} == {6}


async def test_an_engine_rests_from_the_end_of_a_request(limiter, autojump_clock):
    await many(3, limiter, log := [], hold=1, pace=Pace(2, 1, 1, from_end=True))
    assert [at for _, at in log] == [0, 3, 6]
