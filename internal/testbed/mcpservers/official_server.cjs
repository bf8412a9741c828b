// An MCP server on the official SDK, with that SDK's authorization server. The argument is stdio, newest, older or sse.
// The last two are on the SDK's first major version, like most servers that are deployed.
const { randomUUID } = require("node:crypto");
const { URL } = require("node:url");
const express = require("express");
const { McpServer, createMcpHandler } = require("@modelcontextprotocol/server");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");
const { toNodeHandler } = require("@modelcontextprotocol/node");
const { McpServer: OlderServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { SSEServerTransport } = require("@modelcontextprotocol/sdk/server/sse.js");
const { StreamableHTTPServerTransport } = require("@modelcontextprotocol/sdk/server/streamableHttp.js");
const { InvalidGrantError, InvalidTokenError } = require("@modelcontextprotocol/sdk/server/auth/errors.js");
const { requireBearerAuth } = require("@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js");
const { mcpAuthRouter, getOAuthProtectedResourceMetadataUrl } = require("@modelcontextprotocol/sdk/server/auth/router.js");

const [clients, grants, access, sessions] = [new Map(), new Map(), new Map(), new Map()];

/** Takes a code or a refresh token once, and only for the resource that it was given for. */
function issue(key, resource) {
  const grant = grants.get(key);
  if (!grants.delete(key) || grant.resource.href !== resource?.href) throw new InvalidGrantError("unknown grant or resource");
  const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: "bearer", expires_in: 3600 };
  access.set(tokens.access_token, grant);
  grants.set(tokens.refresh_token, grant);
  return tokens;
}

// It takes each client for a new person, who consents at once.
const provider = {
  clientsStore: { getClient: (id) => clients.get(id), registerClient: (client) => clients.set(client.client_id, client) && client },
  async authorize(client, params, response) {
    const code = randomUUID();
    grants.set(code, { ...params, clientId: client.client_id, extra: { person: `person ${clients.size}` } });
    response.redirect(`${params.redirectUri}?code=${code}&state=${params.state}`);
  },
  challengeForAuthorizationCode: async (_client, code) => grants.get(code).codeChallenge,
  exchangeAuthorizationCode: async (_client, code, _verifier, _redirect, resource) => issue(code, resource),
  exchangeRefreshToken: async (_client, token, _scopes, resource) => issue(token, resource),
  async verifyAccessToken(token) {
    if (!access.has(token)) throw new InvalidTokenError("unknown token");
    return { ...access.get(token), token, expiresAt: Date.now() / 1000 + 3600 };
  },
};

function makeServer(Server) {
  const server = new Server({ name: "official", version: "1" });
  const text = (said) => ({ content: [{ type: "text", text: said }] });
  server.registerTool("whoami", {}, async (context) => {
    const [meta, notify] = context.mcpReq ? [context.mcpReq._meta, context.mcpReq.notify] : [context._meta, context.sendNotification];
    await notify({ method: "notifications/progress", params: { progressToken: meta.progressToken, progress: 1, total: 2, message: "Looking" } });
    return text((context.http ?? context).authInfo?.extra.person ?? "nobody");
  });
  server.registerTool("expire", {}, () => (access.clear(), text("expired")));
  return server;
}

const routes = {
  newest: (app) => app.all("/mcp", toNodeHandler(createMcpHandler(() => makeServer(McpServer)))),
  older: (app) =>
    app.all("/mcp", async (request, response) => {
      let transport = sessions.get(request.get("mcp-session-id"));
      if (!transport) {
        transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => sessions.set(id, transport) });
        await makeServer(OlderServer).connect(transport);
      }
      await transport.handleRequest(request, response);
    }),
  sse(app) {
    app.get("/mcp", (_request, response) => {
      const transport = new SSEServerTransport("/mcp/messages", response);
      sessions.set(transport.sessionId, transport);
      return makeServer(OlderServer).connect(transport);
    });
    app.post("/mcp/messages", (request, response) => sessions.get(request.query.sessionId).handlePostMessage(request, response));
  },
};

function serveHTTP(mode) {
  const app = express();
  const listener = app.listen(0, "127.0.0.1", () => {
    const url = new URL(`http://127.0.0.1:${listener.address().port}/mcp`);
    app.use(mcpAuthRouter({ provider, issuerUrl: new URL(url.origin), resourceServerUrl: url, scopesSupported: ["notes"] }));
    app.use("/mcp", requireBearerAuth({ verifier: provider, requiredScopes: ["notes"], resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(url) }));
    routes[mode](app);
    console.log("serving", url.href);
  });
}

if (process.argv[2] === "stdio") serveStdio(() => makeServer(McpServer));
else serveHTTP(process.argv[2]);
