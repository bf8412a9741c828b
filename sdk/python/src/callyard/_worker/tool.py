"""The decorator that makes a tool of a function."""

import functools
import inspect
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar, Unpack, cast, overload

from callyard._connection.messages import Json
from callyard._worker.settings import Settings, on_the_wire
from callyard._worker.signature import Signature

Function = TypeVar("Function", bound=Callable[..., Any])

_ATTRIBUTE = "__callyard_tool__"


@dataclass(frozen=True)
class Tool:
    name: str
    definition: Json
    signature: Signature
    function: Callable[..., Any]

    @property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.function)

    @staticmethod
    def of(function: Callable[..., Any]) -> "Tool":
        """The tool runs the very function that is given, with its instance and any decorators above `@tool`."""
        found = getattr(function, _ATTRIBUTE, None)
        if not isinstance(found, Tool):
            raise TypeError(f"{getattr(function, '__name__', function)!r} is not a tool; decorate it with @tool")
        if found.signature.is_method and not inspect.ismethod(function):
            raise TypeError(f"tool {found.name!r} is a method; give it as instance.{function.__name__}")
        return replace(found, function=function)


@overload
def tool(function: Function, /, **settings: Unpack[Settings]) -> Function: ...
@overload
def tool(**settings: Unpack[Settings]) -> Callable[[Function], Function]: ...
def tool(
    function: Function | None = None, /, **settings: Unpack[Settings]
) -> Function | Callable[[Function], Function]:
    """Make a tool of a function, sync or async, which you can still call as before.

    Raise `Fail` or `Retry` to say what became of an attempt. Any other exception leaves that open: a read or an
    idempotent tool is tried again, a write waits for a person, and the model does not read the exception's text.

    A duration is a timedelta, or a number of seconds.

    Args:
        name: By default, the function's.
        description: What the model reads. By default, the docstring.
        parameters: A JSON Schema of your own, in place of the one that the signature gives.
        effect: "read", "idempotent", or by default "write".
        summary: What an approver reads, such as "Refund {amount} EUR on order {order}".
        untrusted: Whether results may hold a stranger's words.
        sensitive: The arguments that are masked in logs, spans and webhooks.
        timeout: How long one attempt may run; 30 seconds by default.
        queue_timeout: How long an attempt may wait for a worker; 24 hours by default.
        attempts: How many attempts a call gets; 3 by default.
        backoff: The pause before the second attempt, which then doubles; half a second by default.
        max_concurrent: How many calls may run at once, across all workers.
        calls_per_second: How many calls may start in a second, across all workers.
        connection: An outside service in the orchestrator's file. Each call then has the user's `Call.access_token`.
        callback: Lets the tool accept a call, and finish it later.
        shorten: A CEL expression over `result` and `args`, whose value a model reads in place of the result.
    """
    # An annotation that is a string may name a type that is local to the caller.
    scope = sys._getframe(1).f_locals
    if function is None:
        return lambda function: _decorate(function, settings, scope)
    return _decorate(function, settings, scope)


def _decorate(function: Function, settings: Settings, scope: Mapping[str, Any]) -> Function:
    if not (inspect.isfunction(original := inspect.unwrap(function)) or inspect.ismethod(original)):
        raise TypeError(f"@tool takes a function or a method, and settings by keyword, but got {function!r}")
    name = settings.get("name", function.__name__)
    try:
        if name == "<lambda>":
            raise TypeError("a lambda needs a name")
        signature = Signature(function, scope, own_schema="parameters" in settings)
        derived: Settings = {"name": name, "description": signature.description, "parameters": signature.schema}
        definition = on_the_wire(derived | settings)
    except TypeError as error:
        raise TypeError(f"tool {name!r}: {error}") from None
    except ValueError as error:
        raise ValueError(f"tool {name!r}: {error}") from None
    _check_summary(definition)
    marked = _wrap(function)
    setattr(marked, _ATTRIBUTE, Tool(name, definition, signature, marked))
    return cast(Function, marked)


def _wrap(function: Callable[..., Any]) -> Callable[..., Any]:
    """A new function bears the mark, so that one function can be several tools."""

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await function(*args, **kwargs)

    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    return functools.update_wrapper(call_async if inspect.iscoroutinefunction(function) else call, function)


def _check_summary(definition: Json) -> None:
    if definition["parameters"].get("additionalProperties") is not False:
        return
    names = list(definition["parameters"].get("properties", {}))
    for written in re.findall(r"\{([^{}]+)\}", definition.get("summary", "")):
        if written not in names and not written.startswith(("facts.", "totals.")):
            mistake = f'{{{written}}} in its summary would show as "(none)"; its arguments are {names}'
            warnings.warn(f"tool {definition['name']!r}: {mistake}", stacklevel=4)
