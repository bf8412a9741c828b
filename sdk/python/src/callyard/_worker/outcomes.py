"""What a handler raises or returns to say what became of its attempt."""

from datetime import timedelta

from callyard._worker.settings import Duration, millis


class Fail(Exception):
    """Ends the call for good, and tells the model why. Raise it only if the call has had no effect."""

    def __init__(self, message: str) -> None:
        super().__init__(message)


class Retry(Exception):
    """Says that the attempt had no effect, so that even a write may be tried again.

    That happens after the tool's back-off or after `after`, whichever is longer. If no attempts are left, the model is
    told the message.
    """

    def __init__(self, message: str, *, after: Duration = 0) -> None:
        super().__init__(message)
        seconds = after.total_seconds() if isinstance(after, timedelta) else after
        # A time that is computed from a header may have passed already.
        self.after_ms = millis("after", min(max(seconds, 0), timedelta(days=365).total_seconds()))


class TokenRefused(Retry):
    """Says that the service did not take `Call.access_token`, and that the attempt had no effect.

    Callyard then refreshes the token or asks the user again, and the same call goes on.
    """

    def __init__(self, message: str = "The service did not take the user's token.") -> None:
        super().__init__(message)


class Accepted(Exception):
    """Says that the work has been taken on and is not done, which frees the worker. Return it, or raise it.

    The response is what `Callback.key` and `Poll.args` read. For a tool with no callback it is the result, and the
    model is told that the call was only accepted.
    """

    def __init__(self, response: object = None) -> None:
        super().__init__()
        self.response = response


class Cancelled(BaseException):
    """Ends a sync handler whose attempt was stopped or has timed out. `except Exception` does not catch it."""
