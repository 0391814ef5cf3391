"""
title: Webwell links
description: Reads the URLs in the user's latest message and adds their text to it.
license: MIT
"""

import asyncio
import json
import logging
import os
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any, Literal

import httpx
from pydantic import BaseModel, Field

GATEWAY = "http://127.0.0.1:17380"

Emitter = Callable[[dict[str, Any]], Awaitable[None]] | None

# A URL stops at a space, a quote, an emoji, typographic, Arabic or CJK punctuation, and at a
# bracket that is not one of a pair within it.
_PLAIN = (
    r"(?![,;]https?://)[^\s<>\"`|«»()\[\]{}\u060c\u061b\u061f\u200b\u2014\u2018-\u201f\u2026\u3001"
    r"\u3002\u3008-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f\u2600-\u27bf\U0001f000-\U0001faff]"
)
_PAIR = r"\((?:X)*+\)|\[(?:X)*+\](?!\()|\{(?:X)*+\}"
_NESTED = _PAIR.replace("X", f"{_PLAIN}|{_PAIR.replace('X', _PLAIN)}")
_URL = re.compile(
    rf"(?:https?://|(?<![\w@./-])www\.)(?:{_PLAIN}|{_NESTED}){{1,8192}}+", re.IGNORECASE
)
# Thai, Japanese, Chinese and Korean go on after a URL with no space. A wiki's titles mix scripts.
_RUN_ON = re.compile(r"(?!.*/wiki/)[!-~]*[A-Za-z0-9](?=[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af])")
_LONGEST_QUERY = 2000
# The search runs on Open WebUI's event loop, so a huge paste must not hold it.
_MOST_SOUGHT = 500

log = logging.getLogger(__name__)


class Filter:
    class Valves(BaseModel):
        enabled: bool = Field(True, description="Read the URLs in messages.")
        max_urls: int = Field(3, ge=0, le=20, description="URLs per message.")
        max_chars: int = Field(10_000, ge=1, description="Characters per URL.")
        excluded_domains: str = Field(
            "", description="Never read these or their subdomains. Separate them with commas."
        )
        position: Literal["before", "after"] = Field(
            "before", description="Where the pages go in the message."
        )
        gateway_url: str = Field(GATEWAY, description="Where `webwell http` listens.")
        token: str = Field(
            "",
            description="From `webwell http --show-token`. Empty means the WEBWELL_TOKEN variable.",
            json_schema_extra={"input": {"type": "password"}},
        )

    def __init__(self) -> None:
        self.valves = self.Valves.model_validate({})

    async def inlet(
        self,
        body: dict[str, Any],
        __user__: dict[str, Any] | None = None,
        __event_emitter__: Emitter = None,
    ) -> dict[str, Any]:
        try:
            if self.valves.enabled:
                await _add_pages(self.valves, body, __event_emitter__)
        except Exception:
            # An exception here would fail the user's message.
            log.exception("Webwell could not add the linked pages")
        return body


def find_urls(text: str) -> list[str]:
    """The URLs in prose or Markdown, each once, without the punctuation around them."""
    urls = []
    for start, end in _spans(text):
        url = re.sub(r"\\([_*()~#&])", r"\1", text[start:end])
        if _host(url := url if "://" in url[:8] else f"https://{url}") not in ("", "www"):
            urls.append(url)
    return list(dict.fromkeys(urls))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    for _ in range(_MOST_SOUGHT):
        if not (found := _URL.search(text, position)):
            return
        url, start = found[0], found.start()
        before = text[max(start - 2, 0) : start]
        # A Markdown link's target is exact. An underscore ends a URL unless one opened it.
        if before != "](":
            url = (_RUN_ON.match(url) or found)[0]
            url = url.rstrip(".,;:!?'*~\\" + ("_" if before.endswith("_") else ""))
        yield start, (position := start + len(url))


def _without_urls(text: str) -> str:
    edges = [0, *(edge for span in _spans(text) for edge in span), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _host(url: str) -> str:
    try:
        # To a browser, and so to Webwell, a backslash ends the host.
        return httpx.URL(url.replace("\\", "/")).raw_host.decode().lower().strip(".")
    except (httpx.InvalidURL, ValueError):
        return ""


def _excluded(url: str, domains: str) -> bool:
    entries = (entry.rpartition("://")[2].lstrip("*.") for entry in re.split(r"[\s,;]+", domains))
    names = filter(None, (_host(f"http://{entry}") for entry in entries))
    return any(f".{_host(url)}".endswith(f".{name}") for name in names)


async def _add_pages(valves: Filter.Valves, body: dict[str, Any], emit: Emitter) -> None:
    from_user = [message for message in body.get("messages", []) if message.get("role") == "user"]
    message = from_user[-1] if from_user else {}
    content = message.get("content") or ""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    text = "\n".join(part["text"] for part in parts if part.get("type") == "text")
    wanted = [url for url in find_urls(text) if not _excluded(url, valves.excluded_domains)]
    if not (urls := wanted[: valves.max_urls]):
        return

    await _emit(emit, "status", description=f"Reading {', '.join(urls)}", done=False)
    query = " ".join(_without_urls(text).split())[:_LONGEST_QUERY]
    # Not through a proxy, which would see the token and cannot reach this machine's loopback.
    async with httpx.AsyncClient(timeout=60, trust_env=False) as client:
        replies = await asyncio.gather(*(_read(client, valves, url, query) for url in urls))

    blocks, problems = [], []
    for url, reply in zip(urls, replies, strict=True):
        if isinstance(reply, str):
            problems.append(reply)
            blocks.append(f"{url} could not be read: {reply}")
            continue
        blocks.append(reply["text"])
        page = reply["result"]
        source, name = page["final_url"], page["title"] or page["final_url"]
        await _emit(
            emit,
            "citation",
            source={"name": name, "url": source},
            document=[page["text"]],
            metadata=[{"source": source, "name": name}],
        )
    if len(wanted) > len(urls):
        blocks.insert(0, f"Only the first {len(urls)} of {len(wanted)} links were read.")
    added = "\n\n".join(["The pages that the user's message links to:", *blocks])
    first = valves.position == "before"
    if isinstance(content, str):
        message["content"] = f"{added}\n\n{content}" if first else f"{content}\n\n{added}"
    else:
        part = {"type": "text", "text": added}
        message["content"] = [part, *content] if first else [*content, part]
    summary = [f"Read {len(urls) - len(problems)} of {len(wanted)}.", *dict.fromkeys(problems)]
    await _emit(emit, "status", description=" ".join(summary), done=True)


async def _read(
    client: httpx.AsyncClient, valves: Filter.Valves, url: str, query: str
) -> dict[str, Any] | str:
    """The gateway's answer, or why there is none."""
    token = (valves.token or os.environ.get("WEBWELL_TOKEN", "")).strip()
    gateway = valves.gateway_url.strip().rstrip("/")
    try:
        response = await client.post(
            f"{gateway if '://' in gateway else 'http://' + gateway}/tools/research_url",
            params={"as": "both", "tools": "research_url"},
            headers={"Authorization": f"Bearer {token}".strip()},
            content=json.dumps({"url": url, "query": query, "max_chars": valves.max_chars}),
        )
        match response.json():
            case {"error": {"message": str(message)}}:
                return message
            case {"text": _, "result": {"final_url": final_url}} as reply:
                if _excluded(final_url, valves.excluded_domains):
                    return "It leads to an excluded domain."
                return dict(reply)
        problem = f"status {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        # Its name alone: its text can quote the token.
        problem = type(error).__name__
    return f"No Webwell gateway answers at {gateway} ({problem})."


async def _emit(emit: Emitter, kind: str, **data: Any) -> None:
    if emit:
        with suppress(Exception):
            await emit({"type": kind, "data": data})
