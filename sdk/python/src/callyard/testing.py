"""Runs a tool in a test, with no servers and no model: through its schema, and the worker's own rules for outcomes."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from typing import Any, Literal

from jsonschema import Draft202012Validator, FormatChecker, ValidationError, validators

from callyard._connection.messages import Report
from callyard._connection.protocol import MAX_RESULT_BYTES, fill_in
from callyard._worker import exact_json
from callyard._worker.call import Call, Controls
from callyard._worker.execution import Execution
from callyard._worker.files import File, Files
from callyard._worker.tool import Tool

__all__ = ["Error", "Result", "run", "run_async", "value"]

_Arguments = Mapping[str, object] | str | None
_formats = FormatChecker()


@_formats.checks("date-time", ValueError)
def _has_time_zone(text: object) -> bool:
    return not isinstance(text, str) or datetime.fromisoformat(text.upper()).tzinfo is not None


@_formats.checks("time", ValueError)
def _is_time_with_zone(text: object) -> bool:
    return not isinstance(text, str) or _has_time_zone(f"2000-01-01T{text}")


def _multiple_of(validator: Any, step: float, number: object, schema: object) -> Iterator[ValidationError]:
    """As exact as the orchestrator: in floats, 19.99 is no multiple of 0.01."""
    if validator.is_type(number, "number") and Fraction(str(number)) % Fraction(str(step)):
        yield ValidationError(f"{number} is not a multiple of {step}")


_Validator = validators.extend(Draft202012Validator, {"multipleOf": _multiple_of})  # type: ignore[no-untyped-call]


@dataclass(frozen=True)
class Error:
    """What the model would be told."""

    code: str
    message: str


@dataclass(frozen=True)
class Result:
    """How one attempt has ended."""

    outcome: Literal["succeeded", "accepted", "failed", "no_effect", "unknown"]
    value: Any = None
    """The result, or the response of an accepted call, read back from its JSON."""
    error: Error | None = None
    detail: str = ""
    """What only the record would hold, such as a traceback."""
    retry_after: float = 0
    """In seconds."""
    progress: list[str] = field(default_factory=list)
    files: dict[str, File] = field(default_factory=dict)
    """Those of the result, by the ids that stand for them in `value`."""
    token_refused: bool = False
    """Whether the handler has raised `TokenRefused`."""


def run(tool: Callable[..., Any], arguments: _Arguments = None, *, call: Call | None = None) -> Result:
    """Make one attempt, by default the first at a new call.

    The arguments are JSON text, or a mapping, which may hold a `File`. If they fail the schema they never reach the
    handler: the outcome is "failed", with the code "invalid_arguments".
    """
    return asyncio.run(run_async(tool, arguments, call=call))


def value(tool: Callable[..., Any], arguments: _Arguments = None, *, call: Call | None = None) -> Any:
    """The value of an attempt that must succeed."""
    result = run(tool, arguments, call=call)
    if result.outcome != "succeeded":
        raise AssertionError(f"the attempt's outcome is {result.outcome}: {result.error}\n{result.detail}")
    return result.value


async def run_async(tool: Callable[..., Any], arguments: _Arguments = None, *, call: Call | None = None) -> Result:
    """`run` for an async test. An async handler runs on the test's own event loop."""
    found, given = Tool.of(tool), Files()
    parsed = exact_json.loads(arguments if isinstance(arguments, str) else exact_json.dumps(arguments or {}, given))
    validator = _Validator(found.definition["parameters"], format_checker=_formats)
    faults = sorted(f"/{'/'.join(map(str, e.absolute_path))}: {e.message}" for e in validator.iter_errors(parsed))
    if faults:
        return Result("failed", error=Error("invalid_arguments", "\n".join(faults)))
    progress: list[str] = []
    timeout = (found.definition.get("timeout_ms") or 30_000) / 1000
    controls = Controls(timeout, time.monotonic() + timeout, files=Files(given.attached), on_progress=progress.append)
    call = replace(call or Call(), tool=found.name, _controls=controls)
    if found.definition.get("connection") and call.access_token is None:
        call = replace(call, access_token="test-access-token")
    execution = Execution(found, call, parsed)
    if found.is_async:
        return _read(await asyncio.create_task(execution.run_async()), progress)
    return _read(await asyncio.to_thread(execution.run, asyncio.get_running_loop()), progress)


def _read(report: Report, progress: list[str]) -> Result:
    finish, text, files = report.finish, report.result or b"null", {}
    if size := finish.get("dropped_bytes"):
        raise AssertionError(f"the result has {size} bytes, and the limit is {MAX_RESULT_BYTES}")
    for index, (placeholder, file) in enumerate(report.files.items()):
        files[id := f"file_result_{index}"] = File(file.name, file.data, file.content_type)
        text = fill_in(text, placeholder, id)
    return Result(
        outcome="accepted" if finish.get("accepted") else finish["outcome"],
        value=exact_json.loads(text),
        error=Error(**finish["error"]) if "error" in finish else None,
        detail=finish.get("detail", ""),
        retry_after=finish.get("retry_after_ms", 0) / 1000,
        progress=progress,
        files=files,
        token_refused=finish.get("token_refused", False),
    )
