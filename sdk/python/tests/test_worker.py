"""Workers against the real orchestrator. The protocol's hard cases are left to `callyard conformance`."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from contextlib import nullcontext
from datetime import time
from decimal import Decimal
from pathlib import Path

import httpx
import pytest
from callyard import Call, Client, Worker, WorkerError, testing, tool
from callyard.client import errors
from fastapi import FastAPI
from fastapi.testclient import TestClient
from programs import Orchestrator, Program
from pydantic import NaiveDatetime

SAMPLE = Path(__file__).with_name("sample_worker.py")
PAST_THE_LEASE = 12


def sample(orchestrator: Orchestrator, tools: str) -> Program:
    return Program(sys.executable, SAMPLE, "--tool", tools, env={"CALLYARD_NATS": orchestrator.nats})


def connection_of(worker: Program) -> int:
    return int(subprocess.check_output(["pgrep", "-P", str(worker.process.pid)]))


def test_a_worker_that_is_held_up_keeps_its_lease_and_a_killed_one_does_not(
    orchestrator: Orchestrator, api: Client
) -> None:
    with (
        sample(orchestrator, "hold_interpreter,process_id") as holder,
        sample(orchestrator, "block_loop") as blocker,
        sample(orchestrator, "wait_for_ever") as killed,
    ):
        killed.logged("serving")
        lost = api.call("wait_for_ever")
        killed.logged("waiting\n")
        killed.process.kill()
        # The connection shares the worker's standard error, so the log ends only when both have.
        killed.wait()

        holder.logged("serving tool=process_id")
        holder.logged("serving tool=hold_interpreter")
        blocker.logged("serving")
        tasks = [api.call(name, {"seconds": PAST_THE_LEASE}).id for name in ("hold_interpreter", "block_loop")]
        holder.logged("holding")
        blocker.logged("blocking")
        # A service manager signals both processes.
        os.kill(connection_of(blocker), signal.SIGTERM)
        blocker.process.terminate()
        blocker.logged("draining")

        # The worker that is held up leaves a new call to one that is free.
        other = api.call("process_id")
        with sample(orchestrator, "process_id") as free:
            assert api.wait(other.id, timeout=30).output == free.process.pid

        assert [api.wait(task, timeout=30).output for task in tasks] == ["held", "blocked"]
        types = {event.type for task in tasks for event in api.events(task)}
        assert "call.progress" in types and not any(name.startswith("request.") for name in types)
        assert blocker.wait() == 0
        assert [wait.kind for wait in api.wait(lost.id, timeout=15).waiting_for] == ["outcome"]


def test_a_cancel_a_killed_connection_exact_numbers_and_a_second_signal(
    orchestrator: Orchestrator, api: Client
) -> None:
    with sample(orchestrator, "add,wait_for_ever") as worker:
        worker.logged("serving tool=add")
        worker.logged("serving tool=wait_for_ever")
        task = api.call("wait_for_ever")
        worker.logged("waiting\n")
        api.cancel(task.id)
        worker.logged("without a definite outcome .* code=cancelled")

        os.kill(connection_of(worker), signal.SIGKILL)
        worker.logged("(?s)was killed.*serving tool=add")
        added = api.call("add", {"amount": Decimal("1234567890123456789.120"), "id": 2**70}, wait=30)
        assert added.output == {"amount": "1234567890123456790.120", "id": 2**70 + 1}

        api.call("wait_for_ever")
        worker.logged("(?s)waiting\n.*waiting\n")
        worker.process.send_signal(signal.SIGINT)
        worker.logged("draining")
        worker.process.terminate()
        assert worker.wait() == -signal.SIGTERM


def test_inside_fastapi(orchestrator: Orchestrator, api: Client) -> None:
    begun, finished = threading.Event(), []

    @tool
    async def loop_id(call: Call, linger: bool) -> list[object]:
        if linger:
            begun.set()
            await asyncio.sleep(0.2)
        finished.append(call.id)
        return [id(asyncio.get_running_loop()), call.user]

    worker = Worker([loop_id], nats=orchestrator.nats)
    app = FastAPI(lifespan=worker.lifespan)

    @app.get("/")
    async def index() -> int:
        return id(asyncio.get_running_loop())

    worker.run(["--register"])
    # The test client runs the application in a thread, where taking a signal would fail.
    with TestClient(app) as web:
        loop = web.get("/").json()
        assert api.call("loop_id", {"linger": False}, user="ada", wait=30).output == [loop, "ada"]
        last = api.call("loop_id", {"linger": True})
        assert begun.wait(30)
    assert len(finished) == 2
    assert api.wait(last.id, timeout=30).output == [loop, None]


def test_a_refused_tool_ends_the_worker(orchestrator: Orchestrator) -> None:
    worker = Worker([tool(lambda: 1, name="bad", parameters={"type": "string"})], nats=orchestrator.nats)
    with pytest.raises(WorkerError, match="registering bad: .*must describe an object"):
        asyncio.run(worker.serve())


def test_times_pass_both_the_orchestrator_and_the_test_helper_or_neither(
    orchestrator: Orchestrator, api: Client
) -> None:
    @tool
    def book(at: time | None = None, local: NaiveDatetime | None = None) -> None: ...

    zoned = tool(lambda at: None, name="zoned", parameters={"type": "object", "properties": {"at": {"format": "time"}}})
    Worker([book, zoned], nats=orchestrator.nats).run(["--register"])
    for function, name, arguments, fits in [
        (book, "book", {"at": "10:30"}, True),
        (book, "book", {"at": "10:30:00.5+01:00"}, True),
        (book, "book", {"at": "25:00"}, False),
        (book, "book", {"local": "2027-01-31T10:30:00"}, True),
        (book, "book", {"local": "2027-01-31T10:30:00Z"}, False),
        (zoned, "zoned", {"at": "10:30:00Z"}, True),
        (zoned, "zoned", {"at": "10:30:00"}, False),
    ]:
        assert (testing.run(function, arguments).outcome == "succeeded") == fits, arguments
        with nullcontext() if fits else pytest.raises(errors.InvalidArguments):
            api.cancel(api.call(name, arguments).id)


def test_a_worker_that_outlives_the_main_thread_ends_and_says_why(orchestrator: Orchestrator, api: Client) -> None:
    program = """
import threading, callyard
late = callyard.tool(lambda: 1, name="late", effect="read")
threading.Thread(target=callyard.Worker([late]).run).start()"""
    with Program(sys.executable, "-c", program, env={"CALLYARD_NATS": orchestrator.nats}) as worker:
        worker.logged("serving")
        api.call("late")
        worker.wait(15)
        assert "a handler could not be started" in worker.log


def test_a_handler_is_told_of_its_sandbox(orchestrator: Orchestrator, api: Client) -> None:
    with sample(orchestrator, "sandbox_of") as worker:
        worker.logged("serving")
        assert api.call("sandbox_of", wait=30).output == {"sandbox": None}
        call = {"tool": "sandbox_of", "sandbox": "x"}
        task = httpx.post(f"{orchestrator.api}/v1/calls?wait=30s", json=call, timeout=60).json()
        assert task["output"]["sandbox"].startswith("sandbox_")
