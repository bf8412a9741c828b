"""Plays a person at the official MCP client, who signs in and replies to dialogs. Each line of JSON in is one call."""

import asyncio
import json
import sys
from typing import Any

import httpx2
from mcp import Client, types
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

pages: list[asyncio.Task[None]] = []


def say(**line: object) -> None:
    print(json.dumps(line), flush=True)


async def browse(url: str) -> None:
    async with httpx2.AsyncClient(follow_redirects=True) as browser:
        await browser.get(url)


async def open_url(url: str) -> None:
    pages.append(asyncio.create_task(browse(url)))


async def obey(order: dict[str, Any]) -> None:
    async def reply(context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
        say(text=params.message)
        return types.ElicitResult(**order["replies"].pop(0))

    async with (
        httpx2.AsyncClient(auth=BrowserAuth("test", open_url=open_url), timeout=None) as http,
        Client(
            streamable_http_client(order["url"], http_client=http), mode=order["mode"], elicitation_callback=reply
        ) as client,
    ):
        result = await client.call_tool(order["tool"], {})
    text = "".join(part.text for part in result.content if part.type == "text")
    say(done=True, text=text, failed=result.is_error)


async def main() -> None:
    while line := await asyncio.to_thread(sys.stdin.readline):
        await obey(json.loads(line))


asyncio.run(main())
