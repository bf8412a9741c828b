"""Starts the connection's process, and runs the attempts that it asks for."""

import asyncio
import contextvars
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from callyard._connection import messages
from callyard._connection.messages import Drain, Fatal, Log, Probe, Progress, Report, Run, Setup, Stop, TooLate
from callyard._connection.protocol import failure
from callyard._worker import exact_json
from callyard._worker.call import Call, Controls
from callyard._worker.execution import Execution
from callyard._worker.files import Files
from callyard._worker.logs import log
from callyard._worker.tool import Tool

# Unlike multiprocessing, this neither forks nor imports the user's program again. A terminal and a service manager
# signal both processes, and this one must stay until the last report.
_CONNECTION = """# callyard: a worker's connection to NATS
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from callyard._connection.main import main
main()"""


class Dispatcher:
    """Sync handlers run in threads, and async ones on the loop that made the dispatcher.

    A thread of its own reads the pipe, so a blocked loop holds up neither a stop nor the sync handlers.
    """

    def __init__(self, tools: Mapping[str, Tool], setup: Setup) -> None:
        self.fatal = ""
        self._tools, self._loop, self._context = tools, asyncio.get_running_loop(), contextvars.copy_context()
        self._threads = ThreadPoolExecutor(setup.options.concurrency * len(tools), "callyard-handler")
        self._running: dict[str, tuple[Execution, Future[None]]] = {}
        self._writing = threading.Lock()
        path = [*map(os.fspath, sys.path), str(Path(__file__).parents[2])]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-S", "-c", _CONNECTION, *path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.ended: asyncio.Future[int] = self._loop.create_future()
        """The connection's exit code, once no handler runs either."""
        self.send(setup)
        threading.Thread(target=self._read, name="callyard-dispatcher", daemon=True).start()

    def send(self, message: object) -> None:
        assert self._process.stdin
        with self._writing:
            messages.write(self._process.stdin, message)

    def kill(self) -> None:
        self._process.kill()

    def _read(self) -> None:
        assert self._process.stdin and self._process.stdout
        try:
            for message in messages.read(self._process.stdout):
                self._receive(message)
        finally:
            with self._writing, suppress(OSError):
                self._process.stdin.close()  # which ends the process, if it has not ended
            self._process.stdout.close()
            code = self._process.wait()
            # Their leases will lapse, and their reports cannot be sent.
            orphans = list(self._running.values())
            with suppress(RuntimeError):  # the loop is closed
                for execution, _ in orphans:
                    execution.stop()
                wait([done for _, done in orphans])
                self._threads.shutdown()
                self._loop.call_soon_threadsafe(self.ended.set_result, code)

    def _receive(self, message: object) -> None:
        match message:
            case Run():
                self._begin(message)
            case Stop(token) if running := self._running.get(token):
                running[0].stop()
            case Probe(tool) if self._tools[tool].is_async:
                self._loop.call_soon_threadsafe(self.send, message)
            case Probe():
                self.send(message)
            case Log(level, text, fields):
                log(level, text, **fields)
            case Fatal(reason):
                self.fatal = self.fatal or reason

    def _begin(self, run: Run) -> None:
        execution, context = self._prepare(run), self._context.copy()
        answered: Future[None] = Future()

        def too_late() -> bool:
            return execution.call.cancelled or time.time() > run.begin_by

        def answer(message: Report | TooLate) -> None:
            del self._running[run.token]  # first, since a token that was too late may come again
            self.send(message)
            answered.set_result(None)

        def run_sync() -> None:
            answer(TooLate(run.token) if too_late() else execution.run(self._loop))

        async def run_async() -> None:
            answer(TooLate(run.token) if too_late() else await execution.run_async())

        def answer_anyway(_: object) -> None:
            # A loop that shuts down cancels its tasks, even one that has not begun.
            if not answered.done():
                answer(Report(run.token, failure("unknown", "The attempt was stopped.", "cancelled")))

        self._running[run.token] = execution, answered
        try:
            if execution.tool.is_async:
                ran = context.run(asyncio.run_coroutine_threadsafe, run_async(), self._loop)
            else:
                ran = self._threads.submit(context.run, run_sync)
        except RuntimeError as error:  # the main thread has ended, the loop is closed, or threads have run out
            self.fatal = self.fatal or f"a handler could not be started: {error}"
            log(logging.ERROR, "a handler could not be started, so the worker stops", tool=run.tool, error=error)
            self.send(Drain())
            execution.stop()  # it may be in the pool's queue all the same
            answer_anyway(None)
        else:
            ran.add_done_callback(answer_anyway)

    def _prepare(self, run: Run) -> Execution:
        started = exact_json.loads(run.started)["ok"]
        controls = Controls(
            timeout=started["timeout_ms"] / 1000,
            deadline=time.monotonic() + run.deadline - time.time(),
            files=Files(run.files),
            on_progress=lambda text: self.send(Progress(run.token, text)),
        )
        call = Call(
            id=run.call,
            attempt=run.attempt,
            tool=run.tool,
            task=started.get("task", ""),
            user=started.get("user") or None,
            tenant=started.get("tenant") or None,
            sandbox=started.get("sandbox") or None,
            callback=started.get("callback") or None,
            access_token=started.get("access_token") or None,
            _controls=controls,
        )
        arguments, sensitive = started.get("arguments") or {}, started.get("sensitive") or ()
        return Execution(self._tools[run.tool], call, arguments, token=run.token, sensitive=sensitive, trace=run.trace)
