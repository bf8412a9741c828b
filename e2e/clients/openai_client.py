"""Drives OpenAI's Python client for the tests: a line of JSON in, and lines of JSON out until one is done."""

import json
import sys
from typing import Any

import openai
from openai.types.chat import ChatCompletion, ChatCompletionChunk


def say(**line: object) -> None:
    print(json.dumps(line), flush=True)


def stream(client: openai.OpenAI, body: dict[str, Any]) -> ChatCompletion:
    with client.chat.completions.stream(**body) as events:
        for event in events:
            if event.type == "chunk":
                ChatCompletionChunk.model_validate(event.chunk.to_dict())
            elif event.type == "content.delta" and event.delta:
                say(text=event.delta)
        return events.get_final_completion()


def obey(client: openai.OpenAI, order: dict[str, Any]) -> None:
    if "body" not in order:
        say(done=True, text=" ".join(model.id for model in client.models.list()))
        return
    if order.get("stream"):
        completion = stream(client, order["body"])
    else:
        completion = ChatCompletion.model_validate(client.chat.completions.create(**order["body"]).to_dict())
    message = completion.choices[0].message
    say(
        done=True,
        text=message.content,
        message=message.model_dump(),
        tokens=completion.usage and completion.usage.total_tokens,
        callyard=completion.to_dict()["callyard"],
    )


def main() -> None:
    for line in sys.stdin:
        order = json.loads(line)
        try:
            with openai.OpenAI(base_url=order["url"], api_key=order["key"]) as client:
                obey(client, order)
        except openai.APIError as error:
            say(done=True, text=error.message, code=error.code, status=getattr(error, "status_code", None))


main()
