// A tool's settings: their types, their checks, and their names on the wire.
import { inspect } from "node:util";
import { escapeName, maxDurationMs } from "./protocol.js";
import { isObject } from "./text.js";

/** `read` changes nothing, `idempotent` is safe to repeat with the same call id, and `write` is not safe to repeat. */
export type Effect = "read" | "idempotent" | "write";

export interface ToolSettings {
  name: string;
  /** What the model reads about the tool. */
  description?: string;
  /** `write` by default. */
  effect?: Effect;
  /** What an approver reads, such as "Refund {amount} EUR on order {order}". */
  summary?: string;
  /** The results may hold a stranger's words. Policy can ask whether a task has read one. */
  untrusted?: boolean;
  /** The arguments that are masked in logs, spans and webhooks. */
  sensitive?: readonly string[];
  /** Bounds one attempt. 30 seconds by default. */
  timeoutMs?: number;
  /** Bounds an attempt's wait for a worker. 24 hours by default. */
  queueTimeoutMs?: number;
  /** 3 by default. */
  attempts?: number;
  /** The pause before a retry, which doubles each time. Half a second by default. */
  backoffMs?: number;
  /** Calls at once, across all workers. */
  maxConcurrent?: number;
  /** Starts a second, across all workers. */
  callsPerSecond?: number;
  /** An outside service in the orchestrator's file. Each call then has the user's own `accessToken`. */
  connection?: string;
  /** Lets the handler return `Accepted`, so that the call finishes later. */
  callback?: CallbackSettings;
  /** A CEL expression over `result` and `args`, whose value a model reads in place of the result. */
  shorten?: string;
}

export interface CallbackSettings {
  /** How long an accepted call waits. 24 hours by default. */
  expiresMs?: number;
  /** Lets the conversation go on meanwhile. */
  background?: boolean;
  /** A CEL expression over `response` and `args`. A webhook trigger finds the call by its value. */
  key?: string;
  poll?: PollSettings;
}

/** Has a `read` tool asked for the outcome. */
export interface PollSettings {
  call: string;
  /** May hold templates, such as `{ id: "{{ response.id }}" }`. */
  args?: Record<string, unknown>;
  /** 30 seconds by default. */
  everyMs?: number;
  /** CEL conditions over `result` and `args`. */
  succeeded: string;
  failed?: string;
}

/** Returns a setting's value for the wire, or throws. */
type Check = (value: unknown, path: string) => unknown;

function rule(expected: string, fits: (value: unknown) => boolean): Check {
  return (value, path) => {
    if (!fits(value)) throw new Error(`${path} must be ${expected}, not ${inspect(value, { maxStringLength: 140 })}`);
    return value;
  };
}

function between(least: number, most: number, unit = ""): Check {
  const expected = `a whole number from ${least} to ${most}${unit}`;
  return rule(expected, (value) => typeof value === "number" && Number.isInteger(value) && value >= least && value <= most);
}

function group<Settings>(checks: Record<keyof Settings, Check>, required: string[] = []): Check {
  return (given, path) => {
    const settings = object(given, path) as Record<string, unknown>;
    const prefix = path && `${path}.`;
    const stray = Object.keys(settings).find((key) => !Object.hasOwn(checks, key));
    if (stray) throw new Error(`there is no setting ${prefix}${stray}; there are ${Object.keys(checks).join(", ")}`);
    return Object.fromEntries(
      Object.entries<Check>(checks)
        .filter(([key]) => settings[key] !== undefined || required.includes(key))
        .map(([key, check]) => [key.replace(/[A-Z]/g, "_$&").toLowerCase(), check(settings[key], prefix + key)]),
    );
  };
}

const object = rule("an object", isObject);
const flag = rule("true or false", (value) => typeof value === "boolean");
const text = rule("text of at most 64 KiB", (value) => typeof value === "string" && Buffer.byteLength(value) <= 64 << 10);
const duration = between(1, maxDurationMs, " (a year)");
const name = rule(
  "1 to 128 printable characters (fewer outside ASCII), with none of * ? [ \\",
  (value) =>
    typeof value === "string" &&
    /^(?:(?![*?[\\\uFFFD])[\p{L}\p{M}\p{N}\p{P}\p{S} ])+$/u.test(value) &&
    Buffer.byteLength(value) <= 128 &&
    escapeName(value).length <= 240,
);

const poll = group<PollSettings>(
  { call: name, args: object, everyMs: between(100, maxDurationMs), succeeded: text, failed: text },
  ["call", "succeeded"],
);

const tool = group<ToolSettings>(
  {
    name,
    description: text,
    effect: rule("read, idempotent or write", (value) => value === "read" || value === "idempotent" || value === "write"),
    summary: text,
    untrusted: flag,
    sensitive: rule("a list of names", (value) => Array.isArray(value) && value.every((item) => typeof item === "string")),
    timeoutMs: duration,
    queueTimeoutMs: duration,
    attempts: between(1, 100),
    backoffMs: duration,
    maxConcurrent: between(0, 2 ** 31 - 1),
    callsPerSecond: rule("a positive number", (value) => typeof value === "number" && value >= 0 && value < Infinity),
    connection: text,
    callback: group<CallbackSettings>({ expiresMs: duration, background: flag, key: text, poll }),
    shorten: text,
  },
  ["name"],
);

/** A tool as it is registered, with its defaults filled in. */
export interface Definition {
  name: string;
  effect: Effect;
  parameters: Record<string, unknown>;
  timeout_ms: number;
  summary?: string;
  sensitive?: string[];
  max_concurrent?: number;
  calls_per_second?: number;
  connection?: string;
  [setting: string]: unknown;
}

export function definitionOf(settings: ToolSettings, parameters: Record<string, unknown>): Definition {
  const defaults = { effect: "write", timeout_ms: 30_000, queue_timeout_ms: 86_400_000, attempts: 3, backoff_ms: 500 } as const;
  return { name: settings.name, description: "", parameters, ...defaults, ...(tool(settings, "") as object) };
}

/** The first placeholder of the summary that an approver would not see filled in. */
export function strayPlaceholder({ summary = "", parameters: { properties } }: Definition): string | undefined {
  if (!isObject(properties)) return undefined;
  return summary.match(/\{\{[^{}]+\}\}|\{[^{}]+\}/g)?.find((placeholder) => {
    return !Object.hasOwn(properties, placeholder.slice(1, -1)) && !/^\{(facts|totals)\./.test(placeholder);
  });
}
