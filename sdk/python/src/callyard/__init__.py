"""Callyard for Python: serve functions as tools with `tool` and `Worker`, and call the API with `Client`."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Accepted",
    "AsyncClient",
    "Call",
    "Callback",
    "CallyardError",
    "Cancelled",
    "Client",
    "Fail",
    "File",
    "Poll",
    "Retry",
    "TokenRefused",
    "WebhookError",
    "Worker",
    "WorkerError",
    "current_call",
    "tool",
    "verify_webhook",
]

# Names load on first use, so that a client, a worker and its connection each import only their own libraries.
_MODULES = {
    "_worker.call": ["Call", "current_call"],
    "_worker.files": ["File"],
    "_worker.outcomes": ["Accepted", "Cancelled", "Fail", "Retry", "TokenRefused"],
    "_worker.settings": ["Callback", "Poll"],
    "_worker.tool": ["tool"],
    "_worker.worker": ["Worker", "WorkerError"],
    "client": ["AsyncClient", "CallyardError", "Client", "WebhookError", "verify_webhook"],
}

if TYPE_CHECKING:
    from callyard._worker.call import Call, current_call
    from callyard._worker.files import File
    from callyard._worker.outcomes import Accepted, Cancelled, Fail, Retry, TokenRefused
    from callyard._worker.settings import Callback, Poll
    from callyard._worker.tool import tool
    from callyard._worker.worker import Worker, WorkerError
    from callyard.client import AsyncClient, CallyardError, Client, WebhookError, verify_webhook
else:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"callyard.{module}"), name)
        raise AttributeError(f"module 'callyard' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
