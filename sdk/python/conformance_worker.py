"""The worker that `callyard conformance -- python conformance_worker.py` checks."""

import os
import time
from datetime import timedelta
from decimal import Decimal

from callyard import Accepted, Call, Callback, Fail, File, Retry, TokenRefused, Worker, tool


@tool(name="conformance.tool/ü", callback=Callback(), connection="conformance")
def conformance(
    call: Call,
    do: str,
    text: str = "",
    until: str = "",
    count: int = 0,
    integer: int = 0,
    decimal: Decimal = Decimal(0),
    file: File | None = None,
) -> object:
    """Do what the conformance suite asks."""
    with open(os.environ["CALLYARD_CONFORMANCE_LOG"], "a") as log:
        log.write(f"{call.id}\n")
    match do:
        case "repeat":
            return text * count
        case "numbers":
            return {"integer": integer, "decimal": decimal}
        case "call":
            return {"id": call.id, "attempt": call.attempt, "task": call.task, "user": call.user, "tenant": call.tenant}
        case "copy" if file:
            return {"file": File(file.name, file.data, file.content_type)}
        case "fail":
            raise Fail(text)
        case "retry":
            raise Retry(text, after=timedelta(milliseconds=count))
        case "token" if call.access_token:
            return call.access_token[::-1]
        case "refuse":
            raise TokenRefused
        case "accept":
            return Accepted({"callback": call.callback})
        case "wait":
            call.progress(text)
            while not os.path.exists(until):
                call.sleep(0.02)
            return text
        case "block":
            while not os.path.exists(until):
                time.sleep(0.02)
            return text
        case "burn":
            while not os.path.exists(until):
                pass
            return text
    raise RuntimeError(text or do)


if __name__ == "__main__":
    Worker([conformance]).run()
