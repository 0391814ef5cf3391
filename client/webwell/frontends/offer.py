"""What the owner lets a model do: which tools, how much text and how long. No I/O."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from msgspec import inspect
from msgspec.structs import replace

from webwell import arguments
from webwell.calls import TOOLS
from webwell.errors import WebwellError
from webwell.messages.base import Request
from webwell.messages.cache import CacheStats
from webwell.messages.pages import PAGE_CHARS, FetchUrl, Links
from webwell.printable import one_line

SMALL = ("web_search", "research_url", "browse_url")
MOST_CHARS = 60_000
MOST_FETCH_CHARS = 50_000
# Hosts give up on a call after 60 seconds, whatever its progress.
MOST_SECONDS = 50.0
# The parameters that say how long a call goes on.
SPANS = ("timeout", "wait")

# The results that no max_chars bounds.
_LISTS: dict[type, str] = {Links: "links", CacheStats: "urls"}
_READ_WORDS = {"true": 3, "false": 0}
_TOOL_NAME = re.compile(rf"\b(?:{'|'.join(TOOLS)})\b")


def choose_tools(choice: str) -> tuple[str, ...]:
    """The tools in a list of names, `small` and `all`. Raises ValueError for any other word."""
    groups = {"all": tuple(TOOLS), "small": SMALL} | {name: (name,) for name in TOOLS}
    words = re.findall(r"[^\s,;]+", choice.lower().replace("-", "_")) or [""]
    if unknown := [word for word in words if word not in groups]:
        raise ValueError(f"{unknown[0]!r} is not one of {', '.join(groups)}.")
    return tuple(name for name in TOOLS if any(name in groups[word] for word in words))


@dataclass(frozen=True)
class Offer:
    tools: tuple[str, ...] = tuple(TOOLS)
    max_chars: int = MOST_CHARS
    seconds: float = MOST_SECONDS
    allow_private: bool = False

    def parameters(self, tool: str) -> dict[str, inspect.Field]:
        return {
            name: field
            for name, field in arguments.parameters(TOOLS[tool]).items()
            if self.allow_private or not arguments.owner_only(field)
        }

    def most_chars(self, tool: str) -> int:
        return min(self.max_chars, MOST_FETCH_CHARS if tool == FetchUrl.name else MOST_CHARS)

    def request(self, tool: str, given: Mapping[str, Any]) -> Request[Any]:
        """A model's arguments as a request within the limits. Raises `bad_request`."""
        if tool not in self.tools:
            raise WebwellError(
                "bad_request",
                f"There is no tool {one_line(tool, 60)!r} here.",
                f"Do not call it again. The tools are: {', '.join(self.tools)}.",
            )
        offered = self.parameters(tool)
        given = {key.strip().lower(): value for key, value in given.items()}
        if unknown := [key for key in given if key not in offered]:
            raise WebwellError(
                "bad_request",
                f"{tool}: unknown parameter {one_line(unknown[0], 60)!r}.",
                f"Its parameters are: {', '.join(offered)}.",
            )
        # The name `read` invites a yes or a no, where it takes a number of results.
        if (read := _READ_WORDS.get(str(given.get("read")).strip().lower())) is not None:
            given["read"] = read
        # Lowered before they are checked, so that 30000, meant as milliseconds, is no error.
        for name in given.keys() & SPANS:
            declared = getattr(arguments.plain_type(offered[name].type), "le", None)
            most = min(declared or self.seconds, self.seconds)
            with suppress(TypeError, ValueError, OverflowError):
                if float(given[name]) > most:
                    given[name] = most
        return self._within_budget(arguments.parse(TOOLS[tool], given))

    def advice(self, hint: str, request: Request[Any] | None = None) -> str:
        """A hint, with a warning wherever following it would get a model nowhere."""
        if absent := [n for n in dict.fromkeys(_TOOL_NAME.findall(hint)) if n not in self.tools]:
            hint += f" Not available here, so do not call: {', '.join(absent)}."
        if request and "max_chars" in hint:
            most = self.most_chars(request.name)
            if getattr(request, "max_chars", None) == most:
                hint += f" max_chars is at its limit here, {most}: raising it does nothing."
        if "longer timeout" in hint and getattr(request, "timeout", 0) >= self.seconds:
            hint += f" timeout is at its limit here, {self.seconds:g}: raising it does nothing."
        return hint

    def fitted(self, request: Request[Any], result: Any) -> Any:
        """A result with its hint made fit for this offer, and its lists within the budget."""
        notes = [getattr(result, "hint", None)]
        if name := _LISTS.get(type(result)):
            listed, most = getattr(result, name), self.most_chars(request.name)
            sizes = (len(i if isinstance(i, str) else f"{i.url} {i.text}") + 1 for i in listed)
            if (fit := bisect_right(list(accumulate(sizes)), most)) < len(listed):
                result = replace(result, **{name: listed[:fit]})
                notes.append(
                    f"Only the first {fit:,} fit in one answer here, so asking for more does "
                    "nothing: narrow the call."
                )
        if not any(notes):
            return result
        return replace(result, hint=self.advice(" ".join(filter(None, notes)), request))

    def _within_budget(self, request: Request[Any]) -> Request[Any]:
        if not hasattr(request, "max_chars"):
            return request
        most, asked = self.most_chars(request.name), request.max_chars
        # Unset leaves the choice to the daemon, which picks PAGE_CHARS at most.
        fits = most >= PAGE_CHARS if asked is None else 0 < asked <= most
        return request if fits else replace(request, max_chars=most)
