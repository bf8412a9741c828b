import { stringifyJSON } from "../json.js";
import { Credential } from "./credential.js";
import { CallyardError } from "./errors.js";
import { exchange, jsonOf, notCallyard, type Incoming, type Outgoing } from "./exchange.js";
import { hadNoEffect, leavesDoubt, pauseAfter } from "./retry.js";
import { address, takesKey, type Method, type Values } from "./routes.js";
import { notNegative, type Settings } from "./settings.js";
import { sleep } from "./timers.js";
import type { KeyOptions } from "./types.js";

export interface Sending extends KeyOptions {
  path?: Values;
  query?: Values;
  body?: unknown;
  grace?: number;
  persistUntil?: number;
}

export type Retried = Outgoing & Pick<Sending, "retries" | "persistUntil"> & { repeatable: boolean };

/** Sends requests, and sends them again where that is safe. */
export class Transport {
  // Private, so that printing a client does not print its key.
  readonly #settings: Settings;
  readonly #credential: Credential;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#credential = new Credential(settings.key, settings.token);
  }

  get server(): string {
    return this.#settings.server;
  }

  /** An answer that breaks off while `read` has it is tried again too. */
  async send<T>(request: Retried, read: (incoming: Incoming) => T | Promise<T>): Promise<T> {
    const policy = { ...request, retries: notNegative("retries", request.retries ?? this.#settings.retries) };
    const key = request.headers?.["Idempotency-Key"];
    let mayHaveRun = false;
    for (let retried = 0; ; retried++) {
      try {
        return await read(await this.#credential.use((key) => exchange({ ...this.#settings, key }, request)));
      } catch (error) {
        if (!(error instanceof CallyardError)) throw error;
        error.idempotencyKey = key;
        const pause = pauseAfter(error, retried, policy, Date.now());
        if (pause === undefined) throw mayHaveRun && leavesDoubt(error) ? inDoubt(error) : error;
        mayHaveRun ||= key !== undefined && !hadNoEffect(error);
        await sleep(pause, request.signal);
      }
    }
  }

  readonly readJSON = async <T>(incoming: Incoming): Promise<T> => {
    const value = await jsonOf(incoming);
    if (value === undefined) throw notCallyard(this.server, incoming.response);
    return value as T;
  };

  async json<T>(method: Method, route: string, { path, query, body, idempotencyKey, ...rest }: Sending = {}): Promise<T> {
    const keyed = takesKey(method, route);
    const headers: Record<string, string> = {};
    if (body !== undefined) headers["Content-Type"] = "application/json";
    if (keyed || idempotencyKey) headers["Idempotency-Key"] = idempotencyKey || crypto.randomUUID();
    const request = { method, address: address(route, path, query), headers, body: body === undefined ? body : stringifyJSON(body) };
    return this.send({ ...rest, ...request, repeatable: method === "GET" || keyed }, this.readJSON<T>);
  }
}

/** A caller who is told of a refusal would start the same work again, under a new key. */
function inDoubt(refusal: CallyardError): CallyardError {
  const error = new CallyardError("unavailable", `an earlier try may have been carried out, and its repeat was refused: ${refusal.detail}`, { cause: refusal });
  error.idempotencyKey = refusal.idempotencyKey;
  return error;
}

export interface Page<Item> {
  items: Item[];
  next?: string;
}

/** Yields every item of a list, and fetches its pages as they are needed. */
export async function* eachOf<Item>(page: (from: { cursor?: string }) => Promise<Page<Item>>, signal?: AbortSignal): AsyncGenerator<Item, void> {
  for (let from = {}; ; ) {
    const { items, next } = await page(from);
    for (const item of items) {
      signal?.throwIfAborted();
      yield item;
    }
    if (!next) return;
    from = { cursor: next };
  }
}
