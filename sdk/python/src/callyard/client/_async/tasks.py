"""Starting, continuing and stopping tasks."""

from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from .._wire import given, route
from ..models import CancelledTask, Evaluation, File, Reminder, Task
from .waiting import AsyncWaiting

ToolChoice = str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]


class AsyncTasks(AsyncWaiting):
    async def submit(
        self,
        agent: str,
        input: str | None = None,
        *,
        files: Sequence[File | str] = (),
        user: str | None = None,
        tenant: str | None = None,
        context: Mapping[str, Any] | None = None,
        time_zone: str | None = None,
        tool_choice: ToolChoice | None = None,
        dry_run: bool | None = None,
        evaluation: Evaluation | None = None,
        wait: float = 0,
        idempotency_key: str | None = None,
    ) -> Task:
        """Start a conversation, and wait up to so many seconds for it to stop running."""
        body = given(agent=agent, input=input, files=_ids(files), user=user, context=context, time_zone=time_zone)
        body |= given(tenant=tenant, tool_choice=tool_choice, dry_run=dry_run, evaluation=evaluation)
        return await self._start(route("tasks"), body, wait, idempotency_key)

    async def call(
        self,
        tool: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        user: str | None = None,
        tenant: str | None = None,
        context: Mapping[str, Any] | None = None,
        time_zone: str | None = None,
        dry_run: bool | None = None,
        wait: float = 0,
        idempotency_key: str | None = None,
    ) -> Task:
        """Run one tool or playbook with no model. The task's output is the result."""
        body = given(tool=tool, arguments=arguments, user=user, tenant=tenant, context=context)
        body |= given(time_zone=time_zone, dry_run=dry_run)
        return await self._start(route("calls"), body, wait, idempotency_key)

    async def send(
        self,
        task: str,
        input: str | None = None,
        *,
        files: Sequence[File | str] = (),
        tool_choice: ToolChoice | None = None,
        wait: float = 0,
        idempotency_key: str | None = None,
    ) -> Task:
        """Continue a conversation."""
        body = given(input=input, files=_ids(files), tool_choice=tool_choice)
        return await self._start(route("tasks", task, "messages"), body, wait, idempotency_key)

    async def cancel(self, task: str, *, wait: float = 0, idempotency_key: str | None = None) -> Task:
        """Stop work on a task's latest message."""
        return await self._start(route("tasks", task, "cancel"), None, wait, idempotency_key)

    async def undo(
        self, task: str, *, dry_run: bool | None = None, wait: float = 0, idempotency_key: str | None = None
    ) -> Task:
        """Start a task that takes back what another has done."""
        return await self._start(route("tasks", task, "undo"), given(dry_run=dry_run), wait, idempotency_key)

    async def cancel_tasks(
        self, *, agent: str | None = None, user: str | None = None, tool: str | None = None, dry_run: bool | None = None
    ) -> list[CancelledTask]:
        """Cancel all the matching tasks, and return them, newest first. After an error, a repeat cancels the rest."""
        body, cancelled = given(agent=agent, user=user, tool=tool, dry_run=dry_run), []
        while True:
            page = await self.fetch("POST", route("cancellations"), body=body)
            cancelled += [CancelledTask.model_validate(item) for item in page["items"]]
            if not page.get("next"):
                return cancelled
            body["cursor"] = page["next"]

    def tasks(
        self,
        *,
        status: str | None = None,
        agent: str | None = None,
        user: str | None = None,
        tenant: str | None = None,
        evaluation: bool | None = None,
    ) -> AsyncIterator[Task]:
        """Yield tasks, newest first. A large result is an excerpt here."""
        whose = {"agent": agent, "user": user, "tenant": tenant}
        return self._list(Task, route("tasks"), status=status, evaluation=evaluation, **whose)

    async def result(self, task: str, call: str) -> Any:
        """Return the whole result of a call, of which an event may hold only an excerpt."""
        return await self.fetch("GET", route("tasks", task, "calls", call, "result"))

    async def prompt(self, task: str, seq: int) -> Any:
        """Return the body that the model was sent for a model.request event."""
        return await self.fetch("GET", route("tasks", task, "prompts", seq))

    def reminders(self, task: str) -> AsyncIterator[Reminder]:
        """Yield a task's reminders that are still to come."""
        return self._list(Reminder, route("tasks", task, "reminders"))

    async def cancel_reminder(self, task: str, reminder: str) -> list[Reminder]:
        """Cancel one, and return the others."""
        page = await self.fetch("DELETE", route("tasks", task, "reminders", reminder))
        return [Reminder.model_validate(item) for item in page["items"]]


def _ids(files: Sequence[File | str]) -> list[str] | None:
    if isinstance(files, str):
        raise TypeError("files is a list, of ids or of what upload() returns")
    return [file.id if isinstance(file, File) else file for file in files] or None
