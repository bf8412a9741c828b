"""An MCP server on the official SDK, whose tools ask their user. It speaks the newest revision on stdio."""

from typing import Annotated, Literal

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

server = MCPServer("travel")


class Wishes(BaseModel):
    seat: Literal["window", "aisle"] = Field(title="Where to sit")
    bags: int = Field(default=1, le=3, description="Each may weigh <b>23 kg</b>")
    insured: bool
    meals: list[Literal["soup", "fish"]] = Field(default=[])
    remark: str | None = None


def ask_wishes(city: str) -> Elicit[Wishes]:
    return Elicit(f"How do you want to fly to {city}?", Wishes)


@server.tool(annotations=ToolAnnotations(idempotent_hint=True))
def book(city: str, wishes: Annotated[Wishes, Resolve(ask_wishes)]) -> str:
    """Book a flight."""
    return f"{city}: {wishes}"


server.run()
