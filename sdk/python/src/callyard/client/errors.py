"""What the client raises. A refusal has the class of its code, and a code with no class is a plain CallyardError."""


class CallyardError(Exception):
    """A request was refused, or got no answer."""

    code: str = ""
    """The stable name of the cause."""
    status: int | None = None
    """The HTTP status, if there was an answer."""
    retry_after: float | None = None
    """How many seconds the server has asked to be left alone."""
    idempotency_key: str | None = None
    """The request's key, with which it is safe to send it again later."""

    @property
    def detail(self) -> str:
        """The explanation, for people."""
        return str(self)


class Invalid(CallyardError):
    """The request is malformed."""

    code = "invalid"


class InvalidArguments(CallyardError):
    """The arguments do not fit the tool's schema."""

    code = "invalid_arguments"


class UnknownAgent(CallyardError):
    """There is no such agent."""

    code = "unknown_agent"


class UnknownTool(CallyardError):
    """There is no such tool."""

    code = "unknown_tool"


class NotFound(CallyardError):
    """There is no such thing, or the caller may not see it."""

    code = "not_found"


class Conflict(CallyardError):
    """That cannot be done in the present state."""

    code = "conflict"


class RequestClosed(CallyardError):
    """The request has been decided, has expired or was withdrawn."""

    code = "request_closed"


class StillRunning(CallyardError):
    """Work is still going on."""

    code = "still_running"


class IdempotencyMismatch(CallyardError):
    """The idempotency key has been used with another body."""

    code = "idempotency_mismatch"


class TooLarge(CallyardError):
    """The body or the file is over its limit."""

    code = "too_large"


class Overloaded(CallyardError):
    """Callyard takes no more work for now."""

    code = "overloaded"


class Unauthenticated(CallyardError):
    """The key is missing or wrong."""

    code = "unauthenticated"


class TokenExpired(CallyardError):
    """An end user's token has expired. The backend can mint another."""

    code = "token_expired"


class Forbidden(CallyardError):
    """The caller has no role that may do that."""

    code = "forbidden"


class Denied(CallyardError):
    """Policy does not allow it."""

    code = "denied"


class Unavailable(CallyardError):
    """Callyard could not answer, or could not be reached. The request may have been carried out."""

    code = "unavailable"


class WebhookError(Exception):
    """A webhook is not signed with the secret, is too old, or is not one of Callyard's."""
