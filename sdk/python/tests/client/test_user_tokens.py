import pytest
from callyard.client import Client, errors

from .yard import Yard


def test_a_token_reaches_its_users_chats_and_nothing_else(yard: Yard, client: Client, name: str) -> None:
    agent = next(client.agents()).name
    minted = client.user_token(name, agent, context={"id": 7}, expires_in=600)
    with Client(yard.api, minted.token) as user:
        task = user.submit(agent, "Hello")
        assert [each.id for each in user.tasks()] == [task.id]
        with pytest.raises(errors.Forbidden):
            list(user.tools())
        assert minted.id
        client.revoke_user_token(minted.id)
        with pytest.raises(errors.Unauthenticated):
            list(user.tasks())
    assert (task.context, client.task(task.id).context) == (None, {"id": 7})
