"""One orchestrator for all the tests of workers that need no NATS of their own."""

from collections.abc import Iterator

import pytest
from callyard import Client
from programs import Orchestrator


@pytest.fixture(scope="session")
def orchestrator(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Orchestrator]:
    config = "{policies: [{action: allow}], sandbox: [sandbox_of]}"
    with Orchestrator(tmp_path_factory.mktemp("workers"), config) as running:
        yield running


@pytest.fixture
def api(orchestrator: Orchestrator) -> Iterator[Client]:
    with Client(orchestrator.api) as client:
        yield client
