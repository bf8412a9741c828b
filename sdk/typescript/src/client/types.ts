import type { components } from "./schema.js";

/** Every type of /openapi.json by its name there, as in `Schemas["AuditEntry"]`. */
export type Schemas = components["schemas"];

/** One conversation with one agent, or one call with no model. */
export type Task = Schemas["Task"];
/** Something that waits for a person. */
export type TaskRequest = Schemas["Request"];
export type Decision = Schemas["Decision"];
export type ToolInfo = Schemas["Tool"];
export type AgentInfo = Schemas["Agent"];
export type FileInfo = Schemas["File"];
export type UserToken = Schemas["UserToken"];
export type UsageTotal = Schemas["UsageTotal"];

/** Something that has happened in a task. Its `type` narrows its `data`. A later server may send other types. */
export type TaskEvent<Type extends Schemas["Event"]["type"] = Schemas["Event"]["type"]> = Extract<Schemas["Event"], { type: Type }>;

/** The options that every method takes. */
export interface RequestOptions {
  /** Ends the request, the wait or the loop, which then throws the signal's reason. It cancels no task. */
  signal?: AbortSignal;
  /** Replaces the client's `retries`. */
  retries?: number;
}

export interface KeyOptions extends RequestOptions {
  /** A repeat with the same key and body joins the first request. The default is random, and covers the client's own retries. */
  idempotencyKey?: string;
}

/** `settled` is any status but `running`. `ended` also waits while the task is `waiting` for a person. */
export type Until = "settled" | "ended";

/** The options of what starts or cancels something. */
export interface StartOptions extends KeyOptions {
  /** How many milliseconds to wait for the task, up to `Infinity`. By default it is returned at once. */
  wait?: number;
  /** What to wait for. The default is `settled`. */
  until?: Until;
}

export interface WaitOptions extends RequestOptions {
  /** After this many milliseconds the task is returned as it is. By default there is no limit. */
  timeout?: number;
  /** What to wait for. The default is `settled`. */
  until?: Until;
}

export interface FollowOptions extends RequestOptions {
  /** The `seq` of the last event that you have. */
  after?: number;
  /** `chat` keeps only what an end user may see. */
  view?: "all" | "chat";
}

type CamelCase<Name> = Name extends `${infer First}_${infer Rest}` ? `${First}${Capitalize<CamelCase<Rest>>}` : Name;

/** The members of a body as options, so that `dry_run` is `dryRun`. */
export type BodyOptions<Name extends keyof Schemas, Positional = never> = {
  [Member in keyof Schemas[Name] as CamelCase<Exclude<Member, Positional>>]: Schemas[Name][Member];
};
