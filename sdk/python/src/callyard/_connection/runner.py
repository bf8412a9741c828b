"""Serves one tool. Each has its own slots, so a backlog on one tool delays no other."""

import asyncio
import json
import logging
import secrets
import time
from contextlib import suppress

from nats.aio.msg import Msg

from callyard._connection.attempt import Attempt
from callyard._connection.handlers import Handlers
from callyard._connection.messages import Json
from callyard._connection.protocol import GRACE, REGISTER_EVERY, RESEND_AFTER, RETRY_PAUSE, not_begun
from callyard._connection.requests import Refused, Requests


class ToolRunner:
    def __init__(self, definition: Json, worker: str, slots: int, requests: Requests, handlers: Handlers) -> None:
        self._definition, self._worker, self._requests, self._handlers = definition, worker, requests, handlers
        self._tool = requests.tool
        self._version = 0
        self._slots = asyncio.Semaphore(slots)
        # Ends a pause early, when the tool's limit may have been our own call.
        self._freed = asyncio.Event()
        self._tasks = asyncio.TaskGroup()

    async def register_only(self) -> None:
        async with self._handlers.until_draining():
            await self._register_first()
            await self._register(leaving=True)
        self._handlers.log(logging.INFO, "registered", tool=self._tool, version=self._version)

    async def serve(self) -> None:
        """Return once the worker has drained, and every outcome is confirmed."""
        async with self._handlers.until_draining():
            await self._register_first()
        self._handlers.log(logging.INFO, "serving", tool=self._tool, version=self._version)
        # Starts overlap, unless the tool has a limit: its calls go one by one, in their order.
        in_order = self._definition.get("max_concurrent") or self._definition.get("calls_per_second")
        async with self._tasks:
            self._tasks.create_task(self._stay_registered())
            while offer := await self._next_offer():
                taking = self._tasks.create_task(self._take(offer))
                if in_order:
                    await taking

    async def _register(self, leaving: bool = False) -> None:
        request = {"worker": self._worker, "tool": self._definition, "leaving": leaving}
        self._version = (await self._requests.ask("register", request)).ok["version"]

    async def _register_first(self) -> None:
        slow = asyncio.get_running_loop().call_later(
            REGISTER_EVERY, lambda: self._handlers.log(logging.WARNING, "waiting for an orchestrator", tool=self._tool)
        )
        try:
            await self._register()
        except Refused as refusal:
            raise Refused(f"registering {self._tool}: {refusal}") from None
        finally:
            slow.cancel()

    async def _stay_registered(self) -> None:
        with suppress(TimeoutError):
            async with self._handlers.until_draining():
                while True:
                    await asyncio.sleep(REGISTER_EVERY)
                    try:
                        await self._register()
                    except Refused as error:
                        message = "the orchestrator refuses the tool"
                        self._handlers.log(logging.ERROR, message, tool=self._tool, error=str(error))
        # If this does not arrive, the orchestrator soon notices the silence.
        with suppress(TimeoutError, Refused):
            async with asyncio.timeout(RESEND_AFTER):
                await self._register(leaving=True)

    async def _next_offer(self) -> Msg | None:
        """Take a slot and an offer that the handlers could begin now. There is none once the worker drains."""
        offer = None
        with suppress(TimeoutError):
            async with self._handlers.until_draining():
                await self._slots.acquire()
                while not self._handlers.draining:
                    if offer := await self._requests.pull():
                        with suppress(TimeoutError):
                            async with asyncio.timeout(RESEND_AFTER):
                                await self._handlers.ready(self._tool)
                            return offer
                        await self._requests.settle(offer, "-NAK")
                        offer = None
                        await self._handlers.ready(self._tool)
        if offer:
            await self._requests.settle(offer, "-NAK")
        return None

    async def _take(self, offer: Msg) -> None:
        """Ask to start an offer. Its slot goes to the attempt, or is given back."""
        try:
            queued = json.loads(offer.data)
            claim = {"call": queued["call"], "attempt": queued["attempt"], "token": secrets.token_hex(16)}
        except (ValueError, KeyError, TypeError) as error:
            self._handlers.log(logging.ERROR, "dropping a malformed offer", tool=self._tool, error=repr(error))
            await self._requests.settle(offer, "+TERM")
            self._slots.release()
            return
        start = claim | {"worker": self._worker, "version": self._version, "sandboxes": True}
        attempt = Attempt(claim, start, offer.headers or {}, self._requests, self._handlers)
        asked = time.monotonic()
        started = await attempt.start()
        if started.get("action") == "run":
            await self._requests.settle(offer, "+ACK")
            self._tasks.create_task(self._run(attempt))
            return
        if not started or time.monotonic() - asked >= RESEND_AFTER:
            # An earlier copy may have been granted, and its answer lost.
            self._tasks.create_task(self._report_not_begun(claim))
        await self._decline(offer, started)
        self._slots.release()

    async def _run(self, attempt: Attempt) -> None:
        await attempt.run()
        self._slots.release()
        self._freed.set()

    async def _report_not_begun(self, claim: Json) -> None:
        with suppress(TimeoutError, Refused):
            async with self._handlers.until_draining(GRACE):
                await self._requests.ask("finish", claim | not_begun())

    async def _decline(self, offer: Msg, started: Json) -> None:
        delay = started.get("delay_ms", 0) / 1000
        if started.get("action") == "skip":
            await self._requests.settle(offer, "+ACK")
        elif started.get("busy"):
            # The offer keeps its place at the head of the queue, and this worker waits instead.
            await self._requests.settle(offer, "-NAK")
            with suppress(TimeoutError):
                async with self._handlers.until_draining(), asyncio.timeout(delay):
                    await self._freed.wait()
            self._freed.clear()
        else:
            await self._requests.settle(offer, f'-NAK {{"delay":{round(max(delay, RETRY_PAUSE) * 1e9)}}}')
