"""
title: Webwell
description: Search the web and read pages through the Webwell gateway.
license: MIT
"""

import json
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Literal

import httpx
from pydantic import BaseModel, Field

GATEWAY = "http://127.0.0.1:17380"
TOOLS = "web_search,research_url,browse_url,extract_links"

Emitter = Callable[[dict[str, Any]], Awaitable[None]] | None


class Tools:
    class Valves(BaseModel):
        gateway_url: str = Field(GATEWAY, description="Where `webwell http` listens.")
        token: str = Field(
            "",
            description="From `webwell http --show-token`. Empty means the WEBWELL_TOKEN variable.",
            json_schema_extra={"input": {"type": "password"}},
        )
        max_chars: int = Field(16_000, ge=1, description="Most characters in one answer.")
        output: Literal["text", "json"] = Field("text", description="What the model is given.")

    def __init__(self) -> None:
        self.valves = self.Valves.model_validate({})

    async def web_search(self, query: str, read: int = 3, __event_emitter__: Emitter = None) -> str:
        """
        Use first to find pages on a topic, then answer from them and cite their URLs.

        :param query: What to search for
        :param read: How many of the top results to read, 0 to 10
        """
        arguments = {"query": query, "read": read, "max_chars": self.valves.max_chars}
        return await _call(self.valves, __event_emitter__, "web_search", arguments)

    async def research_url(
        self, url: str, query: str = "", __event_emitter__: Emitter = None
    ) -> str:
        """
        Use to read a web page or PDF, then answer and cite its URL. For a long page give query.

        :param url: The page's address
        :param query: What you want to find
        """
        arguments = {"url": url, "query": query, "max_chars": self.valves.max_chars}
        return await _call(self.valves, __event_emitter__, "research_url", arguments)

    async def browse_url(
        self,
        url: str,
        section: str = "",
        grep_pattern: str = "",
        offset: int = 0,
        __event_emitter__: Emitter = None,
    ) -> str:
        """
        Use when research_url left out text you need, then cite the URL.

        :param url: The page's address
        :param section: A heading; returns that section
        :param grep_pattern: A regex; returns matching lines
        :param offset: Where the last part said to go on
        """
        arguments = {
            "url": url,
            "section": section,
            "grep_pattern": grep_pattern,
            "offset": offset,
            "max_chars": self.valves.max_chars,
        }
        return await _call(self.valves, __event_emitter__, "browse_url", arguments)

    async def extract_links(
        self, url: str, pattern: str = "", max_links: int = 100, __event_emitter__: Emitter = None
    ) -> str:
        """
        Use to list the links on a page, then read one with research_url.

        :param url: The page's address
        :param pattern: A regex on the link's URL or text
        :param max_links: Most links to list
        """
        arguments = {"url": url, "pattern": pattern, "max_links": max_links}
        return await _call(self.valves, __event_emitter__, "extract_links", arguments)


# These stand outside the class, whose methods Open WebUI offers to the model.
async def _call(valves: Tools.Valves, emit: Emitter, tool: str, arguments: dict[str, Any]) -> str:
    searching = tool == "web_search"
    subject = arguments["query" if searching else "url"]
    doing = f"Searching for {subject}" if searching else f"Reading {subject}"
    await _emit(emit, "status", description=doing, done=False)
    reply = await _post(valves, tool, arguments)
    if error := reply.get("error"):
        await _emit(emit, "status", description=f"Webwell: {error['message']}", done=True)
        if valves.output == "json":
            return json.dumps(reply, ensure_ascii=False)
        return f"Error ({error['code']}): {error['message']}\nHint: {error['hint']}"

    result = reply["result"]
    for source in result.get("results", [result]):
        if text := source.get("text") or source.get("snippet"):
            url = source.get("final_url") or source["url"]
            name = source["title"] or url
            await _emit(
                emit,
                "citation",
                source={"name": name, "url": url},
                document=[text],
                metadata=[{"source": url, "name": name}],
            )
    done = f"Searched for {subject}" if searching else f"Read {subject}"
    await _emit(emit, "status", description=done, done=True)
    return json.dumps(result, ensure_ascii=False) if valves.output == "json" else str(reply["text"])


async def _post(valves: Tools.Valves, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    token = (valves.token or os.environ.get("WEBWELL_TOKEN", "")).strip()
    gateway = valves.gateway_url.strip().rstrip("/")
    try:
        # Not through a proxy, which would see the token and cannot reach this machine's loopback.
        async with httpx.AsyncClient(timeout=60, trust_env=False) as client:
            response = await client.post(
                f"{gateway if '://' in gateway else 'http://' + gateway}/tools/{tool}",
                params={"as": "both", "tools": TOOLS},
                headers={"Authorization": f"Bearer {token}".strip()},
                content=json.dumps(arguments),
            )
        match response.json():
            case {"text": _, "result": _} | {
                "error": {"code": _, "message": _, "hint": _}
            } as reply:
                return dict(reply)
        problem = f"status {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        # Its name alone: its text can quote the token.
        problem = type(error).__name__
    return {
        "error": {
            "code": "daemon_unavailable",
            "message": f"No Webwell gateway answers at {gateway} ({problem}).",
            "hint": "Do not retry. Tell the user to run `webwell http` and check the valves.",
        }
    }


async def _emit(emit: Emitter, kind: str, **data: Any) -> None:
    if emit:
        with suppress(Exception):
            await emit({"type": kind, "data": data})
