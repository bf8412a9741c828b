from .catalog import AsyncCatalog
from .files import AsyncFiles
from .records import AsyncRecords
from .requests import AsyncRequests
from .tasks import AsyncTasks
from .user_tokens import AsyncUserTokens


class AsyncClient(AsyncTasks, AsyncRequests, AsyncFiles, AsyncCatalog, AsyncRecords, AsyncUserTokens):
    """Talks to one orchestrator, or to the load balancer of several. Make one, and share it.

    A refusal raises the CallyardError of its code. A task that has failed is no refusal: see its status and error.
    """
