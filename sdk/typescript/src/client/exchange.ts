import { parseJSON } from "../json.js";
import { CallyardError } from "./errors.js";
import { retryAfter } from "./retry.js";
import type { Settings } from "./settings.js";
import { Timeout } from "./timers.js";

const longestProblem = 1 << 20;

export interface Outgoing {
  method: string;
  address: string;
  headers?: Record<string, string>;
  body?: string | Blob;
  /** How many milliseconds the server may take before its silence counts. */
  grace?: number;
  signal?: AbortSignal;
}

/** An answer of 2xx. Its body must be read, to the end or not, to release the connection. */
export interface Incoming {
  response: Response;
  chunks: AsyncIterable<Uint8Array>;
}

/** Sends a request once. A refusal is thrown, and so is a connection that breaks or goes silent. */
export async function exchange({ server, key, timeout, fetch }: Settings, request: Outgoing): Promise<Incoming> {
  const headers = new Headers();
  for (const [name, value] of Object.entries({ ...(key && { Authorization: `Bearer ${key}` }), ...request.headers })) {
    headers.set(name, String.fromCharCode(...new TextEncoder().encode(value))); // fetch takes a header's bytes as Latin-1
  }
  const silence = new Timeout(request.signal);

  async function hear<T>(next: () => Promise<T>, grace = 0): Promise<T> {
    silence.start(timeout + grace);
    try {
      silence.signal.throwIfAborted();
      return await next();
    } catch (error) {
      silence.close();
      request.signal?.throwIfAborted();
      throw unreachable(server, error);
    } finally {
      silence.stop();
    }
  }

  async function* read(body: ReadableStreamDefaultReader<Uint8Array> | undefined): AsyncGenerator<Uint8Array> {
    try {
      for (let chunk; body && (chunk = (await hear(() => body.read())).value); ) yield chunk;
    } finally {
      silence.close();
    }
  }

  // A redirect that was followed would turn a POST into a GET, whose answer would pass for the POST's.
  const init = { method: request.method, body: request.body, headers, signal: silence.signal, redirect: "manual" } as const;
  const response = await hear(() => fetch(server + request.address, init), request.grace);
  const incoming = { response, chunks: read(response.body?.getReader()) };
  if (!response.ok) {
    throw await refusal(server, incoming);
  }
  return incoming;
}

export async function bytesOf({ chunks }: Incoming, limit = Infinity): Promise<Uint8Array<ArrayBuffer>> {
  const all: Uint8Array[] = [];
  for await (const chunk of chunks) {
    all.push(chunk);
    if ((limit -= chunk.length) < 0) break;
  }
  const bytes = new Uint8Array(all.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of all) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

/** Returns undefined for a body that is not JSON. */
export async function jsonOf(incoming: Incoming, limit?: number): Promise<unknown> {
  const text = new TextDecoder().decode(await bytesOf(incoming, limit));
  try {
    return parseJSON(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

async function refusal(server: string, incoming: Incoming): Promise<CallyardError> {
  const { code, detail } = ((await jsonOf(incoming, longestProblem)) ?? {}) as Record<string, unknown>;
  if (typeof code !== "string" || typeof detail !== "string") {
    return notCallyard(server, incoming.response);
  }
  return new CallyardError(code, detail, about(incoming.response));
}

/** The error for an answer from a proxy in between, or from some other server. */
export function notCallyard(server: string, response: Response): CallyardError {
  const location = response.headers.get("Location");
  const what = location ? `with a redirect to ${location}, which is not followed` : "and not as Callyard does";
  return new CallyardError("unavailable", `${server} answered ${response.status}, ${what}`, about(response));
}

function about({ status, headers }: Response): { status: number; retryAfter?: number } {
  return { status, retryAfter: retryAfter(headers.get("Retry-After"), Date.now()) };
}

function unreachable(server: string, error: unknown): CallyardError {
  // fetch says only "fetch failed", and keeps the reason as the cause.
  const cause = ((error as Error).cause ?? error) as Error & { code?: string };
  return new CallyardError("unavailable", `no answer from ${server}: ${cause.message || cause.code}`, { cause });
}
