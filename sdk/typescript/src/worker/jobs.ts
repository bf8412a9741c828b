// Runs the jobs that the connection's thread sends.
import { LosslessNumber, parseJSON } from "../json.js";
import type { Logger } from "./log.js";
import { takeJob, type Job, type ToConnection } from "./messages.js";
import type { Run } from "./protocol.js";
import { executeInSpan } from "./span.js";
import type { Tool } from "./tool.js";

export class Jobs {
  private readonly running = new Map<string, AbortController>();

  constructor(
    private readonly tools: Map<string, Tool>,
    private readonly send: (message: ToConnection, transfer?: ArrayBuffer[]) => void,
    private readonly log: Logger,
  ) {}

  async run(job: Job): Promise<void> {
    const tool = this.tools.get(job.tool);
    const answer = parseJSON(job.answer, (digits) => new LosslessNumber(digits)) as { ok: Run & { arguments?: unknown } };
    const { task, user, tenant, sandbox, callback, access_token, sensitive, timeout_ms, arguments: args = {} } = answer.ok;
    // After beginBy the lease may be gone. The other thread then withdraws the job, and asks the orchestrator again.
    if (!tool || Date.now() >= job.beginBy || !takeJob(job)) return;

    const { call: id, attempt, token } = job.claim;
    const controller = new AbortController();
    this.running.set(token, controller);
    const { finish, files, maskedDetail = "" } = await executeInSpan(
      {
        tool,
        call: { id, attempt, task, user, tenant, sandbox, callback, accessToken: access_token },
        args,
        files: job.files,
        sensitive: [...(sensitive ?? []), ...(tool.definition.sensitive ?? [])],
        timeoutMs: Number(timeout_ms),
        deadline: job.deadline,
        controller,
        onProgress: (text) => this.send({ type: "progress", token, text }),
      },
      job.traceparent,
    );
    this.running.delete(token);
    this.send({ type: "done", token, finish, files }, files.map((file) => file.data));
    if (finish.outcome === "unknown") {
      const fields = { tool: tool.name, task, call: id, attempt, code: finish.error?.code ?? "", detail: maskedDetail };
      this.log.warn("an attempt ended without a definite outcome", fields);
    }
  }

  cancel(token: string): void {
    this.running.get(token)?.abort(new DOMException("The call was cancelled.", "AbortError"));
  }
}
