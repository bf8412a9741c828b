"""The program that the tests of workers start."""

import asyncio
import ctypes
import multiprocessing
import os
import signal
import time
from decimal import Decimal

from callyard import Call, File, Worker, tool


@tool(effect="read")
def add(amount: Decimal, id: int) -> dict[str, object]:
    return {"amount": amount + 1, "id": id + 1}


@tool(effect="read")
def double(file: File) -> File:
    return File(file.name, file.data * 2)


@tool(effect="read")
def process_id() -> int:
    child = multiprocessing.get_context("fork").Process(target=signal.raise_signal, args=[signal.SIGTERM])
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGTERM, "a forked process has kept the worker's signal handler"
    return os.getpid()


@tool
def hold_interpreter(seconds: int) -> str:
    print("holding", flush=True)
    ctypes.PyDLL(None).sleep(seconds)  # one C call that keeps the lock, like a huge pow, but of a known length
    return "held"


@tool
async def block_loop(seconds: int, call: Call) -> str:
    call.progress("Blocking")
    print("blocking", flush=True)
    time.sleep(seconds)  # noqa: ASYNC251
    return "blocked"


@tool
async def wait_for_ever() -> None:
    print("waiting", flush=True)
    await asyncio.Event().wait()


@tool(effect="read")
def sandbox_of(call: Call) -> dict[str, object]:
    return {"sandbox": call.sandbox}


Worker([add, double, process_id, hold_interpreter, block_loop, wait_for_ever, sandbox_of]).run()
