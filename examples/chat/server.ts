// The backend of the chat page. It holds the key, and gives each visitor a token of their own.
import { createHash, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { fileURLToPath } from "node:url";
import { Client } from "callyard/client";
import { build } from "esbuild";

const server = process.env.CALLYARD_SERVER ?? "http://127.0.0.1:8080";
const agent = process.env.CALLYARD_AGENT ?? "support";
const port = Number(process.env.PORT ?? 3000);
const callyard = new Client({ server }); // reads CALLYARD_KEY

const here = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const define = { SERVER: JSON.stringify(server), AGENT: JSON.stringify(agent) };
const bundle = await build({ entryPoints: [here("page.ts")], bundle: true, format: "esm", write: false, define, tsconfigRaw: {} });
const files = new Map([
  ["/", { type: "text/html", content: await readFile(here("index.html"), "utf8") }],
  ["/page.css", { type: "text/css", content: await readFile(here("page.css"), "utf8") }],
  ["/page.js", { type: "text/javascript", content: bundle.outputFiles[0]?.text }],
]);

/** Stands in for your sign-in. The user and the context must come from your own session, never from what the page says. */
function signedIn(request: IncomingMessage, response: ServerResponse): { user: string; context: Record<string, unknown> } {
  const secret = /(?:^|; )visitor=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1] ?? randomUUID();
  response.setHeader("Set-Cookie", `visitor=${secret}; HttpOnly; SameSite=Strict; Path=/`);
  return { user: `visitor-${createHash("sha256").update(secret).digest("hex").slice(0, 24)}`, context: { channel: "web" } };
}

async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const file = files.get(request.url ?? "");
  if (request.method === "POST" && request.url === "/token") {
    const { user, context } = signedIn(request, response);
    const { token } = await callyard.userToken(user, agent, { context });
    response.writeHead(200, { "Content-Type": "text/plain", "Cache-Control": "no-store" }).end(token);
  } else if (file) {
    const policy = `default-src 'self'; connect-src 'self' ${new URL(server).origin}; frame-ancestors 'none'`;
    response.writeHead(200, { "Content-Type": `${file.type}; charset=utf-8`, "Content-Security-Policy": policy }).end(file.content);
  } else {
    response.writeHead(404).end();
  }
}

createServer((request, response) => {
  serve(request, response).catch((error: unknown) => {
    console.error(error);
    response.writeHead(502).end();
  });
}).listen(port, "127.0.0.1", () => console.log(`The chat is at http://127.0.0.1:${port}, which auth.end_users.origins must list.`));
