// Without an OpenTelemetry SDK in the process, all of this does nothing.
import { context, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, type Context, type Span } from "@opentelemetry/api";
import { LosslessNumber, stringifyJSON } from "../json.js";
import { execute, type Execution, type Report } from "./execute.js";
import { escapeName, maxMessageBytes } from "./protocol.js";
import { hideSecrets, maskSensitive } from "./secrets.js";
import { clip } from "./text.js";

/** `execute` in a span that continues the call's trace, and that the handler's own spans belong to. */
export async function executeInSpan(execution: Execution, traceparent = ""): Promise<Report> {
  const { tool, call } = execution;
  const parent = resume(traceparent);
  const attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": tool.name,
    "gen_ai.conversation.id": call.task,
    "gen_ai.tool.call.id": call.id,
    "callyard.attempt": call.attempt,
    "messaging.system": "nats",
    "messaging.destination.name": `callyard.v1.call.${escapeName(tool.name)}`,
    "messaging.operation.name": "process",
  };
  const span = trace.getTracer("callyard").startSpan(`execute_tool ${tool.name}`, { kind: SpanKind.CONSUMER, attributes }, parent);
  const report = await context.with(trace.setSpan(parent, span), execute, undefined, execution);
  // Only the code, since a message may quote content.
  const code = report.finish.error?.code;
  if (code) span.setAttribute("error.type", code).setStatus({ code: SpanStatusCode.ERROR, message: code });
  if (span.isRecording() && capturesContent()) capture(span, execution, report);
  span.end();
  return report;
}

/** The header is W3C's, whichever propagator the process has chosen for its own requests. */
function resume(traceparent: string): Context {
  const [, traceId, spanId, flags] = /^00-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})$/.exec(traceparent) ?? [];
  if (!traceId || !spanId || !flags) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags: parseInt(flags, 16), isRemote: true });
}

function capturesContent(): boolean {
  return /^(true|span_only|span_and_event)$/i.test(process.env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? "");
}

function capture(span: Span, { call, args, sensitive }: Execution, { finish }: Report): void {
  const shown = (text: string) => clip(maskSensitive(hideSecrets(text, call.accessToken), args, sensitive), maxMessageBytes);
  span.setAttribute("gen_ai.tool.call.arguments", shown(stringifyJSON(args, (value) => maskMembers(value, sensitive))));
  if (finish.result !== undefined) span.setAttribute("gen_ai.tool.call.result", shown(finish.result));
}

function maskMembers(value: unknown, names: string[] = []): unknown {
  if (value instanceof LosslessNumber) return value;
  const present = names.filter((name) => Object.hasOwn(Object(value) as object, name));
  return present.length === 0 ? value : { ...(value as object), ...Object.fromEntries(present.map((name) => [name, "[masked]"])) };
}
