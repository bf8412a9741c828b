// Runs a tool in a test, with no servers and no model, through the worker's own validation and outcome rules.
import { randomUUID } from "node:crypto";
import { Validator } from "@cfworker/json-schema";
import { LosslessNumber, parseJSON, stringifyJSON } from "./json.js";
import type { Call } from "./worker/call.js";
import { execute } from "./worker/execute.js";
import { encodeWithFiles, toFile, type FileData } from "./worker/files.js";
import { maxResultBytes } from "./worker/protocol.js";
import { isObject } from "./worker/text.js";
import type { Tool } from "./worker/tool.js";

/** How one attempt ended. */
export interface Attempt {
  outcome: "succeeded" | "accepted" | "failed" | "no_effect" | "unknown";
  /** The result of a success, or the response of an accepted call, after its way through JSON. Files are in their places. */
  value?: unknown;
  /** What the model would be told. */
  error?: { code: string; message: string };
  /** What only the record would hold. */
  detail?: string;
  retryAfterMs?: number;
  /** The handler has thrown `TokenRefused`. */
  tokenRefused?: boolean;
  /** All that the handler has reported. */
  progress: string[];
}

/** What the handler is told of its call. Abort `signal` to cancel it. */
export type TestCall = Partial<Pick<Call, "id" | "attempt" | "task" | "user" | "tenant" | "sandbox" | "callback" | "accessToken" | "signal">>;

/**
 * Makes one attempt at a call. The arguments are JSON text, or an object, which may hold a `File`. Arguments that fail
 * the schema never reach the handler: the outcome is `failed`, with the code `invalid_arguments`.
 */
export async function runTool(tool: Tool, args: object | string = {}, { signal, ...call }: TestCall = {}): Promise<Attempt> {
  const given = typeof args === "string" ? { text: args, files: [] } : await encodeWithFiles(args);
  const faults = check(tool, given.text);
  if (faults) return { outcome: "failed", error: { code: "invalid_arguments", message: faults }, progress: [] };

  const controller = new AbortController();
  const cancel = () => controller.abort(signal?.reason);
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  const progress: string[] = [];
  const id = call.id ?? `call_${randomUUID().replaceAll("-", "")}`;
  const callback = tool.definition.callback ? `https://callyard.invalid/v1/callbacks/${id}/cycb_${"0".repeat(40)}` : undefined;
  const accessToken = tool.definition.connection ? "test-access-token" : undefined;
  const { finish, files } = await execute({
    tool,
    call: { id, attempt: 1, task: "task_test", callback, accessToken, ...call },
    args: parseJSON(given.text, (digits) => new LosslessNumber(digits)),
    files: given.files,
    timeoutMs: tool.definition.timeout_ms,
    deadline: Date.now() + tool.definition.timeout_ms,
    controller,
    onProgress: (text) => progress.push(text),
  });
  signal?.removeEventListener("abort", cancel);

  const { outcome, accepted, result, dropped_bytes, retry_after_ms, token_refused, ...said } = finish;
  if (dropped_bytes) throw new RangeError(`the result has ${dropped_bytes} bytes, and the limit is ${maxResultBytes}`);
  return {
    outcome: accepted ? "accepted" : outcome,
    ...(result !== undefined && { value: withFiles(parseJSON(result), files) }),
    ...(retry_after_ms !== undefined && { retryAfterMs: retry_after_ms }),
    ...(token_refused && { tokenRefused: true }),
    ...said,
    progress,
  };
}

/** `runTool` for an attempt that must succeed. It returns the result, and throws on any other outcome. */
export async function resultOf<Result>(tool: Tool<Result>, args?: object | string, call?: TestCall): Promise<Result> {
  const { outcome, value, error, detail } = await runTool(tool, args, call);
  if (outcome !== "succeeded") throw new Error([`the attempt's outcome is ${outcome}`, error?.message, detail].filter(Boolean).join(": "));
  return value as Result;
}

/** Stands in for the orchestrator's check against the registered schema. */
function check({ definition }: Tool, args: string): string {
  const validator = new Validator(JSON.parse(stringifyJSON(definition.parameters)) as object, "2020-12", false);
  const { errors } = validator.validate(JSON.parse(args));
  const causes = errors.filter(({ keyword }) => !["properties", "items", "$ref", "false"].includes(keyword));
  return (causes.length > 0 ? causes : errors).map((fault) => `${fault.instanceLocation.slice(1) || "/"}: ${fault.error}`).join("\n");
}

function withFiles(value: unknown, files: FileData[]): unknown {
  const file = files.find(({ id }) => id === value);
  if (file) return toFile(file);
  if (Array.isArray(value)) return value.map((item) => withFiles(item, files));
  if (!isObject(value) || value instanceof LosslessNumber) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withFiles(item, files)]));
}
