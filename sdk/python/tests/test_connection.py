"""Tools that run with the user's own token."""

import json
from collections.abc import Callable
from urllib.parse import quote_plus

import pytest
from callyard import Accepted, Call, Fail, File, TokenRefused, testing, tool

# Each escape changes this token, but leaves its start.
TOKEN = 'ya29/a+b"c'
SPELLINGS = " ".join([TOKEN, quote_plus(TOKEN), json.dumps(TOKEN), TOKEN.replace("/", "\\/")])


def attempt(handler: Callable[[Call], object], token: str | None = TOKEN) -> testing.Result:
    @tool(connection="google")
    def calendar(call: Call) -> object:
        return handler(call)

    return testing.run(calendar, call=Call(access_token=token))


def test_the_handler_has_the_token_and_its_call_prints_without() -> None:
    calls: list[Call] = []
    attempt(calls.append)
    attempt(calls.append, None)
    assert [call.access_token for call in calls] == [TOKEN, "test-access-token"]
    assert "ya29" not in f"{calls[0]} {calls[0]!r}"


@pytest.mark.parametrize(
    "handler",
    [
        lambda call: {SPELLINGS: [SPELLINGS]},
        lambda call: Accepted(SPELLINGS),
        lambda call: Fail(SPELLINGS),
        lambda call: TokenRefused(SPELLINGS),
        lambda call: RuntimeError(SPELLINGS),
        lambda call: File(TOKEN, SPELLINGS.encode()),
        lambda call: call.progress("." * 989 + SPELLINGS),
    ],
)
def test_the_token_is_hidden(handler: Callable[[Call], object], caplog: pytest.LogCaptureFixture) -> None:
    result = attempt(handler)
    said = f"{result} {[file.data for file in result.files.values()]} {caplog.text}"
    assert "ya29" not in said
    assert "[secret]" in said


def test_a_token_of_digits_leaves_a_result_that_can_be_read() -> None:
    assert attempt(lambda call: [12345678], "12345678").value == "[[secret]]"


def test_a_refused_token_has_had_no_effect() -> None:
    result = attempt(lambda call: TokenRefused())
    assert (result.outcome, result.token_refused) == ("no_effect", True)


def test_the_handler_does_not_run_without_a_token() -> None:
    result = attempt(lambda call: pytest.fail("it ran"), "")
    assert (result.outcome, result.token_refused) == ("no_effect", False)
    assert result.error and 'the connection "google"' in result.error.message
