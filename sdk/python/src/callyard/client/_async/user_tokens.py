"""Tokens for end users' browsers."""

from collections.abc import Mapping
from typing import Any

from .._wire import given, route
from ..models import UserToken
from .connection import AsyncConnection


class AsyncUserTokens(AsyncConnection):
    async def user_token(
        self,
        user: str,
        agent: str,
        *,
        context: Mapping[str, Any] | None = None,
        tenant: str | None = None,
        expires_in: int | None = None,
    ) -> UserToken:
        """Mint a token with which one user's browser can chat with one agent, for so many seconds or 15 minutes."""
        body = given(user=user, agent=agent, context=context, tenant=tenant, expires_in=expires_in)
        return UserToken.model_validate(await self.fetch("POST", route("user-tokens"), body=body))

    async def revoke_user_token(self, token_id: str) -> None:
        """End the token with that id. The user's other tokens go on."""
        await self.fetch("DELETE", route("user-tokens", token_id))
