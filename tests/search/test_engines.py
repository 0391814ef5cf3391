"""The engines whose addresses are fixed: ddgs's code runs over made-up replies, with no network."""

import json
import re

import pytest
import trio

from tests.harness.daemons import fails
from webwell.settings import ENGINES, Search, Settings
from webwelld.actors.limiter import Limiter
from webwelld.call import Call
from webwelld.search import ask
from webwelld.search.question import Question
from webwelld.search.searcher import FILTERS_STRICTLY, Searcher
from webwelld.search.step import Conversation, Outcome, Reply, Step

URL = "https://a.example/otter"
OTHERS = sorted(set(ENGINES) - {"duckduckgo", "searxng"})
REPLIES = {
    "startpage": [
        '<form id="search"><input name="sc" value="token"></form>',
        f'<div class="result css-1"><a href="{URL}"><h2>Otter</h2></a><p>Swims.</p></div>',
    ],
    "yahoo": [
        '<div><div class="compTitle"><a href="https://r.example/RU=https%3a%2f%2fa.example%2fotter'
        '/RK=2"><h3>Otter</h3></a></div><div>Swims.</div></div>'
    ],
    "wikipedia": [
        json.dumps(["otter", ["Otter"], [""], [URL]]),
        json.dumps({"query": {"pages": {"1": {"extract": "Swims."}}}}),
    ],
    "mojeek": [
        f'<ul class="results"><li><h2><a href="{URL}">Otter</a></h2><p class="s">Swims.</p></ul>'
    ],
}


@pytest.fixture
def converse(monkeypatch):
    def run(engine, replies, safe_search="moderate"):
        """Returns the outcome, and what each step sent."""
        sent = []

        def send(http, method, url, options):
            sent[-1].append((options, http.client.get_cookies(url) if engine == "brave" else {}))
            return Reply(200, {}, replies[min(len(sent), len(replies)) - 1].encode())

        monkeypatch.setattr(ask._Http, "_send", send)
        outcome = Outcome("unfinished", conversation=Conversation())
        while outcome.conversation:
            sent.append([])
            question = Question("text", "otter", safe_search)
            outcome = ask.ask(Step(engine, question, Search(), outcome.conversation, 5), None)
        return outcome, sent

    return run


@pytest.mark.parametrize("engine", REPLIES)
def test_results_come_with_one_request_a_step(converse, engine):
    outcome, sent = converse(engine, REPLIES[engine])
    assert [(hit.title, hit.url, hit.snippet) for hit in outcome.hits] == [("Otter", URL, "Swims.")]
    assert [len(step) for step in sent] == [1] * len(REPLIES[engine])


@pytest.mark.parametrize("engine", OTHERS)
def test_a_challenge_and_strange_markup_are_told_apart(converse, engine):
    assert converse(engine, ['<html><form id="captcha-form"></form>'])[0].state == "blocked"
    assert converse(engine, ["<html><p>A new design</p></html>"])[0].state == "not_understood"


@pytest.mark.parametrize("engine", sorted(set(OTHERS) & set(FILTERS_STRICTLY)))
def test_an_engine_trusted_with_strict_searches_is_told_of_them(converse, engine):
    strict, off = (converse(engine, ["<p>a</p>"], level)[1] for level in ("strict", "off"))
    assert strict != off


async def test_rests_grow_and_end_with_an_answer(nursery, autojump_clock):
    class Pool:
        state = "blocked"

        async def do(self, step):
            return Outcome(self.state)

    async def search(query):
        return await searcher.search(
            Call("a", trio.current_time() + 30, None), Question("text", query, "off")
        )

    async def rest():
        with fails("search_blocked") as caught:
            await search("blocked")
        seconds = int(re.search(r"([\d,]+) seconds", caught.value.hint)[1].replace(",", ""))
        await trio.sleep(seconds)
        return seconds

    nursery.start_soon((limiter := Limiter()).run)
    searcher = Searcher(nursery, Settings(), limiter, pool := Pool())
    assert [await rest() for _ in range(8)] == [60, 120, 240, 480, 960, 1920, 3600, 3600]
    pool.state = "answered"
    assert [(await search("fine"))[1] for _ in range(2)] == [False, True]
    await trio.sleep(15 * 60)
    assert not (await search("fine"))[1]
    pool.state = "blocked"
    assert await rest() == 60
