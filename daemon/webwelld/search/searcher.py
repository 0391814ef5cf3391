"""Which engine is asked, and when: turns, rests after a block, and answers that are shared."""

import math
from dataclasses import dataclass

import trio

from webwell.errors import WebwellError
from webwell.settings import Settings
from webwell.wording import counted
from webwelld.actors.limiter import Limiter, Pace
from webwelld.actors.pool import Pool
from webwelld.call import Call
from webwelld.flights import Flights
from webwelld.recent import Recent
from webwelld.search.question import Question
from webwelld.search.step import Conversation, Hit, Outcome, Step

# What each engine does with a question, from reading ddgs's code for it.
FILTERS_STRICTLY = ("duckduckgo", "searxng", "startpage", "brave", "mojeek")
IGNORES_TIME = ("wikipedia", "grokipedia", "mojeek", "yandex")
HAS_IMAGES = ("duckduckgo", "searxng", "bing")

_KEEP_SECONDS = 15 * 60
_KEEP_BYTES = 2 << 20
_FIRST_REST = 60.0
_LONGEST_REST = 3600.0
_REQUEST_SECONDS = 10.0
_MOST_STEPS = 6
_ADD_ENGINE = "The user can add an engine to search.engines in config.toml."


@dataclass
class Answer:
    engine: str
    hits: list[Hit]
    at: float


@dataclass
class _Rest:
    seconds: float
    until: float
    reason: str


class Searcher:
    def __init__(
        self, nursery: trio.Nursery, settings: Settings, limiter: Limiter, pool: Pool
    ) -> None:
        self._settings = settings.search
        self._pace = Pace(settings.limits.search_interval, burst=1, concurrency=1, from_end=True)
        self._limiter = limiter
        self._pool = pool
        self._flights = Flights[Answer](nursery)
        self._answers = Recent[Answer](_KEEP_BYTES)
        self._rests: dict[str, _Rest] = {}

    async def search(self, call: Call, question: Question) -> tuple[Answer, bool]:
        """The answer, and whether it was an earlier one."""
        earlier = self._answers.get(question.key)
        if earlier and trio.current_time() - earlier.at < _KEEP_SECONDS:
            return earlier, True
        return await self._flights.share(
            question.key, call, lambda c: self._ask(c, question)
        ), False

    def forget(self) -> None:
        self._answers.clear()

    async def _ask(self, call: Call, question: Question) -> Answer:
        errors = []
        engines = self._engines(question)
        for place, engine in enumerate(engines):
            try:
                hits = await self._converse(call, engine, question, len(engines) - place)
            except WebwellError as error:
                errors.append(error)
                continue
            answer = Answer(engine, hits, trio.current_time())
            size = sum(300 + len(h.title + h.url + h.snippet + h.source_url) for h in hits)
            self._answers.put(question.key, answer, size)
            return answer
        message = " ".join(error.message for error in errors)
        if all(error.code != "search_blocked" for error in errors):
            raise WebwellError(errors[0].code, message, errors[0].hint)
        until = min(self._rests[engine].until for engine in engines if engine in self._rests)
        wait = counted(max(1, math.ceil(until - trio.current_time())), "second")
        hint = f"Do not search again for {wait}; research_url still works. {_ADD_ENGINE}"
        raise WebwellError("search_blocked", message, hint)

    def _engines(self, question: Question) -> list[str]:
        engines = list(self._settings.engines)
        if question.kind == "images":
            engines = [engine for engine in engines if engine in HAS_IMAGES]
            if not engines:
                raise WebwellError("bad_request", "No listed engine finds images.", _ADD_ENGINE)
        if question.safe_search == "strict":
            engines = [engine for engine in engines if engine in FILTERS_STRICTLY]
            if not engines:
                message = "No listed engine honours a strict safe_search, so none was asked."
                raise WebwellError("bad_request", message, _ADD_ENGINE)
        return engines

    async def _converse(self, call: Call, engine: str, question: Question, left: int) -> list[Hit]:
        conversation, lost = Conversation(), False
        for _ in range(_MOST_STEPS):
            try:
                outcome = await self._step(call, engine, question, conversation, left)
            except WebwellError as error:
                if error.code != "worker_crashed" or lost:
                    raise
                lost = True
                continue
            if outcome.state == "answered":
                self._rests.pop(engine, None)
                return outcome.hits
            if outcome.conversation is None:
                break
            conversation = outcome.conversation
        reason = outcome.reason or "it keeps redirecting"
        raise WebwellError(
            "unreadable",
            f"The answer of {engine} was not understood: {reason}.",
            f"Do not retry. Upgrading Webwell may help. {_ADD_ENGINE}",
        )

    async def _step(
        self, call: Call, engine: str, question: Question, conversation: Conversation, left: int
    ) -> Outcome:
        self._refuse_if_resting(engine)
        async with self._limiter.permit(
            f"The engine {engine}", self._pace, call.client, call.deadline
        ):
            # The request before this one may have met a block.
            self._refuse_if_resting(engine)
            # A slow engine must leave time for those after it.
            seconds = min(_REQUEST_SECONDS, (call.deadline - trio.current_time()) / left)
            step = Step(engine, question, self._settings, conversation, max(seconds, 0.1))
            outcome = await self._pool.do(step)
            if outcome.state == "blocked":
                rest = self._rests.get(engine)
                pause = max(2 * rest.seconds if rest else _FIRST_REST, outcome.retry_after)
                pause = min(pause, _LONGEST_REST)
                self._rests[engine] = _Rest(pause, trio.current_time() + pause, outcome.reason)
                self._refuse_if_resting(engine)
        return outcome

    def _refuse_if_resting(self, engine: str) -> None:
        if (rest := self._rests.get(engine)) and rest.until > trio.current_time():
            raise WebwellError(
                "search_blocked", f"{engine} is blocking searches: {rest.reason}.", ""
            )
