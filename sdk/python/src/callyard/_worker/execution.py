"""Runs a handler once, and says what is known of the outcome. The worker and the test helper both use it."""

import asyncio
import inspect
import logging
import time
import traceback
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from callyard._connection.messages import Json, Report
from callyard._connection.protocol import MAX_RESULT_BYTES, clip, failure, fill_in, left_out
from callyard._worker import exact_json, tracing
from callyard._worker.call import CURRENT, Call
from callyard._worker.logs import log
from callyard._worker.masking import hide_in_file, hide_in_json, hide_secrets, mask
from callyard._worker.outcomes import Accepted, Fail, Retry, TokenRefused
from callyard._worker.tool import Tool

MAX_MESSAGE_BYTES = 16 << 10
_NO_TOKEN = (
    'The tool did not run: it needs the user\'s token for the connection "{}", and the orchestrator gave none. '
    "The orchestrator may be of a release without connections."
)


class _InvalidArguments(Exception):
    """The arguments fit the schema, but a validator refuses them."""


class Execution:
    def __init__(
        self,
        tool: Tool,
        call: Call,
        arguments: object,
        *,
        token: str = "",
        sensitive: Collection[str] = (),
        trace: Mapping[str, str] | None = None,
    ) -> None:
        self.tool, self.call, self._arguments = tool, call, arguments
        self._token, self._trace = token, trace or {}
        self._sensitive = {*sensitive, *tool.definition.get("sensitive", ())}
        # A copy, since the handler may change what it is given.
        self._quoted = deepcopy(arguments) if self._sensitive else arguments
        self._interrupt: Callable[[], object] = lambda: None
        self._report = Report(token, {})

    def stop(self) -> None:
        """Ask the handler to end. Any thread may."""
        self.call._controls.stopped.set()
        self._interrupt()

    def run(self, loop: asyncio.AbstractEventLoop) -> Report:
        """Run a sync handler in this thread. Nothing can interrupt it, and what it returns late still counts."""
        with self._attempt():
            result = self._call_handler()
            if inspect.isawaitable(result):  # a sync decorator has hidden an async function
                result = asyncio.run_coroutine_threadsafe(self._wait_for(result), loop).result()
            self._succeed(result)
        return self._report

    async def run_async(self) -> Report:
        """Run an async handler. This needs a task of its own, which a stop or the time-out cancels."""
        with self._attempt():
            self._succeed(await self._wait_for(self._call_handler()))
        return self._report

    async def _wait_for(self, result: Awaitable[object]) -> object:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task

        def cancel() -> None:
            if not task.cancelling():  # a second time would cut its clean-up short
                task.cancel()

        self._interrupt = lambda: loop.call_soon_threadsafe(cancel)
        timer = loop.call_later(0 if self.call.cancelled else self.call.time_left, cancel)
        try:
            return await result
        finally:
            timer.cancel()

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        """Turn whatever the block raises into a report."""
        CURRENT.set(self.call)
        with tracing.span(self.call, self._trace) as span:
            try:
                yield
            except BaseException as error:
                self._report = self._judge(error)
            tracing.describe(span, self._report, self._quoted, self._mask)

    def _hide(self, text: str) -> str:
        return hide_secrets(text, self.call.access_token)

    def _mask(self, text: str) -> str:
        return mask(self._hide(text), self._quoted, self._sensitive)

    def _call_handler(self) -> Any:
        if (connection := self.tool.definition.get("connection")) and not self.call.access_token:
            raise Retry(_NO_TOKEN.format(connection))
        try:
            keywords = self.tool.signature.convert(self._arguments, self.call._controls.files)
        except ValidationError as error:
            faults = (f"/{'/'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise _InvalidArguments("\n".join(faults)) from None
        keywords |= dict.fromkeys(self.tool.signature.call_parameters, self.call)
        return self.tool.function(**keywords)

    def _succeed(self, result: object) -> None:
        if isinstance(result, BaseException):
            raise result
        self._report = self._success(result, {"outcome": "succeeded"})

    def _success(self, result: object, finish: Json) -> Report:
        files = self.call._controls.files
        text = exact_json.dumps(result, files)
        size = len(result.encode(errors="replace") if isinstance(result, str) else text)
        if size > MAX_RESULT_BYTES:
            return Report(self._token, finish | {"dropped_bytes": size})
        text = hide_in_json(text, self.call.access_token)
        attached = {id: hide_in_file(file, self.call.access_token) for id, file in files.attached.items()}
        if not finish.get("accepted"):
            return Report(self._token, finish, text, attached)
        for placeholder, file in attached.items():
            text = fill_in(text, placeholder, left_out(file, "the call was only accepted"))
        return Report(self._token, finish, text)

    def _judge(self, error: BaseException) -> Report:
        try:
            if isinstance(error, Accepted):
                return self._success(error.response, {"outcome": "succeeded", "accepted": True})
            if isinstance(error, Fail | Retry | _InvalidArguments):
                return Report(self._token, self._definite(error))
        except Exception as unreadable:
            error = unreadable
        return Report(self._token, self._unknown(error))

    def _definite(self, error: Exception) -> Json:
        message = clip(self._hide(str(error)), MAX_MESSAGE_BYTES)
        if isinstance(error, TokenRefused) and self.call.access_token:
            return failure("no_effect", message) | {"token_refused": True}
        if isinstance(error, Retry):
            return failure("no_effect", message) | {"retry_after_ms": error.after_ms}
        if isinstance(error, Fail):
            return failure("failed", message)
        # The failure of a repeat must not end a call whose first attempt may have had the effect.
        repeat = self.tool.definition["effect"] == "idempotent" and self.call.attempt > 1
        return failure("no_effect" if repeat else "failed", message, "invalid_arguments")

    def _unknown(self, error: BaseException) -> Json:
        # A timer may fire a moment early.
        if self.call._controls.deadline - time.monotonic() < 0.02:
            finish = failure("unknown", f"The call timed out after {self.call._controls.timeout:g}s.", "timeout")
        elif self.call.cancelled:
            finish = failure("unknown", "The attempt was stopped.", "cancelled")
        else:
            finish = failure("unknown", "The tool ran into an internal error.")
        # The exception comes first, since a long detail loses its end.
        detail = "".join([*traceback.format_exception_only(error), "\n", *traceback.format_exception(error)])
        log(
            logging.WARNING,
            "an attempt ended without a definite outcome",
            tool=self.tool.name,
            call=self.call.id,
            attempt=self.call.attempt,
            code=finish["error"]["code"],
            detail=clip(self._mask(detail), MAX_MESSAGE_BYTES),
        )
        return finish | {"detail": clip(self._hide(detail), MAX_MESSAGE_BYTES)}
