// Runs a handler once, and says what is known of the outcome. The worker and the test helper share it.
import type { Call } from "./call.js";
import { timerMs } from "./deferred.js";
import { encodeWithFiles, toFile, type FileData } from "./files.js";
import { Accepted, Fail, InvalidArguments, Retry, TokenRefused } from "./outcomes.js";
import { maxDurationMs, maxMessageBytes, maxProgressBytes, maxResultBytes, notBegun, type Finish } from "./protocol.js";
import { hideInFile, hideInJSON, hideSecrets, maskSensitive } from "./secrets.js";
import { clip, describeThrown, messageOf } from "./text.js";
import type { Tool } from "./tool.js";

export interface Execution {
  tool: Tool;
  call: Pick<Call, "id" | "attempt" | "task" | "user" | "tenant" | "sandbox" | "callback" | "accessToken">;
  /** With each number as a `LosslessNumber`. */
  args: unknown;
  files: FileData[];
  sensitive?: string[];
  timeoutMs: number;
  /** When the time is up, by `Date.now`. */
  deadline: number;
  /** The caller aborts it to cancel the call. */
  controller: AbortController;
  onProgress: (text: string) => void;
}

export interface Report {
  finish: Finish;
  /** Those of the result, which are still to be stored. */
  files: FileData[];
  /** The detail, as a log may have it. */
  maskedDetail?: string;
}

/** It never rejects. */
export async function execute(execution: Execution): Promise<Report> {
  const { tool, call, args, controller, deadline } = execution;
  if (tool.definition.connection && !call.accessToken) return { finish: withoutToken(tool.definition.connection), files: [] };
  const timeOut = () => controller.abort(new DOMException("The call's time is up.", "TimeoutError"));
  const timer = setTimeout(timeOut, timerMs(deadline - Date.now()));
  try {
    const result = await tool.handle(args, callOf(execution)).catch((thrown: unknown) => {
      if (thrown instanceof Accepted) return thrown;
      throw thrown;
    });
    // As JSON, an error that is returned would read as a success.
    if (result instanceof Error) throw result;
    return await success(result, call.accessToken);
  } catch (thrown) {
    try {
      return reportOf(thrown, execution);
    } catch (cause) {
      // A rejection would end the process, or else leave the lease held for ever.
      return reportOf(new Error(`what the handler threw cannot be read: ${messageOf(cause)}`), execution);
    }
  } finally {
    clearTimeout(timer);
  }
}

function callOf({ tool, call, files, controller, onProgress }: Execution): Call {
  const whole: Call = {
    ...call,
    tool: tool.name,
    signal: controller.signal,
    progress: (text) => onProgress(clip(hideSecrets(String(text), call.accessToken), maxProgressBytes)),
    file(id) {
      const file = files.find((file) => file.id === id);
      // Not InvalidArguments, which is a definite outcome: a handler that asks may have had its effect by now.
      if (!file) throw new Error(`no file of this call has the id ${clip(JSON.stringify(String(id)), 300)}`);
      return toFile(file);
    },
  };
  return Object.defineProperties(whole, { callback: { enumerable: false }, accessToken: { enumerable: false } });
}

function withoutToken(connection: string): Finish {
  return notBegun(
    `The tool did not run: it needs the user's token for the connection "${connection}", and the orchestrator gave none. ` +
      "The orchestrator may be of a release without connections.",
  );
}

async function success(result: unknown, token: string | undefined): Promise<Report> {
  const accepted = result instanceof Accepted || undefined;
  const value = result instanceof Accepted ? result.response : result;
  const { text, files } = await encodeWithFiles(value, accepted && "the call was only accepted");
  const size = Buffer.byteLength(typeof value === "string" ? value : text);
  if (size > maxResultBytes) return { finish: { outcome: "succeeded", accepted, dropped_bytes: size }, files: [] };
  return { finish: { outcome: "succeeded", accepted, result: hideInJSON(text, token) }, files: files.map((file) => hideInFile(file, token)) };
}

function reportOf(thrown: unknown, execution: Execution): Report {
  const finish = failure(thrown, execution);
  if (finish.outcome !== "unknown") return { finish, files: [] };
  // Masking comes before the cut, which could leave half a value.
  const detail = hideSecrets(describeThrown(thrown), execution.call.accessToken);
  const maskedDetail = clip(maskSensitive(detail, execution.args, execution.sensitive), maxMessageBytes);
  return { finish: { ...finish, detail: clip(detail, maxMessageBytes) }, files: [], maskedDetail };
}

function failure(thrown: unknown, { tool, call, controller: { signal }, deadline, timeoutMs }: Execution): Finish {
  const ended = (outcome: Finish["outcome"], code: string, message: string): Finish => {
    return { outcome, error: { code, message: clip(hideSecrets(String(message), call.accessToken), maxMessageBytes) } };
  };
  if (thrown instanceof TokenRefused) return { ...ended("no_effect", "tool_error", thrown.message), token_refused: Boolean(call.accessToken) };
  if (thrown instanceof Fail) return ended("failed", "tool_error", thrown.message);
  if (thrown instanceof Retry) {
    const afterMs = Math.min(Math.max(Math.ceil(thrown.afterMs) || 0, 0), maxDurationMs);
    return { ...ended("no_effect", "tool_error", thrown.message), retry_after_ms: afterMs };
  }
  if (thrown instanceof InvalidArguments) {
    // That says nothing of an earlier attempt, which another version of the tool may have run.
    const repeat = tool.definition.effect === "idempotent" && call.attempt > 1;
    return ended(repeat ? "no_effect" : "failed", "invalid_arguments", thrown.message);
  }
  // A handler that blocks keeps the timer from firing, so the clock is asked too.
  if (signal.aborted ? (signal.reason as Error | undefined)?.name === "TimeoutError" : Date.now() >= deadline) {
    return ended("unknown", "timeout", `The call timed out after ${timeoutMs / 1000}s.`);
  }
  if (signal.aborted) return ended("unknown", "cancelled", "The attempt was stopped.");
  return ended("unknown", "tool_error", "The tool ran into an internal error.");
}
