"""The tools that hand a goal to the user's own browser."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from webwell.messages.base import DEFAULT_TIMEOUT, MaxChars, Query, Request
from webwell.messages.pages import PAGE_CHARS

BROWSER_TIMEOUT = 180.0
# With the time to answer, this stays below the minute after which hosts give up on a tool.
LONGEST_WAIT = 40
# Less than the grace that a client gives the daemon.
OVERTIME = 4.0

BrowserTimeout = Annotated[float, Meta(gt=0, le=3600, description="Seconds")]
Id = Annotated[str, Meta(min_length=1, max_length=256)]


class Run(Struct, kw_only=True):
    """A task in the browser, as it stands now."""

    run_id: str | None = None
    status: str | None = None
    text: str = ""
    final_url: str | None = None
    error: str | None = None
    question: str | None = None
    clarify_id: str | None = None
    prompt_kind: str | None = None
    options: list[str] = []
    # Whether browser_respond can answer the question. If not, the user must, in the browser.
    answerable: bool = False
    still_running: bool = False
    hint: str | None = None


class ListedRun(Struct):
    """One of the runs that the extension remembers."""

    run_id: str
    status: str
    still_running: bool


class BrowserState(Run, kw_only=True):
    """The bridge's state, with the run's if one was named."""

    connected: bool
    listening_on: str | None = None
    # Why no browser is connected. `hint` repeats it, with the steps to take.
    problem: str | None = None
    # Where the daemon reads the pairing key: a variable's name or a path.
    key_source: str | None = None
    # When no run was named. `text` then lists them with their tasks.
    runs: list[ListedRun] = []


class BrowserTask(Request[Run]):
    """Use for pages that need the user's login or JavaScript, then answer from the result. Give
    a whole goal for the user's own browser, not single clicks."""

    name = "browser_task"
    read_only = False
    overtime = OVERTIME

    task: Query
    mode: Annotated[Literal["ask", "act"], Meta(description="ask reads; act may click")] = "ask"
    timeout: BrowserTimeout = BROWSER_TIMEOUT
    allow_api_mutations: bool = False
    max_chars: MaxChars = PAGE_CHARS


class BrowserStatus(Request[BrowserState]):
    """Use to collect a run that was still going, then answer from its result. Without run_id it
    lists the runs."""

    name = "browser_status"
    overtime = OVERTIME

    run_id: Id | None = None
    wait: Annotated[float, Meta(ge=0, le=LONGEST_WAIT, description="Seconds")] = 0.0
    max_chars: MaxChars = PAGE_CHARS

    def seconds(self) -> float:
        return max(self.wait, DEFAULT_TIMEOUT)


class BrowserRespond(Request[Run]):
    """Use to pass the user's answer to a paused run, then use its result. Ask the user; never
    guess."""

    name = "browser_respond"
    read_only = False
    overtime = OVERTIME

    run_id: Id
    clarify_id: Id
    answer: Query
    timeout: BrowserTimeout = BROWSER_TIMEOUT
    max_chars: MaxChars = PAGE_CHARS


class BrowserAbort(Request[Run]):
    """Use to stop a browser run, then tell the user that finished actions are not undone."""

    name = "browser_abort"
    read_only = False
    overtime = OVERTIME

    run_id: Id
