"""Usage, totals, the audit trail, export and erasure."""

from collections.abc import AsyncIterator
from datetime import date, datetime

from .._wire import route
from ..models import AuditEntry, Chain, Erasure, ExportedTask, RecordedCall, Task, Total, UsageTotal
from .connection import AsyncConnection


class AsyncRecords(AsyncConnection):
    def usage(
        self,
        *,
        by: str | None = None,
        since: date | None = None,
        until: date | None = None,
        agent: str | None = None,
        user: str | None = None,
    ) -> AsyncIterator[UsageTotal]:
        """Yield tokens and cost by "agent", "model", "user", "tenant" or "day". Both days count, in UTC."""
        return self._list(UsageTotal, route("usage"), by=by, since=since, until=until, agent=agent, user=user)

    def totals(self, *, name: str | None = None, key: str | None = None) -> AsyncIterator[Total]:
        """Yield where each total stands, for each key."""
        return self._list(Total, route("totals"), name=name, key=key)

    def audit(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        task: str | None = None,
        tool: str | None = None,
        agent: str | None = None,
        person: str | None = None,
    ) -> AsyncIterator[AuditEntry]:
        """Yield who asked for, allowed and did what, oldest first."""
        query = {"since": since, "until": until, "task": task, "tool": tool, "agent": agent, "person": person}
        return self._list(AuditEntry, route("audit"), **query)

    def recorded_calls(
        self, *, since: datetime | None = None, until: datetime | None = None, call: str | None = None
    ) -> AsyncIterator[RecordedCall]:
        """Yield calls as policy saw them, with what became of each, oldest first."""
        return self._list(RecordedCall, route("audit", "calls"), since=since, until=until, call=call)

    def verify(self, task: str | None = None) -> AsyncIterator[Chain]:
        """Yield the state of one task's chain of events, or of every task's."""
        return self._list(Chain, route("audit", "chains"), task=task)

    def export(self, user: str, *, tenant: str | None = None) -> AsyncIterator[ExportedTask]:
        """Yield all that is stored of an end user's tasks."""
        return self._list(ExportedTask, route("users", user, "export"), tenant=tenant)

    async def erase(self, task: str) -> Task:
        """Cancel a task's open work, and remove its content. While erasure_pending is set, the bytes are stored."""
        return Task.model_validate(await self.fetch("DELETE", route("tasks", task)))

    async def erase_user(self, user: str, *, tenant: str | None = None) -> Erasure:
        """Erase all of an end user's tasks. While pending is set, the bytes are stored."""
        return Erasure.model_validate(await self.fetch("DELETE", route("users", user), query={"tenant": tenant}))
