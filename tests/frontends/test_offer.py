import pytest
import trio

from tests.harness.daemons import fails
from webwell import Link, Links
from webwell.calls import TOOLS
from webwell.frontends.desk import Desk
from webwell.frontends.offer import SMALL, Offer

URL = {"url": "https://example.com/"}


@pytest.mark.parametrize(
    ("most", "tool", "asked", "expected"),
    [
        (60_000, "research_url", None, 16_000),
        (60_000, "research_url", "500", 500),
        (60_000, "research_url", 0, 60_000),
        (60_000, "browse_url", 10**30, 60_000),
        (60_000, "fetch_url", "0", 50_000),
        (60_000, "fetch_url", 55_000, 50_000),
        (60_000, "fetch_url", None, None),
        (3000, "research_url", None, 3000),
        (3000, "fetch_url", None, 3000),
        (3000, "browse_url", 0, 3000),
        (3000, "browse_url", 100, 100),
    ],
)
def test_budgets(most, tool, asked, expected):
    assert Offer(max_chars=most).request(tool, URL | {"max_chars": asked}).max_chars == expected


@pytest.mark.parametrize(
    "key", ["allow_private", " ALLOW_PRIVATE\n", "allowPrivate", "allow-private"]
)
@pytest.mark.parametrize("tool", TOOLS)
def test_a_model_cannot_open_the_guard(tool, key):
    with fails("bad_request", "unknown parameter") as caught:
        Offer().request(tool, {key: True})
    assert "private" not in caught.value.hint


def test_the_owner_can_let_it():
    offer = Offer(allow_private=True)
    assert offer.request("research_url", URL | {"allow_private": "true"}).allow_private
    assert not offer.request("research_url", URL).allow_private


@pytest.mark.parametrize("tool", ["status", "read_saved", "fetch_url"])
def test_a_tool_that_is_not_offered(tool):
    with fails("bad_request", "The tools are: web_search, research_url, browse_url"):
        Offer(SMALL).request(tool, {})


@pytest.mark.parametrize("timeout", ["soon", [], -1, "nan"])
def test_a_bad_timeout_is_named(timeout):
    with fails("bad_request", "`timeout`"):
        Offer().request("research_url", URL | {"timeout": timeout})


def test_hints_lead_nowhere_that_is_closed():
    offer = Offer(SMALL, max_chars=3000)
    assert offer.advice("Use browser_task.").endswith("do not call: browser_task.")
    assert offer.advice("Use browse_url.") == "Use browse_url."
    at_limit, below = (offer.request("browse_url", URL | {"max_chars": n}) for n in (0, 100))
    assert "raising it does nothing" in offer.advice("Raise max_chars.", at_limit)
    assert offer.advice("Raise max_chars.", below) == "Raise max_chars."


def test_a_list_of_links_stays_within_the_budget():
    offer, links = Offer(max_chars=100), [Link(f"https://a.example/{n}", "text") for n in range(9)]
    fitted = offer.fitted(offer.request("extract_links", URL), Links("", links, 9))
    assert (fitted.links, fitted.total) == (links[:4], 9)
    assert "first 4" in fitted.hint


class SlowToStart:
    """A client whose daemon takes a while to start, and then all the time that it is given."""

    def __init__(self, seconds):
        self.ready = trio.current_time() + seconds

    async def status(self):
        await trio.sleep_until(self.ready)

    async def call(self, request, on_progress):
        await self.status()
        await trio.sleep(getattr(request, "wait", 0) or request.seconds())
        await trio.sleep(request.overtime)
        return request


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("browser_task", {"task": "t"}),
        ("browser_task", {"task": "t", "timeout": 40}),
        ("browser_respond", {"run_id": "r", "clarify_id": "c", "answer": "a", "timeout": "9999"}),
        ("research_url", URL | {"timeout": 30_000}),
        ("browser_status", {"run_id": "r", "wait": 600}),
    ],
)
async def test_the_daemon_answers_in_time_after_a_slow_start(tool, arguments, autojump_clock):
    desk = Desk(Offer(), SlowToStart(15))
    assert (await desk.call(desk.offer.request(tool, arguments))).name == tool
    assert 40 < trio.current_time() < 50


async def test_a_daemon_that_never_starts_is_given_up(autojump_clock):
    desk = Desk(Offer(), SlowToStart(1000))
    with fails("timeout", "within 50 seconds"):
        await desk.call(desk.offer.request("research_url", URL))
    assert trio.current_time() == 50


@pytest.mark.parametrize(("given", "meant"), [(True, 3), ("True", 3), (False, 0), (1, 1), ("2", 2)])
def test_read_may_be_a_yes_or_a_no(given, meant):
    assert Offer().request("web_search", {"query": "otters", "read": given}).read == meant


@pytest.mark.parametrize(("timeout", "at_limit"), [(30, False), (120, True)])
def test_a_model_is_not_sent_after_a_timeout_that_it_cannot_have(timeout, at_limit):
    offer = Offer()
    request = offer.request("research_url", {"url": "https://a.example", "timeout": timeout})
    hint = offer.advice(request.timed_out(timeout).hint, request)
    assert ("timeout is at its limit here, 50" in hint) == at_limit
