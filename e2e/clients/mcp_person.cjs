// Plays a person at the official MCP clients, who signs in and replies to dialogs. Each line of JSON in is one call.
/* global fetch, URL */
const readline = require("node:readline");
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const first = {
  ...require("@modelcontextprotocol/sdk/client/index.js"),
  ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
  ...require("@modelcontextprotocol/sdk/types.js"),
};

const say = (line) => console.log(JSON.stringify(line));
const clientInfo = { name: "test", version: "1" };
const capabilities = { elicitation: { form: {}, url: {} } };

/** Keeps what a sign-in brings, and follows its redirect as a browser would. */
function newProvider() {
  const kept = {};
  const redirectUrl = "http://127.0.0.1/callback"; // it is read, and never requested
  const provider = { kept, redirectUrl, clientMetadata: { redirect_uris: [redirectUrl] } };
  for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
    provider[name] = () => kept[name];
    provider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (kept[name] = value);
  }
  provider.redirectToAuthorization = async (url) => {
    kept.code = new URL((await fetch(url, { redirect: "manual" })).headers.get("location")).searchParams.get("code");
  };
  return provider;
}

/** The first try meets the challenge. */
async function connect(newClient, Transport, url, authProvider) {
  const refused = new Transport(new URL(url), { authProvider });
  await newClient().connect(refused).catch((error) => authProvider.kept.code ?? Promise.reject(error));
  await refused.finishAuth(authProvider.kept.code);
  const client = newClient();
  await client.connect(new Transport(new URL(url), { authProvider }));
  await client.listTools();
  return client;
}

async function callWithFirstMajor({ url, tool, tasks }, reply) {
  const client = await connect(() => new first.Client(clientInfo, { capabilities }), first.StreamableHTTPClientTransport, url, newProvider());
  client.setRequestHandler(first.ElicitRequestSchema, reply);
  if (!tasks) return client.callTool({ name: tool });
  for await (const step of client.experimental.tasks.callToolStream({ name: tool })) {
    if (step.type === "taskCreated") say({ text: "a task" });
    if (step.type === "error") throw step.error;
    if (step.type === "result") return step.result;
  }
}

/** The package for tasks leaves it to its host to send the extension's requests. */
const dispatcher = (url, provider) => async (request) => {
  const { method, params } = request;
  const headers = {
    "Content-Type": "application/json", Accept: "application/json, text/event-stream", Authorization: `Bearer ${provider.tokens().access_token}`,
    "Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": method, "Mcp-Name": params.name ?? params.taskId,
  };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...request }) });
  const { result, error } = JSON.parse((await response.text()).match(/\{.*/)[0]);
  return error ? { kind: "error", error } : { kind: "result", result };
};

async function call({ url, mode, tool, tasks }, reply) {
  const options = { capabilities, versionNegotiation: { mode: mode === "legacy" ? mode : { pin: mode } } };
  const provider = newProvider();
  const client = await connect(() => new Client(clientInfo, options), StreamableHTTPClientTransport, url, provider);
  if (!tasks) {
    client.setRequestHandler("elicitation/create", reply);
    return client.callTool({ name: tool });
  }
  const extension = await import(`${process.env.NODE_PATH}/@modelcontextprotocol/ext-tasks/dist/client/index.js`);
  const session = extension.createTaskSessionFromClient(client, {
    endpointId: url, onInputRequest: reply, rawDispatch: dispatcher(url, provider),
    v2RequestFraming: { protocolVersion: mode, clientInfo, clientCapabilities: capabilities },
  });
  const execution = await session.callTool(tool, {}, { task: { preference: "prefer" } });
  if (execution.kind === "task") say({ text: "a task" });
  return extension.resultFromTaskOutcome((await execution.settle()).outcome);
}

async function main() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const order = JSON.parse(line);
    const reply = async ({ params }) => (say({ text: params.message }), order.replies.shift());
    const result = await (order.mode === "1.x" ? callWithFirstMajor : call)(order, reply);
    say({ done: true, text: result.content[0].text, failed: result.isError });
  }
}

main();
