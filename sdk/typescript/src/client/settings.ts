import type { TokenSource } from "./credential.js";
import { CallyardError } from "./errors.js";

export interface ClientOptions {
  /** The default is `CALLYARD_SERVER`, or else http://127.0.0.1:8080. */
  server?: string;
  /** The API key, if the server needs one. The default is `CALLYARD_KEY`. */
  key?: string;
  /** In a browser, in place of `key`: fetches an end user's token. It is called at the first request, and whenever the token has ended. */
  token?: TokenSource;
  /** How often a request is sent again, where that is safe. The default is 4. */
  retries?: number;
  /** For how many milliseconds a connection may be silent, beyond any wait, before it counts as lost. The default is 60,000. */
  timeout?: number;
  /** Sends the requests, for example through a proxy. */
  fetch?: typeof fetch;
}

export type Settings = Required<Omit<ClientOptions, "token">> & Pick<ClientOptions, "token">;

/** Fills in the defaults, and refuses at once what every request would fail for. */
export function settingsOf(options: ClientOptions): Settings {
  const env = typeof process === "undefined" ? {} : process.env; // a browser has none
  const server = options.server ?? (env.CALLYARD_SERVER || "http://127.0.0.1:8080");
  const key = (options.key ?? env.CALLYARD_KEY ?? "").trim();
  // Neither message quotes the value, which may be a secret.
  if (!URL.canParse(server) || !/^https?:\/\/[^/@?#]+(\/[^?#]*)?$/i.test(server)) {
    throw new CallyardError("invalid", "server (CALLYARD_SERVER) must be a URL such as http://127.0.0.1:8080, with no user or query");
  }
  if (/\p{Cc}/u.test(key)) {
    throw new CallyardError("invalid", "key (CALLYARD_KEY) has a line break or another control character");
  }
  if (options.token !== undefined && (typeof options.token !== "function" || options.key)) {
    throw new CallyardError("invalid", "token is a function that returns one, and takes the place of key");
  }
  return {
    server: server.replace(/\/+$/, ""),
    key,
    token: options.token,
    retries: notNegative("retries", options.retries ?? 4),
    timeout: notNegative("timeout", options.timeout ?? 60_000),
    // Looked up for each request, since frameworks and tracers replace it.
    fetch: options.fetch ?? ((...request) => fetch(...request)),
  };
}

export function notNegative(name: string, value: number): number {
  if (typeof value !== "number" || !(value >= 0)) {
    throw new CallyardError("invalid", `${name} must be a number that is 0 or more, and is ${String(value)}`);
  }
  return value;
}
