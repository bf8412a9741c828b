"""Drives the official MCP client for the tests: a line of JSON in, and lines of JSON out until one is done."""

import asyncio
import json
import sys
from typing import Any

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client


def say(**line: object) -> None:
    print(json.dumps(line), flush=True)


async def tell_progress(progress: float, total: float | None, message: str | None) -> None:
    say(text=message)


async def obey(client: Client, order: dict[str, Any]) -> None:
    try:
        if "tool" in order:
            result = await client.call_tool(order["tool"], order["arguments"], progress_callback=tell_progress)
            text = "".join(part.text for part in result.content if part.type == "text")
            say(done=True, text=text, structured=result.structured_content, failed=result.is_error)
        else:
            tools = (await client.list_tools()).tools
            say(done=True, structured={tool.name: tool.model_dump(by_alias=True, exclude_none=True) for tool in tools})
    except MCPError as error:
        say(done=True, text=error.message, status=error.code)


async def main() -> None:
    while line := await asyncio.to_thread(sys.stdin.readline):
        order = json.loads(line)
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {order['key']}"}, timeout=None) as http,
            Client(streamable_http_client(order["url"], http_client=http), mode=order["mode"]) as client,
        ):
            await obey(client, order)


asyncio.run(main())
