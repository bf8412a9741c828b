"""What a handler knows of the call that it runs."""

import math
import secrets
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from callyard._connection.protocol import clip
from callyard._worker.files import File, Files
from callyard._worker.masking import hide_secrets
from callyard._worker.outcomes import Cancelled

MAX_PROGRESS_BYTES = 1000


@dataclass
class Controls:
    """The worker's side of a call."""

    timeout: float = math.inf
    deadline: float = math.inf
    """By `time.monotonic`."""
    stopped: threading.Event = field(default_factory=threading.Event)
    files: Files = field(default_factory=Files)
    on_progress: Callable[[str], None] = lambda text: None


@dataclass(frozen=True, kw_only=True)
class Call:
    """A handler gets its call in any parameter of this type, which the model does not see."""

    id: str = field(default_factory=lambda: f"call_{secrets.token_hex(16)}")
    """The same in every attempt: use it as the idempotency key."""
    attempt: int = 1
    tool: str = ""
    task: str = ""
    user: str | None = None
    """The task's end user, if it has one."""
    tenant: str | None = None
    sandbox: str | None = None
    """`None` for real work. In an evaluation it names the copy of the data to work on."""
    callback: str | None = field(default=None, repr=False)
    """The URL to which the outcome is posted, if the tool has a `Callback`. It is a secret."""
    access_token: str | None = field(default=None, repr=False)
    """The user's own, if the tool has a `connection`. It is a secret."""
    _controls: Controls = field(default_factory=Controls, repr=False, compare=False)

    @property
    def time_left(self) -> float:
        """The seconds until the attempt times out."""
        return max(self._controls.deadline - time.monotonic(), 0)

    @property
    def cancelled(self) -> bool:
        """Whether the attempt has been stopped, or has timed out."""
        return self._controls.stopped.is_set() or self.time_left == 0

    def raise_if_cancelled(self) -> None:
        """End a sync handler here if it is `cancelled`. An async one is cancelled at its next `await`."""
        if self.cancelled:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        """Like `time.sleep`, but end the handler as soon as it is `cancelled`."""
        self._controls.stopped.wait(min(seconds, self.time_left))
        self.raise_if_cancelled()

    def progress(self, text: str) -> None:
        """Tell whoever follows the task how far the call has come. The latest word is sent, at most once a second."""
        self._controls.on_progress(clip(hide_secrets(str(text), self.access_token), MAX_PROGRESS_BYTES))

    def file(self, id: str) -> File:
        """A file that the arguments name, for a tool with `parameters` of its own."""
        return self._controls.files.get(id)


CURRENT: ContextVar[Call] = ContextVar("callyard.call")


def current_call() -> Call:
    """The call that this code runs for. Outside a handler, it raises LookupError."""
    if call := CURRENT.get(None):
        return call
    raise LookupError("current_call() works only while a worker or callyard.testing runs a tool")
