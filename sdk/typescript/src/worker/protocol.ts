// The messages and limits of docs/worker-protocol.md.

export const chunkBytes = 512 << 10;
export const maxResultBytes = 16 << 20;
export const maxFileBytes = 32 << 20;
export const maxFiles = 32;
export const maxMessageBytes = 16 << 10;
export const maxProgressBytes = 1000;
export const maxDurationMs = 365 * 24 * 3600_000;
export const fileFormat = "callyard-file";

export type Verb = "register" | "start" | "renew" | "chunk" | "finish" | "download" | "upload";

/** One worker's try at an offer. */
export interface Claim {
  call: string;
  attempt: number;
  token: string;
}

export interface StoredFile {
  id: string;
  name?: string;
  content_type: string;
  size: number;
  sha256: string;
}

/** The answer to `start` that lets an attempt run. Its `arguments` are read apart, so that their numbers stay exact. */
export interface Run {
  action: "run";
  task: string;
  user?: string;
  tenant?: string;
  sandbox?: string;
  sensitive?: string[];
  timeout_ms: number;
  lease_ms: number;
  callback?: string;
  access_token?: string;
  files?: StoredFile[];
}

export type Started = Run | { action: "skip" } | { action: "later"; delay_ms?: number; busy?: boolean };

export interface Finish {
  outcome: "succeeded" | "failed" | "no_effect" | "unknown";
  /** JSON text. */
  result?: string;
  dropped_bytes?: number;
  accepted?: boolean;
  files?: string[];
  error?: { code: string; message: string };
  detail?: string;
  retry_after_ms?: number;
  token_refused?: boolean;
}

/** The report of an attempt whose handler has not run. */
export function notBegun(message = "The worker did not begin the attempt."): Finish {
  return { outcome: "no_effect", error: { code: "tool_error", message } };
}

/** A tool's name as it is written in subjects. */
export function escapeName(name: string): string {
  return name.replace(/[^\w-]+/g, (unfit) => Buffer.from(unfit).toString("hex").toUpperCase().replace(/../g, "%$&"));
}
