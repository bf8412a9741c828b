"""A tool's settings, and their form on the wire."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict

from callyard._connection.messages import Json
from callyard._connection.protocol import escape
from callyard._worker.schema import is_json

Duration = float | timedelta
"""A number is in seconds."""


@dataclass(frozen=True, kw_only=True)
class Poll:
    """Has a `read` tool asked for the outcome of an accepted call."""

    call: str
    succeeded: str
    """A CEL condition over `result` and `args`, as is `failed`."""
    failed: str | None = None
    args: Mapping[str, Any] | None = None
    """It may hold templates, such as `{"id": "{{ response.id }}"}`."""
    every: Duration = 30


@dataclass(frozen=True, kw_only=True)
class Callback:
    """Lets a handler return `Accepted`. The call then waits for a POST to `Call.callback`, a webhook or a poll."""

    expires: Duration = timedelta(hours=24)
    background: bool = False
    """Whether the conversation goes on meanwhile."""
    key: str | None = None
    """A CEL expression over `response` and `args`. A webhook trigger finds the call by its value."""
    poll: Poll | None = None


@with_config(ConfigDict(extra="forbid"))
class Settings(TypedDict, total=False):
    """The keywords of `tool`, which describes them."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    effect: Literal["read", "idempotent", "write"]
    summary: str
    untrusted: bool
    sensitive: Sequence[str]
    timeout: Duration
    queue_timeout: Duration
    attempts: Annotated[int, Field(ge=1, le=100)]
    backoff: Duration
    max_concurrent: Annotated[int, Field(ge=0)]
    calls_per_second: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    connection: str
    callback: Callback
    shorten: str


_SETTINGS = TypeAdapter(Settings)


def millis(setting: str, duration: Duration) -> int:
    """Round up, so that a short duration does not become none."""
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if not 0 <= seconds <= timedelta(days=365).total_seconds():
        raise ValueError(f"{setting} must be positive, and at most a year")
    return math.ceil(round(seconds * 1000, 6))


def on_the_wire(settings: Settings) -> Json:
    """Check the settings, and return the `tool` of a registration. The orchestrator fills in what is left out."""
    try:
        wire: Json = {"effect": "write", **_SETTINGS.validate_python(settings)}
    except ValidationError as error:
        fault = error.errors()[0]
        problem = "there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise ValueError(f"{fault['loc'][0]}: {problem}") from None
    name = wire["name"]
    if (
        not name.isprintable()
        or set(name) & set("*?[\\")
        or not 0 < len(name.encode()) <= 128
        or len(escape(name)) > 240
    ):
        raise ValueError("a name is 1 to 128 printable characters (fewer outside ASCII), and has none of * ? [ \\")
    for setting in ("timeout", "queue_timeout", "backoff"):
        if setting in wire:
            wire[f"{setting}_ms"] = millis(setting, wire.pop(setting))
    if callback := wire.get("callback"):
        wire["callback"] = _with_millis(callback, "expires")
        if callback.poll:
            wire["callback"]["poll"] = _with_millis(callback.poll, "every")
    wire = dict(to_jsonable_python(wire, fallback=dict))
    if unfit := [setting for setting, value in wire.items() if not is_json(value)]:
        raise ValueError(f"{unfit[0]}: JSON has no infinity and no NaN")
    return wire


def _with_millis(settings: Callback | Poll, duration: str) -> Json:
    wire = {name: value for name, value in vars(settings).items() if value is not None}
    wire[f"{duration}_ms"] = millis(duration, wire.pop(duration))
    return wire
