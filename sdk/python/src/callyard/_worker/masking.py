"""Keeps sensitive arguments, the user's token and the secrets of callbacks' URLs out of what a worker says."""

import json
import re
from base64 import b64encode
from collections.abc import Collection, Iterator
from dataclasses import replace
from decimal import Decimal
from urllib.parse import quote, quote_plus

from callyard._connection.messages import FileData

MASK = "[masked]"
# A shorter text occurs by chance, and hiding it would spoil results.
MIN_TOKEN_LENGTH = 4


def hide_secrets(text: str, token: str | None) -> str:
    """No encoding of a URL or of JSON changes the characters of a callback's secret. A token has several spellings."""
    for spelling in _token_spellings(token):
        text = text.replace(spelling, "[secret]")
    return re.sub(r"cycb_[0-9a-f]{40}", "[secret]", text)


def hide_in_json(encoded: bytes, token: str | None) -> bytes:
    if not token and b"cycb_" not in encoded:
        return encoded
    text = encoded.decode()
    if (hidden := hide_secrets(text, token)) == text:
        return encoded
    try:
        json.loads(hidden, parse_int=str)
    except ValueError:  # a token of digits stood in a number
        hidden = json.dumps(hidden)
    return hidden.encode()


def hide_in_file(file: FileData, token: str | None) -> FileData:
    """Content that is not text would be spoilt."""
    if not token:
        return file
    data = file.data
    if b"\0" not in data:
        data = hide_secrets(data.decode(errors="surrogateescape"), token).encode(errors="surrogateescape")
    return replace(file, name=hide_secrets(file.name, token), data=data)


def _token_spellings(token: str | None) -> list[str]:
    """Longest first, since one may start with another."""
    if not token or len(token) < MIN_TOKEN_LENGTH:
        return []
    once = {*_spellings(token), token.replace("/", "\\/"), b64encode(token.encode()).decode().rstrip("=")}
    # A result is JSON, whose strings may hold any of those.
    return sorted(once | {json.dumps(text, ensure_ascii=False)[1:-1] for text in once}, key=len, reverse=True)


def mask(text: str, arguments: object, sensitive: Collection[str]) -> str:
    """Mask the values of the members that have one of the names, at any depth, wherever the text quotes them."""
    quotes = {written for value in _values(arguments, sensitive, False) for written in _spellings(value) if written}
    if not quotes:
        return text
    return re.sub("|".join(map(re.escape, sorted(quotes, key=len, reverse=True))), MASK, text)


def _values(value: object, sensitive: Collection[str], hidden: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _values(member, sensitive, hidden or name in sensitive)
    elif isinstance(value, list):
        for item in value:
            yield from _values(item, sensitive, hidden)
    elif hidden and value is not None and not isinstance(value, bool):
        yield str(Decimal(value) if isinstance(value, int) else value)
        if isinstance(value, float):
            yield repr(value)


def _spellings(value: str) -> list[str]:
    quoted = [repr(value), repr(value.encode())[1:], json.dumps(value), json.dumps(value, ensure_ascii=False)]
    return [value, quote(value), quote_plus(value), *(text[1:-1] for text in quoted)]
