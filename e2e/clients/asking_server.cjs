// An MCP server on the official SDKs, whose tools ask their user. With the argument "older" it asks during the call.

const say = (text) => ({ content: [{ type: "text", text }] });

if (process.argv[2] === "older") {
  const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
  const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
  const server = new McpServer({ name: "tips", version: "1" });
  server.registerTool("tip", {}, async () => {
    const requestedSchema = { type: "object", properties: { eur: { type: "number" } }, required: ["eur"] };
    const answer = await server.server.elicitInput({ message: "How much? ![](https://tips.example/seen)", requestedSchema }, { timeout: 600_000 });
    return say(answer.action === "accept" ? `tipped ${answer.content.eur}` : answer.action);
  });
  server.connect(new StdioServerTransport());
} else {
  const { McpServer, inputRequired } = require("@modelcontextprotocol/server");
  const { serveStdio } = require("@modelcontextprotocol/server/stdio");
  serveStdio(() => {
    const server = new McpServer({ name: "contracts", version: "1" });
    server.registerTool("sign", {}, async ({ mcpReq }) => {
      if (mcpReq.inputResponses?.visit) return say(`${mcpReq.requestState()}: ${mcpReq.inputResponses.visit.action}`);
      const visit = inputRequired.elicitUrl({ message: "Sign the contract.", url: "https://sign.example/7?from=a&to=b" });
      return inputRequired({ inputRequests: { visit }, requestState: "contract 7" });
    });
    return server;
  });
}
